// What the C files need to run tasks in a thread's current frame.
#ifndef WEFT_FRAME_H
#define WEFT_FRAME_H

#include "lease.h"
#include "shim.h"

#define unlikely(condition) __builtin_expect(!!(condition), 0)
#define out_of_line __attribute__((noinline))

typedef struct {
    weft_frame *frame; // the innermost
    const weft_system *chosen;
    int32_t index; // the thread index that it has leased, or WEFT_NO_INDEX
    uintptr_t stack_floor; // below which no launch begins; UINTPTR_MAX until the first
} weft_thread;

extern _Thread_local weft_thread weft_self;

// frame.c
void weft_close_groups(weft_frame *f, const weft_group *keep);
_Noreturn void weft_abandon(weft_frame *f);
weft_frame *weft_adopt(void);
void weft_disown(weft_frame *f);

// range.c
int32_t weft_run_range(weft_frame *f, const weft_launch *l, int32_t begin, int32_t end, int32_t threads,
                       const int32_t *idle);
void weft_after_task(weft_frame *f, const weft_group *open, int32_t threads);

// stack.c
uintptr_t weft_find_stack_floor(void);

// board.c
bool weft_post(weft_frame *f, weft_group *g, weft_launch *l);
weft_launch *weft_withdraw(weft_frame *f, weft_group *g);
void weft_run_posted(weft_frame *f, weft_group *g);

// Makes index the thread's lease, waiting for it if need be.
static inline void hold(int32_t index) {
    if (weft_self.index == index) return;
    if (weft_self.index != WEFT_NO_INDEX) weft_lease_return(weft_self.index);
    weft_self.index = index == WEFT_NO_INDEX ? index : weft_lease_take(index, index, index + 1);
}

// Returns the thread's lease, as it must before calling the system, and says which it was.
static inline int32_t let_go(void) {
    int32_t index = weft_self.index;
    hold(WEFT_NO_INDEX);
    return index;
}

// Leases an index below threads in place of the thread's own, and says which that was.
static inline int32_t hold_any(int32_t preferred, int32_t threads) {
    int32_t index = let_go();
    weft_self.index = weft_lease_take(preferred, 0, threads);
    return index;
}

static inline void check(weft_frame *f) {
    if (unlikely(f->failure)) weft_abandon(f);
}

// Reports whether a task that has just returned calls for weft_after_task.
static inline bool needs_attention(const weft_frame *f, const weft_group *open, int32_t index) {
    return unlikely(f->groups != open) || unlikely(weft_lease_wanted(index));
}

static inline bool someone_idle(const int32_t *idle) { return __atomic_load_n(idle, __ATOMIC_RELAXED) > 0; }

#endif
