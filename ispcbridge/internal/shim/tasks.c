// ISPC's task ABI. Any system gets each call as it comes. A Shortcut hears
// nothing of Alloc, and of a launch only if another thread could help with it.

#include "frame.h"

#include "_cgo_export.h"

enum {
    // The compiler can ask for less alignment than the widest register, and then use it.
    MIN_ALIGN = 64,
    // Until there are this many tasks for each thread, a worker that is busy
    // now is about to need work, so no launch is run in place.
    AMPLE_TASKS = 4,
};

static inline weft_group *open_group(weft_frame *f) {
    weft_arena mark = f->arena;
    weft_group *g = weft_arena_alloc(&f->arena, sizeof *g, _Alignof(weft_group));
    *g = (weft_group){.outer = f->groups, .mark = mark};
    return f->groups = g;
}

static noinline char *forward_alloc(weft_frame *f, weft_group *g, size_t size, int32_t align) {
    int32_t index = let_go();
    weftAlloc(f, g, size, align);
    hold(index);
    check(f);
    return f->block;
}

void *ISPCAlloc(void **handle, int64_t size, int32_t align) {
    weft_frame *f = weft_self.frame;
    if (unlikely(!f)) f = weft_adopt();
    if (!*handle) *handle = open_group(f);
    weft_group *g = *handle;
    if (align < MIN_ALIGN) align = MIN_ALIGN;
    size_t offset = (size + _Alignof(weft_launch) - 1) & -_Alignof(weft_launch);
    char *block = f->system->idle ? weft_arena_alloc(&f->arena, offset + sizeof(weft_launch), align)
                                  : forward_alloc(f, g, offset + sizeof(weft_launch), align);
    g->pending = (weft_launch *)(block + offset);
    return block;
}

// The twin of taskapi.Grid.Len, which reports the overflow.
static inline int32_t count_tasks(int32_t count0, int32_t count1, int32_t count2) {
    if (count0 <= 0 || count1 <= 0 || count2 <= 0) return 0;
    int32_t count;
    return __builtin_mul_overflow(count0, count1, &count) || __builtin_mul_overflow(count, count2, &count) ? -1 : count;
}

static inline bool runs_in_place(const weft_frame *f) {
    const weft_system *s = f->system;
    return s->idle && f->breadth >= AMPLE_TASKS * s->threads && !someone_idle(s->idle);
}

static void forward_launch(weft_frame *f, weft_group *g, weft_launch *l) {
    int32_t index = let_go();
    weftLaunch(f, g, l);
    hold(index);
    check(f);
}

static noinline void launch(void **handle, weft_task *task, void *params, int32_t count0, int32_t count1,
                            int32_t count2) {
    if (unlikely(!*handle || !((weft_group *)*handle)->pending)) ISPCAlloc(handle, 0, 1);
    weft_frame *f = weft_self.frame;
    weft_group *g = *handle;
    weft_launch *l = g->pending;
    g->pending = NULL;

    int32_t count = count_tasks(count0, count1, count2);
    int64_t breadth = (int64_t)f->breadth * (count < 2 ? 2 : count); // a single task is one side of a fork
    *l = (weft_launch){task, params, f->system, .grid = {count0, count1, count2}, .count = count,
                       .breadth = breadth < INT32_MAX ? breadth : INT32_MAX, .width = f->width};

    if (g->board) {
        weft_launch *earlier = weft_withdraw(f, g);
        if (earlier) forward_launch(f, g, earlier);
    }
    if (f->system->idle && count >= 0) {
        if (count > 0 && runs_in_place(f)) {
            int32_t index = weft_self.index;
            l->first = weft_run_range(f, l, 0, count, f->system->threads, f->system->idle);
            hold(index);
        }
        if (l->first == count) return;
        if (f->breadth == 1 && !g->shadow && weft_post(f, g, l)) return;
    }
    forward_launch(f, g, l);
}

void ISPCLaunch(void **handle, void *task, void *params, int32_t count0, int32_t count1, int32_t count2) {
    weft_frame *f = weft_self.frame;
    if (count0 != 1 || count1 != 1 || count2 != 1 || !f || !runs_in_place(f))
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

static noinline void sync_group(weft_frame *f, const weft_group *outer) {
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
