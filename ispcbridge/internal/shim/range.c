// Running a range of one launch's tasks, under a lease that the thread holds.

#include "frame.h"

// Syncs what the task left open, and lets a waiter have a turn with the lease.
void weft_after_task(weft_frame *f, const weft_group *open, int32_t threads) {
    weft_close_groups(f, open);
    check(f);
    if (weft_lease_wanted(weft_self.index)) hold_any(weft_self.index, threads);
}

// Runs tasks up to the end of a row of the grid, or until something needs
// attention, and returns the next. With so little to check, the smallest task
// costs hardly more than its call.
static inline int32_t run_row(const weft_frame *f, const weft_group *open, const weft_launch *l, int32_t task,
                              int32_t end, int32_t threads) {
    const int32_t index = weft_self.index, count0 = l->grid[0], count1 = l->grid[1];
    int32_t row = 0, y = 0, z = 0;
    if (unlikely(task >= count0)) row = task / count0, y = row % count1, z = row / count1;
    const int32_t start = row * count0;
    if (end - start > count0) end = start + count0;
    do l->task(l->params, index, threads, task, l->count, task - start, y, z, count0, count1, l->grid[2]);
    while (++task < end && !needs_attention(f, open, index));
    return task;
}

// Returns end, or stops early if idle is given and says that another thread could help.
int32_t weft_run_range(weft_frame *f, const weft_launch *l, int32_t task, int32_t end, int32_t threads,
                       const int32_t *idle) {
    const weft_group *open = f->groups;
    do {
        task = run_row(f, open, l, task, idle ? task + 1 : end, threads);
        if (needs_attention(f, open, weft_self.index)) weft_after_task(f, open, threads);
    } while (task < end && !(idle && someone_idle(idle)));
    return task;
}
