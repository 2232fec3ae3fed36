// Package tasks has kernels that launch. It shares names with package plain.
package tasks

//go:generate go tool ispcgen tasks.ispc -- --wno-perf
//go:generate go tool ispcgen -goos linux -goarch arm64 tasks.ispc -- --wno-perf

// Weight is what the tasks of Weigh call.
var Weight func(index int, k float32) float32
