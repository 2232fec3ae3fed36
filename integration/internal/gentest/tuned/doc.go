// Package tuned is generated with flags that change what bindings must do.
package tuned

//go:generate go tool ispcgen -target avx2-i8x32 -O0 -addressing 32 first.ispc second.ispc -- --opt=force-aligned-memory --wno-perf
