//go:build !race && cgo && linux && amd64

package ispcbridge_test

const raceDetector = false
