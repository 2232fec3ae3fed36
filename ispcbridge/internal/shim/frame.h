// What the C files share. Each calls only those before it here, and abi.c is last.
#ifndef WEFT_FRAME_H
#define WEFT_FRAME_H

#include "_cgo_export.h" // and with it shim.h

#define unlikely(condition) __builtin_expect(!!(condition), 0)
#define out_of_line __attribute__((noinline))
#define peek(word) __atomic_load_n(word, __ATOMIC_RELAXED)

extern _Thread_local weft_thread weft_self;

// platform.c
uintptr_t weft_find_stack_floor(void);
bool weft_may_be_profiled(void);

// frame.c
int32_t weft_lease_any(int32_t lo, int32_t hi);
void weft_within(const weft_call *call, const weft_batch *b, weft_body *body, void *args);
void weft_close_groups(weft_frame *f, const weft_group *keep);
_Noreturn void weft_abandon(weft_frame *f);
weft_frame *weft_enter_unwrapped(void);

// range.c
int32_t weft_run_range(weft_frame *f, const weft_launch *l, int32_t begin, int32_t end, int32_t threads,
                       const int32_t *idle);
void weft_after_task(weft_frame *f, const weft_group *open, int32_t threads);

// team.c
void weft_share(weft_frame *f, weft_group *g, const weft_launch *l);
void weft_join(weft_frame *f, weft_group *g);

// Reports whether a nested launch may run in place. Until there are ample tasks for
// each thread, a worker that is busy now is about to need work.
static inline bool nobody_needs_work(const weft_frame *f) {
    enum { AMPLE_TASKS = 16 };
    const weft_system *s = f->call.system;
    return s->idle && f->call.breadth >= AMPLE_TASKS * s->threads && peek(s->idle) <= 0;
}

// Stores only a new value, so that threads which poll the word keep its cache line.
static inline void update(int32_t *word, int32_t value) {
    if (peek(word) != value) __atomic_store_n(word, value, __ATOMIC_RELAXED);
}

static inline bool change_lease(int32_t index, int32_t from, int32_t to) {
    return __atomic_compare_exchange_n(&weft_leases[index].state, &from, to, false, __ATOMIC_ACQ_REL, __ATOMIC_RELAXED);
}

// Returns the thread's lease, as it must before it waits, and says which it was.
static inline int32_t release_index(void) {
    int32_t index = weft_self.index;
    weft_self.index = WEFT_NO_INDEX;
    if (index != WEFT_NO_INDEX && !change_lease(index, WEFT_HELD, WEFT_FREE)) weftPassOnIndex(index);
    return index;
}

// Makes index the thread's lease, waiting for it if need be.
static inline void hold_index(int32_t index) {
    if (weft_self.index == index) return;
    release_index();
    if (index != WEFT_NO_INDEX) weft_self.index = weft_lease_any(index, index + 1);
}

// Leases an index below threads in place of the thread's own.
static inline void hold_any_index(int32_t preferred, int32_t threads) {
    release_index();
    preferred &= WEFT_MAX_INDICES - 1;
    weft_self.index = change_lease(preferred, WEFT_FREE, WEFT_HELD) ? preferred : weft_lease_any(0, threads);
}

static inline void check_stop(weft_frame *f) {
    if (unlikely(peek(f->call.stop))) weft_abandon(f);
}

// Reports whether a task that has just returned calls for weft_after_task.
static inline bool needs_attention(const weft_frame *f, const weft_group *open, int32_t index) {
    return unlikely(f->groups != open) || unlikely(peek(&weft_leases[index].state) == WEFT_WANTED) ||
           unlikely(peek(f->call.stop));
}

#endif
