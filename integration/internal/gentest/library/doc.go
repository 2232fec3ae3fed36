// Package library binds a file that knows nothing of Go, without editing it.
package library

//go:generate go tool ispcgen -skip *_lanes bindings.ispc -- --woff
//go:generate go tool ispcgen -goos linux -goarch arm64 -skip *_lanes bindings.ispc -- --woff
