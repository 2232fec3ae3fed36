package tasks

import "C"

//export gentestWeigh
func gentestWeigh(index C.int, k C.float) C.float { return C.float(Weight(int(index), float32(k))) }
