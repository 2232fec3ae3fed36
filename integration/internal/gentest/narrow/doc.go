// Package narrow has two of plain's kernels with 32-bit addressing, to time the difference.
package narrow

//go:generate go tool ispcgen -addressing 32 ../plain/lookup.ispc -- --wno-perf
