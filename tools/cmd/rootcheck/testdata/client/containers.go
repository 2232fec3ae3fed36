package client

import (
	"unsafe"

	"other.test/fork/gccore/container"
)

func Strings(m M, ss *container.Strings, s Ref) byte {
	b := ss.Bytes(s)
	s = ss.New(m, string(b))
	ss.New(m, unsafe.String(&ss.Bytes(s)[0], 1)) // want `is still needed after ss.New`
	return b[0]                                  // want `b is used after ss.New`
}

func Vectors(m M, vs *container.Vectors, v Ref) {
	w := vs.At(v, 0)
	vs.Set(m, v, 1, w)
	vs.Push(m, v, w)
	w.Ref().Len() // want `is used after vs.Push`
}
