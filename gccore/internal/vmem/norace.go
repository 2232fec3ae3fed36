//go:build !race

package vmem

// Lazy says whether untouched parts of a region are free.
const Lazy = true
