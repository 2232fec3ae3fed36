package kernels

import "C"

// Callback is what the tasks of CallBack call.
var Callback func()

//export weftTestCallback
func weftTestCallback() { Callback() }
