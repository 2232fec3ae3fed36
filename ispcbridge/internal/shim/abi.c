// ISPC's task ABI. Any system gets each call as it comes. A Shortcut hears nothing
// of Alloc, and its launches go to team.c.

#include "frame.h"

#include <stdlib.h>

static inline bool stack_is_low(void) {
    char here;
    return (uintptr_t)&here < weft_self.stack_floor;
}

static inline void *open_group(weft_frame *f, weft_arena mark, weft_group *g) {
    *g = (weft_group){.outer = f->groups, .mark = mark};
    return f->groups = g;
}

static out_of_line void *alloc_slowly(void **handle, int64_t size, int32_t align) {
    weft_frame *f = weft_self.frame ? weft_self.frame : weft_enter_unwrapped();
    if (weft_self.stack_floor == UINTPTR_MAX) weft_self.stack_floor = weft_find_stack_floor();
    if (stack_is_low()) weftRefuseNesting(f), weft_abandon(f);
    const weft_arena mark = weft_self.arena;
    if (!*handle) *handle = open_group(f, mark, weft_allocate(sizeof(weft_group), WEFT_ALIGN));
    align = most(align, WEFT_ALIGN);
    if (f->call.team) return weft_allocate(size, align);

    const int32_t lease = release_lease();
    count_inside(f, *handle);
    uintptr_t block = weftAlloc(f, *handle, most(size, 1), align);
    resume(f, lease);
    return (void *)block;
}

// The usual case makes no call, and so saves no registers.
void *ISPCAlloc(void **handle, int64_t size, int32_t align) {
    weft_frame *f = weft_self.frame;
    const size_t room = (WEFT_ALIGN + sizeof(weft_group)) + (WEFT_ALIGN + size); // each may need padding
    if (unlikely(!f || stack_is_low() || !f->call.team || align > WEFT_ALIGN || !arena_has(room))) return alloc_slowly(handle, size, align);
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
        weft_launch *record = weft_allocate(sizeof l, WEFT_ALIGN);
        *record = l;
        release_lease();
        weftLaunch(f, *handle, record);
    } else if (l.count > 0) {
        weft_share(f, *handle, &l);
    }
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
    if (needs_attention(f, open, f->call.stop, lease)) weft_after_task(f, open, lease);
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
