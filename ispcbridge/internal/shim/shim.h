// The records that the C and Go halves of the shim share. Go memory that they
// point to is pinned.
#ifndef WEFT_SHIM_H
#define WEFT_SHIM_H

#include <stdbool.h>
#include <stdint.h>

typedef void weft_body(void *args);
typedef void weft_task(void *params, int32_t thread, int32_t threads, int32_t index, int32_t count,
                       int32_t x, int32_t y, int32_t z, int32_t count0, int32_t count1, int32_t count2);

enum { WEFT_STANDING_TEAMS = 8 };

// The front of a Go pinnedSystem. It is all zero unless the system is a Shortcut.
typedef struct {
    int32_t *idle, *standby; // the pool's words of those names
    struct weft_team *teams[WEFT_STANDING_TEAMS];
    int32_t threads;
    int32_t width; // atomic: the pool's, when it was last asked for helpers
} weft_system;

// What a task inherits from the code that launched it.
typedef struct {
    uintptr_t *stop; // atomic: nonzero once the kernel must stop; see failure.go
    uintptr_t name;  // the kernel's Go Name, or zero
    const weft_system *system;
    struct weft_team *team; // the standing team of the kernel's caller, on a Shortcut
    int32_t breadth;        // about how many tasks the enclosing launches have made
    int16_t lanes;          // in the gang, once ISPCInstrument has seen it
    bool leases;            // whether its tasks need indices that no other call is using; see lease.go
} weft_call;

typedef struct {
    weft_task *task;
    void *params;
    int32_t grid[3];
    int32_t count; // the grid's product, or -1 if that overflows
    weft_call call;
} weft_launch;

// Threads on a pool that share the tasks of a launch; see team.c. Words that are
// written at different times are on different cache lines.
typedef struct weft_team {
    int32_t serial;  // atomic: counts the launches, and hands each to the helpers
    int32_t homes;   // atomic: how many are in use
    int32_t helpers; // atomic: how many are sure to see the next launch
    weft_launch launch;

    _Alignas(128) int32_t left; // atomic: tasks that no helper has finished; hands results to the launcher

    _Alignas(128) const weft_system *system;
    void *go_group;    // a standing team's Go group, or else null
    int32_t *backlog;  // the backlog of the launcher's frame; null for a standing team
    int32_t dismissed; // atomic: nobody may stand by
    int32_t prompt;    // atomic: a helper is polling without backoff, so will start at once
    int64_t retire_at; // atomic: when the helpers must leave; set as any is recruited

    _Alignas(128) int32_t owned; // atomic: hands a standing team from one launcher to the next
    int32_t recruits;            // the owner's count of the launches in go_group

    struct weft_home {
        _Alignas(128) uint64_t range; // atomic
    } home[];
} weft_team;

// A stack of memory for groups and parameters, which grows without moving. A copy of it is a mark.
typedef struct {
    char *top, *end;
    void **chunks; // from malloc, newest first; each begins with the address of the next
} weft_arena;

// What an ISPC handle points to. It belongs to the thread that opened it.
typedef struct weft_group {
    struct weft_group *outer;
    weft_arena mark; // the thread's arena before this group
    void *go_group;  // the Go group, once the system has heard of it
    weft_team *team; // the standing team that has its first launch, if any
} weft_group;

// A taskapi.Batch as C sees it. The Go caller keeps its pointers alive.
typedef struct {
    uintptr_t launch, team; // a range of the one, or else a helper's part in the other
    uintptr_t name;         // the Name on the goroutine's stack
    uintptr_t context[2];
    int32_t begin, end, thread, threads;
} weft_batch;

// One entry from Go into ISPC code.
typedef struct weft_frame {
    weft_call call;
    const weft_batch *batch; // null for a kernel's own frame
    weft_group *groups;      // the open ones, newest first
    const weft_group *counted; // the one whose sync takes the call off its gate's count
    int32_t thread;          // the system's index for this thread; a leased one may differ
    int32_t *backlog;        // atomic: helpers that it has asked for and that have not begun; see help in team.c
    int32_t own_backlog;     // what that points to at first

    struct weft_frame *outer;
    weft_arena outer_arena;
    int32_t outer_lease; // what the thread held on entry
    uintptr_t unwrapped; // a cgo.Handle for the system, if plain cgo called the kernel
    uintptr_t stop;      // the stop word, if unwrapped
    void *exit;          // where to jump when the kernel is stopped, unless unwrapped
} weft_frame;

// The state of a thread index; see lease.go.
enum { WEFT_FREE, WEFT_HELD, WEFT_WANTED };
enum { WEFT_NO_INDEX = -1, WEFT_MAX_INDICES = 4096 };
typedef struct {
    _Alignas(128) int32_t state;
} weft_lease;

extern weft_lease weft_leases[WEFT_MAX_INDICES];
extern int32_t weft_inside[2]; // atomic: the count of each gate, by weft_call.leases; see admit.go
extern int32_t weft_yield_due; // atomic: a helper sets it, and the next caller to finish clears it

enum { WEFT_SITE_BUCKETS = 4096 };

// What ISPCInstrument has counted at one place in the source, under one thread
// index, so that threads seldom share a counter. Sites are never removed.
typedef struct weft_site {
    struct weft_site *next;
    const char *file, *note;
    int32_t line, width, index;
    uint64_t calls, active, all_off; // atomic
    char padding[64];
} weft_site;

extern weft_site *weft_sites[WEFT_SITE_BUCKETS]; // atomic

// What a thread keeps between calls. Only that thread uses it.
typedef struct {
    weft_frame *frame;         // the innermost
    weft_arena arena;          // it begins on the C stack, in the outermost frame
    const weft_system *system; // what With has chosen, or null
    uintptr_t *stop;           // the stop word of the innermost WithContext, or null
    uintptr_t stack_floor;     // below which no launch begins; UINTPTR_MAX until the first
    int32_t lease;             // the index that it holds, or WEFT_NO_INDEX
    uint32_t team;             // picks its standing team; it moves on from one that is taken
} weft_thread;

weft_thread weft_this_thread(void);
void weft_choose(uintptr_t system, uintptr_t stop);
bool weft_work(weft_batch b);
void weft_leave(weft_frame *f);
void weft_flush_each_line(void);
int64_t weft_now(void); // in nanoseconds

static inline void weft_invoke(weft_body *body, void *args) { body(args); }

#endif
