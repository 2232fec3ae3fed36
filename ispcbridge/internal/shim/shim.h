// The records that the C and Go halves of the shim share.
#ifndef WEFT_SHIM_H
#define WEFT_SHIM_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "arena.h"

typedef void weft_task(void *params, int32_t thread, int32_t threads, int32_t index, int32_t count,
                       int32_t x, int32_t y, int32_t z, int32_t count0, int32_t count1, int32_t count2);

// One launch. It ends the data that the system is given, which is how a batch
// finds it. Batches only read it.
typedef struct {
    weft_task *task;
    void *params;
    const struct weft_system *system;
    void *root;       // the outermost Go group around it, once the system has heard of it
    int32_t *backlog; // the group's, if this launch counts in it
    int32_t grid[3];
    int32_t count;   // the grid's product, or -1 if that overflows
    int32_t first;   // the tasks before this one are the launcher's, not the system's
    int32_t breadth; // for its tasks' frames
    int32_t width;   // likewise
} weft_launch;

// Where a launch waits for its launcher or a lookout. The protocol is in board.go.
typedef struct {
    uint64_t notice;  // atomic: a serial number, and in the low half the tasks left
    uintptr_t launch; // handed over by notice; Go must not take it for a pointer
    int32_t owned;    // atomic; hands the board from one launcher to the next
    int32_t watched;  // atomic; set while a lookout has yet to look
    char padding[104];
} weft_board;

// The front of a Go pinnedSystem. It is all zero unless the system is a Shortcut.
typedef struct weft_system {
    const int32_t *idle; // the pool's idle word
    weft_board *boards;  // one for each thread
    int32_t threads;
} weft_system;

// What an ISPC handle points to. It belongs to the thread that opened it.
typedef struct weft_group {
    struct weft_group *outer;
    weft_arena mark;   // the frame's arena before this group
    void *shadow;      // the pinned Go group, once the system has heard of it
    weft_board *board; // instead of shadow, while its only launch is posted there
    int32_t backlog;   // atomic: launches given to a Shortcut that have not begun
} weft_group;

// One entry from Go into ISPC code: a kernel call, or a batch of tasks.
typedef struct weft_frame {
    const weft_system *system;
    uintptr_t context[2]; // the batch's Context, which its Go caller keeps alive
    void *root;           // the batch's launch's, or null
    uintptr_t failure;    // a cgo.Handle for the first panic
    weft_group *groups;   // the open ones, newest first
    weft_arena arena;
    char *block;         // the system's last answer to Alloc, until a launch uses it
    weft_launch *record; // the room at the end of block
    int32_t breadth;     // about how many tasks the enclosing launches have made
    int32_t width;       // of the gang, once ISPCInstrument has seen it

    struct weft_frame *outer;
    int32_t outer_index; // the lease that the thread held on entry
    uintptr_t adopted;   // a cgo.Handle for the system, if weft_run was bypassed
    void *exit;          // where to jump on failure
} weft_frame;

uintptr_t weft_run(uintptr_t system, void (*body)(void *), void *args);
uintptr_t weft_run_batch(uintptr_t launch, int32_t begin, int32_t end, int32_t thread, int32_t threads,
                         uintptr_t context0, uintptr_t context1);
void weft_leave(weft_frame *f);

// Reports whether this thread has ISPC code on its stack.
bool weft_inside(void);

// The system that With has chosen for this thread, if any.
const weft_system *weft_chosen(void);
const weft_system *weft_choose(uintptr_t system);

#endif
