#include "lease.h"

#include "_cgo_export.h"

_Alignas(sizeof(weft_lease)) weft_lease weft_leases[WEFT_MAX_INDICES];

int32_t weft_lease_any(int32_t lo, int32_t hi) {
    if (hi > WEFT_MAX_INDICES) hi = WEFT_MAX_INDICES;
    // From the top, since every caller from outside a pool prefers index zero.
    for (int32_t index = hi - 1; index >= lo; index--)
        if (weft_lease_change(index, WEFT_FREE, WEFT_HELD)) return index;
    return weftAwaitIndex(lo, hi);
}

void weft_lease_pass_on(int32_t index) { weftPassOnIndex(index); }
