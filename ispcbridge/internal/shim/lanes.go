package shim

// #include "shim.h"
import "C"

import (
	"sync/atomic"
	"unsafe"
)

// Sites returns what ISPCInstrument has counted, as take gives each counter. A place may appear many times.
func Sites(take func(counter *uint64) uint64) (sites []Site) {
	buckets := &C.weft_sites
	for i := range buckets {
		for s := (*C.weft_site)(atomic.LoadPointer((*unsafe.Pointer)(unsafe.Pointer(&buckets[i])))); s != nil; s = s.next {
			sites = append(sites, Site{
				File: C.GoString(s.file), Note: C.GoString(s.note), Line: int(s.line), Width: int(s.width),
				Active: take((*uint64)(&s.active)),
				AllOff: take((*uint64)(&s.all_off)),
				Calls:  take((*uint64)(&s.calls)), // last, so that it covers the others
			})
		}
	}
	return sites
}
