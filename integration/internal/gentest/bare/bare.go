//go:build cgo

// Package bare is the least that a call into C can cost.
package bare

// static void nothing(void) {}
import "C"

// Call calls an empty C function.
func Call() { C.nothing() }
