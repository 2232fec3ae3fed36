// Package kernels has the integration suite's ISPC kernel.
package kernels

//go:generate go tool ispcgen -target sse2-i32x4,avx2-i32x8 kernels.ispc -- --wno-perf
