// The fast paths of leasing a thread index. The protocol is in lease.go.
#ifndef WEFT_LEASE_H
#define WEFT_LEASE_H

#include <stdbool.h>
#include <stdint.h>

enum { WEFT_FREE, WEFT_HELD, WEFT_WANTED };
enum { WEFT_NO_INDEX = -1, WEFT_MAX_INDICES = 4096 };

typedef struct {
    int32_t state;
    char padding[124];
} weft_lease;

extern weft_lease weft_leases[WEFT_MAX_INDICES];

// Leases any index from lo up to hi, and waits if all are out.
int32_t weft_lease_any(int32_t lo, int32_t hi);
void weft_lease_pass_on(int32_t index);

static inline bool weft_lease_change(int32_t index, int32_t from, int32_t to) {
    return __atomic_compare_exchange_n(&weft_leases[index].state, &from, to, false, __ATOMIC_ACQ_REL, __ATOMIC_RELAXED);
}

static inline int32_t weft_lease_take(int32_t preferred, int32_t lo, int32_t hi) {
    preferred &= WEFT_MAX_INDICES - 1;
    return weft_lease_change(preferred, WEFT_FREE, WEFT_HELD) ? preferred : weft_lease_any(lo, hi);
}

static inline void weft_lease_return(int32_t index) {
    if (!weft_lease_change(index, WEFT_HELD, WEFT_FREE)) weft_lease_pass_on(index);
}

static inline bool weft_lease_wanted(int32_t index) {
    return __atomic_load_n(&weft_leases[index].state, __ATOMIC_RELAXED) == WEFT_WANTED;
}

#endif
