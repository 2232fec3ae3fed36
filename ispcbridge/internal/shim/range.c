// Running a range of one launch's tasks.

#include "frame.h"

// Runs tasks of one row of the grid, which begins at task start, until end or
// until something needs attention. It returns the next.
static inline __attribute__((always_inline)) int32_t run_along(const weft_frame *f, const weft_group *open,
                                                               int32_t lease, const weft_launch l, int32_t threads,
                                                               int32_t start, int32_t task, int32_t end, int32_t y, int32_t z) {
    const int32_t index = thread_index(f);
    const uintptr_t *stop = f->call.stop;
#pragma GCC unroll 8 // processors predict some call sites slowly, by chance, and more sites even that out
    do l.task(l.params, index, threads, task, l.count, task - start, y, z, l.grid[0], l.grid[1], l.grid[2]);
    while (++task < end && !needs_attention(f, open, stop, lease));
    return task;
}

// With most arguments constant, and the registers to itself, this loop is much the faster over the smallest tasks.
static out_of_line int32_t run_flat(const weft_frame *f, const weft_group *open, const weft_launch *l, int32_t threads,
                                    int32_t task, int32_t end) {
    const weft_launch flat = {l->task, l->params, .grid = {l->count, 1, 1}, .count = l->count};
    return run_along(f, open, WEFT_NO_INDEX, flat, threads, 0, task, end, 0, 0);
}

static out_of_line int32_t run_row(const weft_frame *f, const weft_group *open, const weft_launch *l, int32_t threads,
                                   int32_t task, int32_t end) {
    const int32_t count0 = l->grid[0], count1 = l->grid[1];
    if (count0 == l->count && weft_self.lease == WEFT_NO_INDEX) return run_flat(f, open, l, threads, task, end);
    const int32_t row = task / count0, start = row * count0;
    if (end - start > count0) end = start + count0;
    return run_along(f, open, weft_self.lease, *l, threads, start, task, end, row % count1, row / count1);
}

void weft_run_range(weft_frame *f, const weft_launch *l, int32_t task, int32_t end, int32_t threads) {
    const weft_group *open = f->groups;
    do {
        if (l->call.leases && (weft_self.lease == WEFT_NO_INDEX || weft_self.lease >= threads))
            weft_lease_any(f->call.stop, f->thread, 0, threads);
        check_stop(f);
        task = run_row(f, open, l, threads, task, end);
        if (needs_attention(f, open, f->call.stop, weft_self.lease)) weft_after_task(f, open, WEFT_NO_INDEX);
    } while (task < end);
}
