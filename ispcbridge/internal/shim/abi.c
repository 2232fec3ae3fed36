// ISPC's task ABI. Any system gets each call as it comes. A Shortcut hears nothing
// of Alloc, and its launches go to team.c.

#include "frame.h"

#include <stdlib.h>

// Sets up the thread's first launch, or a plain cgo call's, and refuses one near the end of the stack.
static out_of_line weft_frame *prepare(void) {
    weft_frame *f = weft_self.frame ? weft_self.frame : weft_enter_unwrapped();
    if (weft_self.stack_floor == UINTPTR_MAX) weft_self.stack_floor = weft_find_stack_floor();
    if ((uintptr_t)&f >= weft_self.stack_floor) return f;
    weftRefuseNesting(f);
    weft_abandon(f);
}

// Prepares to return to a task that may have lent out its index.
static inline void resume(weft_frame *f, int32_t lease) {
    restore_lease(f->call.stop, lease);
    check_stop(f);
}

// Asks a system that is no Shortcut for a block.
static out_of_line void *forward_alloc(weft_frame *f, weft_group *g, size_t size, size_t align) {
    const int32_t lease = release_lease();
    count_inside(f, g);
    uintptr_t block = weftAlloc(f, g, most(size, 1), most(align, WEFT_ALIGN));
    resume(f, lease);
    return (void *)block;
}

static inline bool is_prepared(const weft_frame *f) {
    char here;
    return f && (uintptr_t)&here >= weft_self.stack_floor;
}

static inline void *open_group(weft_frame *f, weft_arena mark, weft_group *g) {
    *g = (weft_group){.outer = f->groups, .mark = mark};
    return f->groups = g;
}

static out_of_line void *alloc_slowly(void **handle, int64_t size, int32_t align) {
    weft_frame *f = is_prepared(weft_self.frame) ? weft_self.frame : prepare();
    const weft_arena mark = weft_self.arena;
    if (!*handle) *handle = open_group(f, mark, allocate(sizeof(weft_group), WEFT_ALIGN));
    return f->call.team ? allocate(size, align) : forward_alloc(f, *handle, size, align);
}

// The usual case makes no call, and so saves no registers.
void *ISPCAlloc(void **handle, int64_t size, int32_t align) {
    weft_frame *f = weft_self.frame;
    const size_t room = (WEFT_ALIGN + sizeof(weft_group)) + (WEFT_ALIGN + size); // each may need padding
    if (unlikely(!is_prepared(f) || !f->call.team || align > WEFT_ALIGN || !arena_has(room))) return alloc_slowly(handle, size, align);
    const weft_arena mark = weft_self.arena;
    if (!*handle) *handle = open_group(f, mark, bump(sizeof(weft_group), WEFT_ALIGN));
    return bump(size, WEFT_ALIGN);
}

// The twin of taskapi.Grid.Len, which reports the overflow.
static inline int32_t count_tasks(int32_t count0, int32_t count1, int32_t count2) {
    if (count0 <= 0 || count1 <= 0 || count2 <= 0) return 0;
    int32_t count;
    return __builtin_mul_overflow(count0, count1, &count) || __builtin_mul_overflow(count, count2, &count) ? -1 : count;
}

static out_of_line void launch(void **handle, weft_task *task, void *params, int32_t count0, int32_t count1,
                               int32_t count2) {
    if (unlikely(!*handle)) alloc_slowly(handle, 0, 1); // the compiler always has, but its manual does not promise to
    weft_frame *f = weft_self.frame;
    const int32_t lease = weft_self.lease;
    weft_launch l = {task, params, {count0, count1, count2}, count_tasks(count0, count1, count2), f->call};
    l.call.breadth = least(l.call.breadth * most(l.count, 2), INT32_MAX); // a single task is one side of a fork
    if (!f->call.team || unlikely(l.count < 0)) { // Go refuses a count that overflows
        weft_launch *record = allocate(sizeof l, WEFT_ALIGN);
        *record = l;
        release_lease();
        weftLaunch(f, *handle, record);
    } else if (l.count > 0) {
        weft_share(f, *handle, &l);
    }
    resume(f, lease);
}

static out_of_line void attend(weft_frame *f, const weft_group *open, int32_t lease) {
    after_task(f, open);
    resume(f, lease);
}

void ISPCLaunch(void **handle, void *task, void *params, int32_t count0, int32_t count1, int32_t count2) {
    weft_frame *f = weft_self.frame;
    if (unlikely(count0 != 1 || count1 != 1 || count2 != 1 || !f || !nobody_needs_work(f)))
        return launch(handle, task, params, count0, count1, count2);

    // Recursive kernels spend their time here.
    const weft_group *open = f->groups;
    const int32_t lease = weft_self.lease;
    ((weft_task *)task)(params, thread_index(f), f->call.system->threads, 0, 1, 0, 0, 0, 1, 1, 1);
    if (needs_attention(f, open, f->call.stop, lease)) attend(f, open, lease);
}

static out_of_line void sync_group(weft_frame *f, weft_group *g) {
    const int32_t lease = weft_self.lease;
    if (g->team) weft_join(f, g);
    weft_close_groups(f, g->outer);
    resume(f, lease);
    if (f->unwrapped && !f->groups) {
        weft_leave(f);
        weftEndUnwrapped(f);
        free(f);
    }
}

void ISPCSync(void *handle) {
    weft_group *g = handle;
    if (unlikely(!g)) return;
    weft_frame *f = weft_self.frame;
    if (unlikely(g != f->groups || g->go_group || f->unwrapped || g->mark.chunks != weft_self.arena.chunks)) return sync_group(f, g);
    f->groups = g->outer;
    weft_self.arena.top = g->mark.top;
}
