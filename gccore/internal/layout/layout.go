// Package layout holds what a collector needs to know about each kind of object.
package layout

import (
	"example.com/weft.git/gccore/internal/raw"
	"example.com/weft.git/gccore/object"
)

// Info says how to find the children of an object.
type Info struct {
	Encoding object.Encoding // of the slots, when Scan is nil
	Scan     func(o object.Ref, visit func(object.Ref) object.Ref)
	Charge   func(object.Ref) int // if set, the bytes outside the heap that an object keeps
	Pinning  bool                 // Scan cannot take new addresses back
	Name     string
}

// IsHost reports whether the objects stand for Go values.
func (i *Info) IsHost() bool { return i.Charge != nil }

// A Table maps layout numbers to their Info. Entry zero is unused.
type Table []Info

// Of returns the Info of the object at o.
func (t Table) Of(o raw.Addr) *Info { return &t[o.Header().Layout()] }
