// What the C files share. Each calls only those before it here, and abi.c is last.
#ifndef WEFT_FRAME_H
#define WEFT_FRAME_H

#include "_cgo_export.h" // and with it shim.h

#define likely(condition) __builtin_expect(!!(condition), 1)
#define unlikely(condition) __builtin_expect(!!(condition), 0)
#define out_of_line __attribute__((noinline))

// Atomic operations. All but the first two are sequentially consistent, which costs nothing more on amd64.
#define peek(word) __atomic_load_n(word, __ATOMIC_RELAXED)
#define publish(word, value) __atomic_store_n(word, value, __ATOMIC_RELEASE)
#define load(word) __atomic_load_n(word, __ATOMIC_SEQ_CST)
#define swap(word, value) __atomic_exchange_n(word, value, __ATOMIC_SEQ_CST)
#define add(word, value) __sync_fetch_and_add(word, value)
#define cas(word, old, value) __sync_bool_compare_and_swap(word, old, value)

static inline int64_t least(int64_t a, int64_t b) { return a < b ? a : b; }
static inline int64_t most(int64_t a, int64_t b) { return a > b ? a : b; }

extern _Thread_local weft_thread weft_self;

// platform.c
uintptr_t weft_find_stack_floor(void);
bool weft_may_be_profiled(void);

// frame.c
void *weft_malloc(size_t size);
void *weft_allocate(size_t size, size_t align);
void weft_lease_any(uintptr_t *stop, int32_t preferred, int32_t lo, int32_t hi);
void weft_within(const weft_call *call, const weft_batch *b, weft_body *body, void *args);
void weft_close_groups(weft_frame *f, const weft_group *keep);
void weft_after_task(weft_frame *f, const weft_group *open, int32_t lease);
_Noreturn void weft_abandon(weft_frame *f);
weft_frame *weft_enter_unwrapped(void);

// range.c
void weft_run_range(weft_frame *f, const weft_launch *l, int32_t begin, int32_t end, int32_t threads);

// team.c
void weft_share(weft_frame *f, weft_group *g, const weft_launch *l);
void weft_join(weft_frame *f, weft_group *g);

// Every allocation must be aligned to the widest register, and so to a cache line.
// The compiler can ask for less than that, and then rely on it.
enum { WEFT_ALIGN = 64 };

static inline bool arena_has(size_t room) { return room <= (size_t)(weft_self.arena.end - weft_self.arena.top); }

static inline void *bump(size_t size, size_t align) {
    char *top = weft_self.arena.top, *block = top + (-(uintptr_t)top & (align - 1));
    weft_self.arena.top = block + size;
    return block;
}

// The top of a frame's backlog counts the helpers in a row that the launcher has run itself, up to UNAIDED.
enum { OWN_HELPER = 1 << 26, UNAIDED = 16 * OWN_HELPER };

static inline int32_t pending(int32_t backlog) { return backlog & (OWN_HELPER - 1); }

// Reports whether more threads are idle than f has asked for. Threads that cannot get a processor
// count as idle too, so a launcher that has gone unaided offers one launch at a time until somebody comes.
static inline bool could_be_helped(const weft_frame *f) {
    const int32_t idle = peek(f->call.system->idle);
    if (likely(idle <= 0)) return false;
    const int32_t backlog = peek(f->backlog);
    return pending(backlog) < (backlog < UNAIDED ? idle : 1);
}

// Reports whether a nested launch may run in place. Until there are ample tasks for
// each thread, a worker that is busy now is about to need work.
static inline bool nobody_needs_work(const weft_frame *f) {
    enum { AMPLE_TASKS = 16 };
    const weft_system *s = f->call.system;
    return s->idle && f->call.breadth >= AMPLE_TASKS * s->threads && !could_be_helped(f);
}

// Stores only a new value, so that threads which poll the word keep its cache line.
static inline void update(int32_t *word, int32_t value) {
    if (peek(word) != value) publish(word, value);
}

// Gives up the thread's lease, if it has one, as it must before it waits, and says which it was.
static inline int32_t release_lease(void) {
    int32_t index = weft_self.lease;
    weft_self.lease = WEFT_NO_INDEX;
    if (index != WEFT_NO_INDEX && swap(&weft_leases[index].state, WEFT_FREE) == WEFT_WANTED)
        weftPassOnIndex();
    return index;
}

// Goes back to the lease that the thread had earlier, which may be none.
static inline void restore_lease(uintptr_t *stop, int32_t index) {
    if (weft_self.lease == index) return;
    release_lease();
    if (index != WEFT_NO_INDEX) weft_lease_any(stop, index, index, index + 1);
}

// Counts a call at its gate before Go makes its side of g, as the call may then wait for a processor; see admit.go.
static inline void count_inside(weft_frame *f, const weft_group *g) {
    if (g->go_group || f->batch || f->counted) return;
    f->counted = g;
    add(&weft_inside[f->call.leases], 1);
}

static inline int32_t thread_index(const weft_frame *f) { return f->call.leases ? weft_self.lease : f->thread; }

static inline void check_stop(weft_frame *f) {
    if (unlikely(peek(f->call.stop))) weft_abandon(f);
}

// Prepares to return to a task that held lease, and may have lent it out.
static inline void resume(weft_frame *f, int32_t lease) {
    restore_lease(f->call.stop, lease);
    check_stop(f);
}

// Reports whether a task that has just returned calls for weft_after_task.
static inline bool needs_attention(const weft_frame *f, const weft_group *open, const uintptr_t *stop, int32_t lease) {
    return unlikely(((uintptr_t)f->groups ^ (uintptr_t)open) | peek(stop)) || // one branch for both
           unlikely(lease != WEFT_NO_INDEX && peek(&weft_leases[lease].state) == WEFT_WANTED);
}

#endif
