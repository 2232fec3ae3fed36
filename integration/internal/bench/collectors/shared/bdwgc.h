// Set-up for the bdwgc peers.
#define GC_THREADS
#include <gc.h>

#include "bench.h"

// The twin of Random.Below in random.go.
static inline long random_below(uint64_t *state, long n) {
    uint64_t z = *state += 0x9e3779b97f4a7c15;
    z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9;
    z = (z ^ z >> 27) * 0x94d049bb133111eb;
    return ((z ^ z >> 31) >> 32) * n >> 32;
}

static void record_pause(GC_EventType event) {
    static int64_t began;
    if (event == GC_EVENT_START) began = bench_clock(CLOCK_MONOTONIC);
    if (event == GC_EVENT_END) bench_pause(bench_clock(CLOCK_MONOTONIC) - began);
}

static void *out_of_memory(size_t size) {
    (void)size;
    bench_fail("bdwgc", "out of memory");
    return NULL;
}

// Gives the collector the case's whole heap at once, and no more.
static void bdwgc_init(int argc, char **argv) {
    bench_init(argc, argv);
    GC_set_all_interior_pointers(0); // or each object grows by a byte, and so by a size class
    GC_INIT();
    GC_start_mark_threads();
    size_t heap = bench_param("heap") & -(1L << 16);
    if (!GC_expand_hp(heap - GC_get_heap_size())) out_of_memory(heap);
    GC_set_max_heap_size(heap);
    GC_set_max_retries(2); // collect when the heap cannot grow
    GC_set_warn_proc(GC_ignore_warn_proc);
    GC_set_oom_fn(out_of_memory);
    GC_set_on_collection_event(record_pause);
}
