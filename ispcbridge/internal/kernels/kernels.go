// Package kernels holds the ISPC code that the bridge is tested with.
package kernels

//go:generate go tool ispcgen -target sse2-i32x4,avx2-i32x8 kernels.ispc -- --wno-perf
