// Package kernels has the integration suite's ISPC kernel.
package kernels

//go:generate go tool ispcgen kernels.ispc -- --wno-perf
//go:generate go tool ispcgen -goos linux -goarch arm64 kernels.ispc -- --wno-perf
