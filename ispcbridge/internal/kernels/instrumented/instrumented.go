// Package instrumented holds a kernel that reports its lane use.
package instrumented

//go:generate go tool ispcgen -instrument -target sse2-i32x4 quarter.ispc -- --wno-perf
