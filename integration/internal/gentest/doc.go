// Package gentest tests the code that ispcgen generates, by calling the kernels
// in the packages below it, and by following docs/ispc.md.
package gentest
