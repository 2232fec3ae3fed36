// ISPC's task ABI. Any system gets each call as it comes. A Shortcut hears
// nothing of Alloc, and of a launch only if another thread could help with it.

#include "frame.h"

#include "_cgo_export.h"

enum {
    // Until there are this many tasks for each thread, a worker that is busy
    // now is about to need work, so no nested launch is run in place.
    AMPLE_TASKS = 16,
    // A loop that is this many launches ahead of each thread runs the next itself.
    AMPLE_BACKLOG = 16,
};

static inline weft_group *open_group(weft_frame *f, weft_arena mark, weft_group *g) {
    *g = (weft_group){.outer = f->groups, .mark = mark};
    return f->groups = g;
}

static inline bool stack_is_low(void) {
    char here;
    return (uintptr_t)&here < weft_self.stack_floor;
}

static out_of_line void *allocate(void **handle, size_t size, size_t align) {
    weft_frame *f = weft_self.frame ? weft_self.frame : weft_adopt();
    if (unlikely(weft_self.stack_floor == UINTPTR_MAX)) weft_self.stack_floor = weft_find_stack_floor();
    if (unlikely(stack_is_low())) {
        weftRefuseNesting(f);
        weft_abandon(f);
    }
    if (!*handle) {
        weft_arena mark = f->arena;
        *handle = open_group(f, mark, weft_arena_alloc(&f->arena, sizeof(weft_group), WEFT_ALIGN));
    }
    if (align < WEFT_ALIGN) align = WEFT_ALIGN;
    if (f->system->idle) return weft_arena_alloc(&f->arena, size, align);

    size = weft_round_up(size, _Alignof(weft_launch));
    int32_t index = let_go();
    weftAlloc(f, *handle, size + sizeof(weft_launch), align);
    hold(index);
    check(f);
    f->record = (weft_launch *)(f->block + size);
    return f->block;
}

void *ISPCAlloc(void **handle, int64_t size, int32_t align) {
    weft_frame *f = weft_self.frame;
    if (unlikely(!f || !f->system->idle || align > WEFT_ALIGN || !weft_arena_has(&f->arena, WEFT_ALIGN + size) ||
                 stack_is_low()))
        return allocate(handle, size, align);
    _Static_assert(sizeof(weft_group) <= WEFT_ALIGN, "the room above includes a group");
    weft_arena arena = f->arena;
    if (!*handle) *handle = open_group(f, f->arena, weft_arena_take(&arena, sizeof(weft_group)));
    void *block = weft_arena_take(&arena, size);
    f->arena.top = arena.top;
    return block;
}

// The twin of taskapi.Grid.Len, which reports the overflow.
static inline int32_t count_tasks(int32_t count0, int32_t count1, int32_t count2) {
    if (count0 <= 0 || count1 <= 0 || count2 <= 0) return 0;
    int32_t count;
    return __builtin_mul_overflow(count0, count1, &count) || __builtin_mul_overflow(count, count2, &count) ? -1 : count;
}

static inline bool nobody_needs_work(const weft_frame *f) {
    const weft_system *s = f->system;
    return s->idle && f->breadth >= AMPLE_TASKS * s->threads && !someone_idle(s->idle);
}

static void forward(weft_frame *f, weft_group *g, weft_launch *l) {
    int32_t index = let_go();
    weftLaunch(f, g, l);
    hold(index);
    check(f);
}

// Runs tasks of l until another thread could help.
static void run_in_place(weft_frame *f, weft_launch *l) {
    const weft_system *s = f->system;
    const int32_t breadth = f->breadth, index = weft_self.index;
    if (index == WEFT_NO_INDEX || index >= s->threads) hold_any(0, s->threads);
    f->breadth = l->breadth;
    l->first = weft_run_range(f, l, 0, l->count, s->threads, s->idle);
    f->breadth = breadth;
    hold(index);
}

// Reports whether the pool need not hear of l.
static bool cut_short(weft_frame *f, weft_group *g, weft_launch *l) {
    bool far_ahead = __atomic_load_n(&g->backlog, __ATOMIC_RELAXED) >= AMPLE_BACKLOG * f->system->threads;
    if (l->count > 0 && (far_ahead || nobody_needs_work(f))) run_in_place(f, l);
    if (l->first == l->count) return true;

    weft_launch *earlier = g->board ? weft_withdraw(f, g) : NULL;
    if (earlier) forward(f, g, earlier);
    if (!g->shadow) return f->breadth == 1 && l->count > 0 && weft_post(f, g, l);
    l->backlog = &g->backlog;
    __atomic_fetch_add(l->backlog, 1, __ATOMIC_RELAXED);
    return false;
}

static out_of_line void launch(void **handle, weft_task *task, void *params, int32_t count0, int32_t count1,
                               int32_t count2) {
    // The compiler always calls ISPCAlloc just before, but its manual does not promise to.
    weft_frame *f = weft_self.frame;
    if (unlikely(!*handle || !(f->system->idle || (f->block && f->block == params)))) {
        allocate(handle, 0, 1);
        f = weft_self.frame;
    }
    const bool shortcut = f->system->idle;
    weft_launch *l = shortcut ? weft_arena_alloc(&f->arena, sizeof *l, WEFT_ALIGN) : f->record;

    int32_t count = count_tasks(count0, count1, count2);
    int64_t breadth = (int64_t)f->breadth * (count < 2 ? 2 : count); // a single task is one side of a fork
    *l = (weft_launch){task, params, f->system, .grid = {count0, count1, count2}, .count = count,
                       .breadth = breadth < INT32_MAX ? breadth : INT32_MAX, .width = f->width};
    if (!shortcut || !cut_short(f, *handle, l)) forward(f, *handle, l);
    f->block = NULL;
}

void ISPCLaunch(void **handle, void *task, void *params, int32_t count0, int32_t count1, int32_t count2) {
    weft_frame *f = weft_self.frame;
    if (count0 != 1 || count1 != 1 || count2 != 1 || !f || !nobody_needs_work(f))
        return launch(handle, task, params, count0, count1, count2);

    // Recursive kernels spend their time here.
    const weft_group *open = f->groups;
    int32_t index = weft_self.index;
    ((weft_task *)task)(params, index, f->system->threads, 0, 1, 0, 0, 0, 1, 1, 1);
    if (needs_attention(f, open, index)) {
        weft_after_task(f, open, f->system->threads);
        hold(index);
    }
}

static out_of_line void sync_group(weft_frame *f, const weft_group *outer) {
    weft_close_groups(f, outer);
    check(f);
    if (f->adopted && !outer) weft_disown(f);
}

void ISPCSync(void *handle) {
    weft_group *g = handle;
    if (unlikely(!g)) return;
    weft_frame *f = weft_self.frame;
    if (g != f->groups || g->shadow || g->board || f->adopted) return sync_group(f, g->outer);
    f->groups = g->outer;
    f->arena = g->mark;
}
