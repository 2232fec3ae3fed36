// Entering and leaving ISPC code.
//
// A handle belongs to one activation of an ISPC function, so a thread's groups
// end in the reverse order of their opening. The exception is a group whose
// implicit sync the compiler has left out. That is still on the frame's list
// when an older group, its task or the call ends, and is synced then.

#include "frame.h"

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

// A frame with the first chunk of its arena, which serves most calls. It is small
// because each level of nested launches can put one on the C stack.
typedef struct {
    weft_frame frame;
    char memory[512];
    weft_chunk chunk;
} roomy_frame;

_Thread_local weft_thread weft_self = {.index = WEFT_NO_INDEX, .stack_floor = UINTPTR_MAX};

bool weft_inside(void) { return weft_self.frame; }

const weft_system *weft_chosen(void) { return weft_self.chosen; }

const weft_system *weft_choose(uintptr_t system) {
    const weft_system *previous = weft_self.chosen;
    weft_self.chosen = (const weft_system *)system;
    return previous;
}

static inline weft_frame *enter(roomy_frame *r, const weft_system *system, void *exit) {
    // Field by field, since compilers clear a struct of this size with a slow string instruction.
    weft_frame *f = &r->frame;
    f->system = system;
    f->context[0] = f->context[1] = f->failure = f->adopted = 0;
    f->root = f->groups = NULL;
    f->block = NULL; // Go's write barrier reads the pointer that it replaces
    f->arena = weft_arena_on(r->memory, &r->chunk);
    f->breadth = 1;
    f->width = 0;
    f->outer = weft_self.frame;
    f->outer_index = weft_self.index;
    f->exit = exit;
    return weft_self.frame = f;
}

out_of_line void weft_leave(weft_frame *f) {
    if (f->groups) weft_close_groups(f, NULL);
    if (f->arena.chunk->next) weft_arena_free(&f->arena);
    hold(f->outer_index);
    weft_self.frame = f->outer;
}

uintptr_t weft_run(uintptr_t system, void (*body)(void *), void *args) {
    roomy_frame r;
    exit_point exit;
    enter(&r, weft_self.chosen ? weft_self.chosen : (const weft_system *)system, exit);
    if (!set_exit(exit)) body(args);
    if (unlikely(r.frame.groups || r.chunk.next || r.frame.outer_index != weft_self.index))
        weft_leave(&r.frame);
    else
        weft_self.frame = r.frame.outer;
    return r.frame.failure;
}

uintptr_t weft_run_batch(uintptr_t launch, int32_t begin, int32_t end, int32_t thread, int32_t threads,
                         uintptr_t context0, uintptr_t context1) {
    const weft_launch *l = (const weft_launch *)launch;
    roomy_frame r;
    exit_point exit;
    weft_frame *f = enter(&r, l->system, exit);
    f->context[0] = context0, f->context[1] = context1;
    f->root = l->root, f->breadth = l->breadth, f->width = l->width;
    if (l->backlog && begin == 0) __atomic_fetch_sub(l->backlog, 1, __ATOMIC_RELAXED);
    hold_any(thread, threads);
    if (!set_exit(exit)) weft_run_range(f, l, l->first + begin, l->first + end, threads, NULL);
    weft_leave(&r.frame);
    return r.frame.failure;
}

// Syncs the groups that were opened after keep.
void weft_close_groups(weft_frame *f, const weft_group *keep) {
    for (weft_group *g; (g = f->groups) != keep;) {
        if (g->board && f->failure) weft_withdraw(f, g);
        if (g->board) weft_run_posted(f, g);
        f->groups = g->outer;
        if (g->shadow) {
            int32_t index = let_go();
            weftSync(f, g);
            hold(index);
        }
        // Only at the end, since an older group may have allocated after a newer one.
        if (g->outer == keep) f->arena = g->mark;
    }
}

// Gives up on the ISPC code in a failed frame, which must not go on to use the
// results of tasks that never ran. Its other tasks may point into its stack.
void weft_abandon(weft_frame *f) {
    weft_close_groups(f, NULL);
    weftCheckExit(f);
    take_exit(f->exit);
}

// Makes a frame for a kernel that plain cgo has called. It lasts until the
// kernel's first group ends.
weft_frame *weft_adopt(void) {
    weft_frame *f = enter(weft_malloc(sizeof(roomy_frame)), weft_self.chosen, NULL);
    weftAdopt(f);
    return f;
}

void weft_disown(weft_frame *f) {
    weft_leave(f);
    weftDisown(f);
    free(f);
}
