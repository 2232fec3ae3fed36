// Package plain has a kernel for each form of parameter.
package plain

//go:generate go tool ispcgen -Iinclude -DCHANNELS=3 lookup.ispc slices.ispc types.ispc -- --wno-perf
//go:generate go tool ispcgen -goos linux -goarch arm64 -Iinclude -DCHANNELS=3 lookup.ispc slices.ispc types.ispc -- --wno-perf
