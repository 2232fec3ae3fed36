// Entering and leaving ISPC code.
//
// A handle belongs to one activation of an ISPC function, so a thread's groups
// end in the reverse order of their opening. The exception is a group whose
// implicit sync the compiler has left out. That is still on the frame's list
// when an older group, its task or the call ends, and is synced then.

#include "frame.h"

#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>

// The builtins cost a few stores, but not every compiler has them elsewhere. There
// plain setjmp may save the signal mask, which on macOS takes two system calls.
#if defined(__x86_64__)
#define cheap(jump) __builtin_##jump
#elif defined(_WIN32)
#define cheap(jump) jump
#else
#define cheap(jump) _##jump
#endif

_Thread_local weft_thread weft_self = {.lease = WEFT_NO_INDEX, .stack_floor = UINTPTR_MAX};
weft_lease weft_leases[WEFT_MAX_INDICES];

weft_thread weft_this_thread(void) { return weft_self; }
void weft_choose(uintptr_t system, uintptr_t stop) { weft_self.system = (void *)system, weft_self.stop = (void *)stop; }

enum { CHUNK = 16 << 10 }; // enough for a recursion of some eighty levels

// Like malloc, but it ends the process rather than fail, as Go's allocator does.
void *weft_malloc(size_t size) {
    void *p = malloc(size);
    if (p) return p;
    fputs("ispcbridge: out of memory\n", stderr);
    abort();
}

// Returns memory that lasts until the thread's newest group ends.
void *weft_allocate(size_t size, size_t align) {
    if (!arena_has(size + align)) {
        void **chunk = weft_malloc(size + align + CHUNK);
        *chunk = weft_self.arena.chunks;
        weft_self.arena = (weft_arena){(char *)(chunk + 1), (char *)chunk + size + align + CHUNK, chunk};
    }
    return bump(size, align);
}

// Releases all that was allocated after mark.
static inline void shrink_arena(weft_arena mark) {
    for (void **chunk; unlikely((chunk = weft_self.arena.chunks) != mark.chunks); free(chunk)) weft_self.arena.chunks = *chunk;
    weft_self.arena = mark;
}

// Leases an index from lo up to hi in place of the thread's own, and waits if all are out.
// It comes back with none only if the stop word, which may be null, is set.
void weft_lease_any(uintptr_t *stop, int32_t preferred, int32_t lo, int32_t hi) {
    release_lease();
    if (hi > WEFT_MAX_INDICES) hi = WEFT_MAX_INDICES;
    int32_t index = preferred & (WEFT_MAX_INDICES - 1), next = hi;
    // Then from the top, since every caller from outside a pool prefers index zero.
    while (index >= lo && !cas(&weft_leases[index].state, WEFT_FREE, WEFT_HELD)) index = --next;
    weft_self.lease = index >= lo ? index : weftAwaitIndex(stop, lo, hi);
}

// The low bit of installed says that the call needs no leases; see binding.Call.System.
static inline weft_call new_call(uintptr_t installed, uintptr_t *stop, uintptr_t name) {
    const weft_system *s = weft_self.system ? weft_self.system : (const weft_system *)(installed & ~(uintptr_t)1);
    return (weft_call){stop, name, s, s->teams[weft_self.team % WEFT_STANDING_TEAMS], .breadth = 1, .leases = !(installed & 1)};
}

static inline void enter(weft_frame *f, const weft_call *call, const weft_batch *b, void *exit) {
    // Field by field, since compilers clear a struct of this size with a slow string instruction.
    f->call = *call, f->batch = b, f->exit = exit;
    f->counted = f->groups = NULL, f->thread = b ? b->thread : 0, f->unwrapped = 0;
    f->backlog = &f->own_backlog, f->own_backlog = 0;
    f->outer = weft_self.frame, f->outer_arena = weft_self.arena, f->outer_lease = weft_self.lease;
    weft_self.frame = f;
}

void weft_leave(weft_frame *f) {
    weft_close_groups(f, NULL);
    shrink_arena(f->outer_arena);
    restore_lease(NULL, f->outer_lease); // the outer task goes on, even if this call was stopped
    weft_self.frame = f->outer;
}

// Calls body in a new frame, and returns when that returns or is abandoned.
void weft_within(const weft_call *call, const weft_batch *b, weft_body *body, void *args) {
    weft_frame f;
    jmp_buf exit;
    enter(&f, call, b, exit);
    if (!weft_self.arena.end) weft_self.arena.top = __builtin_alloca(CHUNK), weft_self.arena.end = weft_self.arena.top + CHUNK;
    if (!cheap(setjmp)(f.exit)) body(args);
    weft_leave(&f);
}

// Package binding describes these three, which generated code calls.
uintptr_t weft_run_as(uintptr_t system, uintptr_t name, weft_body *body, void *args) {
    // An outermost call's stop word is the same each time, and alone in its line, so it stays in the
    // helpers' caches. It is padded since a loader may refuse to align thread-local storage that far.
    static _Thread_local uintptr_t padded[15];
    uintptr_t nested = 0, *context = weft_self.stop;
    weft_call call = new_call(system, context ? context : weft_self.arena.end ? &nested : &padded[7], name);
    weft_self.stop = NULL; // a kernel that a callback calls must fail on its own
    weft_within(&call, NULL, body, args);
    weft_self.stop = context;
    return unlikely(peek(call.stop)) ? swap(call.stop, 0) : 0;
}

uintptr_t weft_run(uintptr_t system, weft_body *body, void *args) { return weft_run_as(system, 0, body, args); }

void weft_guard(weft_body *body, void *args) {
    weft_frame *f = weft_self.frame;
    if (!f) return body(args);
    weft_self.frame = NULL; // so that no kernel which body calls can jump to f's exit, over Go code
    bool returned = weftGuard(f, body, args);
    weft_self.frame = f;
    if (!returned) weft_abandon(f);
}

// Syncs the groups that were opened after keep.
void weft_close_groups(weft_frame *f, const weft_group *keep) {
    for (weft_group *g; (g = f->groups) != keep;) {
        f->groups = g->outer;
        if (g->go_group) {
            release_lease();
            weftSync(f, g);
        }
        // Only at the end, since an older group may have allocated after a newer one.
        if (g->outer == keep) shrink_arena(g->mark);
    }
}

// Syncs what a task left open, lets a waiter have a turn with the thread's lease, and resumes with lease.
void weft_after_task(weft_frame *f, const weft_group *open, int32_t lease) {
    weft_close_groups(f, open);
    release_lease();
    resume(f, lease);
}

// Gives up on the ISPC code in a stopped frame, which must not go on to use the
// results of tasks that never ran. Its other tasks may point into its stack.
void weft_abandon(weft_frame *f) {
    weft_close_groups(f, NULL);
    if (f->unwrapped) weftCrash(f);
    cheap(longjmp)(f->exit, 1);
}

// Makes a frame for an unwrapped kernel: one that plain cgo has called, and no
// generated function. ISPCSync frees it when the kernel's first group ends.
weft_frame *weft_enter_unwrapped(void) {
    weft_frame *f = weft_malloc(sizeof *f);
    struct weftBeginUnwrapped_return installed = weftBeginUnwrapped();
    weft_call call = new_call(installed.r0, &f->stop, 0);
    enter(f, &call, NULL, NULL);
    f->unwrapped = installed.r1, f->stop = 0;
    return f;
}
