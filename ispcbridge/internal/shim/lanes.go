package shim

// #include "shim.h"
import "C"

import (
	"sync/atomic"
	"unsafe"
)

func eachSite(visit func(*C.weft_site)) {
	buckets := &C.weft_sites
	for i := range buckets {
		head := atomic.LoadPointer((*unsafe.Pointer)(unsafe.Pointer(&buckets[i])))
		for s := (*C.weft_site)(head); s != nil; s = s.next {
			visit(s)
		}
	}
}

// Sites returns what ISPCInstrument has counted. A place may appear many times.
func Sites() (sites []Site) {
	eachSite(func(s *C.weft_site) {
		sites = append(sites, Site{
			File: C.GoString(s.file), Note: C.GoString(s.note), Line: int(s.line), Width: int(s.width),
			Active: atomic.LoadUint64((*uint64)(&s.active)),
			AllOff: atomic.LoadUint64((*uint64)(&s.all_off)),
			Calls:  atomic.LoadUint64((*uint64)(&s.calls)), // last, so that it covers the others
		})
	})
	return sites
}

// ResetSites sets every count to zero.
func ResetSites() {
	eachSite(func(s *C.weft_site) {
		for _, count := range []*C.uint64_t{&s.calls, &s.active, &s.all_off} {
			atomic.StoreUint64((*uint64)(count), 0)
		}
	})
}
