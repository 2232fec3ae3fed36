package kernels

// #include <stdint.h>
import "C"

// Callback is what the tasks of CallBack call.
var Callback func()

//export weftTestCallback
func weftTestCallback() { Callback() }

//export weftTestMix
func weftTestMix(a C.int8_t, b C.float, c *C.int64_t, d C.uint8_t) C.double {
	return C.double(a) + C.double(b) + C.double(*c) + C.double(d&1)*1000
}
