// Running a range of one launch's tasks, under a lease that the thread holds.

#include "frame.h"

// Syncs what the task left open, stops if the kernel must, and lets a waiter have a turn with the lease.
void weft_after_task(weft_frame *f, const weft_group *open, int32_t threads) {
    weft_close_groups(f, open);
    check_stop(f);
    if (peek(&weft_leases[weft_self.index].state) == WEFT_WANTED) hold_any_index(weft_self.index, threads);
}

// Runs tasks of one row of the grid, which begins at task start, until end or
// until something needs attention. It returns the next.
static inline __attribute__((always_inline)) int32_t run_along(const weft_frame *f, const weft_group *open,
                                                               const weft_launch l, int32_t threads, int32_t start,
                                                               int32_t task, int32_t end, int32_t y, int32_t z) {
    const int32_t index = weft_self.index;
#pragma GCC unroll 4
    do l.task(l.params, index, threads, task, l.count, task - start, y, z, l.grid[0], l.grid[1], l.grid[2]);
    while (++task < end && !needs_attention(f, open, index));
    return task;
}

static out_of_line int32_t run_row(const weft_frame *f, const weft_group *open, const weft_launch *l, int32_t threads,
                                   int32_t task, int32_t end) {
    const int32_t count = l->count, count0 = l->grid[0], count1 = l->grid[1];
    if (count0 == count) { // with most arguments constant, the smallest tasks take a quarter less time
        weft_launch flat = {l->task, l->params, .grid = {count, 1, 1}, .count = count};
        return run_along(f, open, flat, threads, 0, task, end, 0, 0);
    }
    const int32_t row = task / count0, start = row * count0;
    if (end - start > count0) end = start + count0;
    return run_along(f, open, *l, threads, start, task, end, row % count1, row / count1);
}

// Returns end, or stops early if idle is given and says that another thread could help.
int32_t weft_run_range(weft_frame *f, const weft_launch *l, int32_t task, int32_t end, int32_t threads,
                       const int32_t *idle) {
    const weft_group *open = f->groups;
    check_stop(f);
    do {
        task = run_row(f, open, l, threads, task, idle ? task + 1 : end);
        if (needs_attention(f, open, weft_self.index)) weft_after_task(f, open, threads);
    } while (task < end && !(idle && peek(idle) > 0));
    return task;
}

static void run_batch(void *args) {
    const weft_batch *b = args;
    hold_any_index(b->thread, b->threads);
    weft_run_range(weft_self.frame, (const weft_launch *)b->record, b->begin, b->end, b->threads, NULL);
}

void weft_run_batch(weft_batch b) { weft_within(&((const weft_launch *)b.record)->call, &b, run_batch, &b); }
