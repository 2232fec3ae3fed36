// ISPC's task ABI, and the two ways into ISPC code: weft_run and weft_run_batch.
//
// A handle belongs to one activation of an ISPC function, so a thread's groups
// end in the reverse order of their opening. The exception is a group whose
// implicit sync the compiler has left out. That is still on the frame's list
// when an older group, its task or the call ends, and is synced then.

#include "shim.h"

#include <setjmp.h>
#include <stdlib.h>

#include "_cgo_export.h"

// The builtins cost a few stores, but not every compiler has them elsewhere.
#ifdef __x86_64__
typedef void *exit_point[5];
#define set_exit(e) __builtin_setjmp(e)
#define take_exit(e) __builtin_longjmp(e, 1)
#else
typedef jmp_buf exit_point;
#define set_exit(e) setjmp(e)
#define take_exit(e) longjmp(e, 1)
#endif

#define unlikely(condition) __builtin_expect(!!(condition), 0)

enum {
    // The compiler can ask for less alignment than the widest register, and then use it.
    MIN_ALIGN = 64,
    // Until there are this many tasks for each thread, a worker that is busy
    // now is about to need work, so no launch is run in place.
    AMPLE_TASKS = 4,
};

// A frame with the first chunk of its arena, which serves most calls.
typedef struct {
    weft_frame frame;
    weft_chunk chunk;
    char memory[2048];
} roomy_frame;

_Thread_local weft_thread weft_self = {.index = WEFT_NO_INDEX};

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

static inline weft_frame *enter(roomy_frame *r, const weft_system *system, void *exit) {
    // Field by field, since compilers clear a struct of this size with a slow string instruction.
    weft_frame *f = &r->frame;
    f->system = system;
    f->context[0] = f->context[1] = f->failure = f->adopted = 0;
    f->groups = NULL;
    f->arena = weft_arena_on(&r->chunk, sizeof r->chunk + sizeof r->memory);
    f->breadth = 1;
    f->width = 0;
    f->outer = weft_self.frame;
    f->outer_index = weft_self.index;
    f->exit = exit;
    return weft_self.frame = f;
}

// Syncs the groups that were opened after keep.
static inline void close_groups(weft_frame *f, const weft_group *keep) {
    for (weft_group *g; (g = f->groups) != keep;) {
        f->groups = g->outer;
        if (g->shadow) {
            int32_t index = let_go();
            weftSync(f, g);
            hold(index);
        }
        f->arena = g->mark;
    }
}

static inline void leave(weft_frame *f) {
    close_groups(f, NULL);
    if (unlikely(f->arena.chunk->next)) weft_arena_free(&f->arena);
    hold(f->outer_index);
    weft_self.frame = f->outer;
}

void weft_leave(weft_frame *f) { leave(f); }

// Gives up on the ISPC code in a failed frame, which must not go on to use the
// results of tasks that never ran. Its other tasks may point into its stack.
static __attribute__((noinline, noreturn)) void abandon(weft_frame *f) {
    close_groups(f, NULL);
    if (f->adopted) weftCrash(f->failure);
    take_exit(f->exit);
}

static inline void check(weft_frame *f) {
    if (unlikely(f->failure)) abandon(f);
}

// Makes a frame for a kernel that plain cgo has called. It lasts until the
// kernel's first group ends.
static __attribute__((noinline)) weft_frame *adopt(void) {
    weft_frame *f = enter(weft_malloc(sizeof(roomy_frame)), weft_self.chosen, NULL);
    weftAdopt(f);
    return f;
}

static __attribute__((noinline)) void disown(weft_frame *f) {
    leave(f);
    weftDisown(f);
    free(f);
}

static inline bool someone_idle(const int32_t *idle) { return __atomic_load_n(idle, __ATOMIC_RELAXED) > 0; }

// Runs the tasks from begin to end and returns where it stopped, which is early
// if idle is given and says that another thread could take some.
static inline __attribute__((always_inline)) int32_t run_tasks(weft_frame *f, const weft_launch l, int32_t begin,
                                                               int32_t end, int32_t preferred, int32_t threads,
                                                               const int32_t *idle) {
    const int32_t outer_index = weft_self.index;
    int32_t index = outer_index;
    if (index == WEFT_NO_INDEX || index >= threads) {
        let_go();
        weft_self.index = index = weft_lease_take(preferred, 0, threads);
    }
    int32_t x = begin, y = 0, z = 0;
    if (x >= l.grid[0]) {
        int32_t row = begin / l.grid[0];
        x = begin % l.grid[0], y = row % l.grid[1], z = row / l.grid[1];
    }
    const weft_group *open = f->groups;
    for (;;) {
        l.task(l.params, index, threads, begin, l.count, x, y, z, l.grid[0], l.grid[1], l.grid[2]);
        if (unlikely(f->groups != open)) {
            close_groups(f, open);
            check(f);
        }
        if (unlikely(weft_lease_wanted(index))) {
            let_go();
            weft_self.index = index = weft_lease_take(index, 0, threads);
        }
        if (++begin == end || (idle && someone_idle(idle))) break;
        if (unlikely(++x == l.grid[0])) {
            x = 0;
            if (++y == l.grid[1]) y = 0, z++;
        }
    }
    hold(outer_index);
    return begin;
}

uintptr_t weft_run(uintptr_t system, void (*body)(void *), void *args) {
    roomy_frame r;
    exit_point exit;
    enter(&r, weft_self.chosen ? weft_self.chosen : (const weft_system *)system, exit);
    if (!set_exit(exit)) body(args);
    leave(&r.frame);
    return r.frame.failure;
}

// Not inlined, since a function that sets an exit keeps little in registers.
static __attribute__((noinline)) void run_batch(weft_frame *f, const weft_launch *l, int32_t begin, int32_t end,
                                                int32_t thread, int32_t threads) {
    f->breadth = l->breadth;
    f->width = l->width;
    run_tasks(f, *l, l->first + begin, l->first + end, thread, threads, NULL);
}

uintptr_t weft_run_batch(uintptr_t launch, int32_t begin, int32_t end, int32_t thread, int32_t threads,
                         uintptr_t context0, uintptr_t context1) {
    const weft_launch *l = (const weft_launch *)launch;
    roomy_frame r;
    exit_point exit;
    enter(&r, l->system, exit);
    r.frame.context[0] = context0;
    r.frame.context[1] = context1;
    if (!set_exit(exit)) run_batch(&r.frame, l, begin, end, thread, threads);
    leave(&r.frame);
    return r.frame.failure;
}

void *ISPCAlloc(void **handle, int64_t size, int32_t align) {
    weft_frame *f = weft_self.frame;
    if (unlikely(!f)) f = adopt();
    weft_group *g = *handle;
    if (!g) {
        weft_arena mark = f->arena;
        *handle = g = weft_arena_alloc(&f->arena, sizeof *g, _Alignof(weft_group));
        g->outer = f->groups, g->mark = mark;
        g->shadow = g->block = NULL; // Go's write barrier reads the pointer that it replaces
        f->groups = g;
    }
    if (align < MIN_ALIGN) align = MIN_ALIGN;
    size_t offset = (size + _Alignof(weft_launch) - 1) & -_Alignof(weft_launch);
    if (f->system->idle) {
        g->block = weft_arena_alloc(&f->arena, offset + sizeof(weft_launch), align);
    } else {
        int32_t index = let_go();
        weftAlloc(f, g, offset + sizeof(weft_launch), align);
        hold(index);
        check(f);
    }
    g->pending = (weft_launch *)(g->block + offset);
    return g->block;
}

// The twin of taskapi.Grid.Len, which reports the overflow.
static inline int32_t count_tasks(int32_t count0, int32_t count1, int32_t count2) {
    if (count0 <= 0 || count1 <= 0 || count2 <= 0) return 0;
    int32_t count;
    return __builtin_mul_overflow(count0, count1, &count) || __builtin_mul_overflow(count, count2, &count) ? -1 : count;
}

void ISPCLaunch(void **handle, void *task, void *params, int32_t count0, int32_t count1, int32_t count2) {
    if (unlikely(!*handle || !((weft_group *)*handle)->pending)) ISPCAlloc(handle, 0, 1);
    weft_frame *f = weft_self.frame;
    const weft_system *system = f->system;
    weft_group *g = *handle;
    weft_launch *record = g->pending;
    g->pending = NULL;

    weft_launch l = {task, params, .grid = {count0, count1, count2}, .count = count_tasks(count0, count1, count2)};
    bool ample = f->breadth >= AMPLE_TASKS * system->threads;
    if (system->idle) {
        if (ample && l.count > 0 && !someone_idle(system->idle))
            l.first = run_tasks(f, l, 0, l.count, 0, system->threads, system->idle);
        if (l.first == l.count) return;
    }

    // A launch of one task is one side of a fork.
    int64_t breadth = (int64_t)f->breadth * (l.count < 2 ? 2 : l.count);
    l.breadth = breadth < INT32_MAX ? breadth : INT32_MAX;
    l.system = system;
    l.width = f->width;
    *record = l;
    int32_t index = let_go();
    weftLaunch(f, g, record);
    hold(index);
    check(f);
}

void ISPCSync(void *handle) {
    if (unlikely(!handle)) return;
    weft_frame *f = weft_self.frame;
    const weft_group *outer = ((weft_group *)handle)->outer;
    close_groups(f, outer);
    check(f);
    if (unlikely(f->adopted && !outer)) disown(f);
}
