// Package kernels holds the ISPC code that every peer of the suite runs.
package kernels

// Without fused multiply-adds, every target and the scalar twin agree exactly.
//go:generate go tool ispcgen kernels.ispc -- --opt=disable-fma --wno-perf
