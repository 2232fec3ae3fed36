// The launcher's side of a board. The protocol is in board.go.

#include "frame.h"

#include "_cgo_export.h"

enum {
    // A launcher claims its tasks in this many parts for each thread. A lookout
    // cannot spread the part in hand.
    PARTS = 4,
    // After a lookout has spread a launch, this many more of the same task go
    // straight to the pool, which saves them the lookout's delay.
    EAGER_LAUNCHES = 63,
};

static _Thread_local uint8_t eager_launches[64];

static inline uint32_t pick(const void *key, uint32_t n) {
    return (((uintptr_t)key * 0x9e3779b97f4a7c15) >> 32) * n >> 32;
}

static inline uint8_t *eager(const weft_launch *l) { return &eager_launches[pick(l->task, sizeof eager_launches)]; }

static inline weft_launch *posted(const weft_group *g) { return (weft_launch *)g->board->launch; }

// Posts the first launch of a group, unless it had better go to the pool.
bool weft_post(weft_frame *f, weft_group *g, weft_launch *l) {
    if (*eager(l)) {
        --*eager(l);
        return false;
    }
    uint32_t number = pick(&weft_self, f->system->threads);
    weft_board *b = &f->system->boards[number];
    if (__atomic_exchange_n(&b->owned, 1, __ATOMIC_ACQUIRE)) return false;
    g->board = b;
    b->launch = (uintptr_t)l;
    uint64_t serial = (__atomic_load_n(&b->notice, __ATOMIC_RELAXED) >> 32) + 1;
    __atomic_store_n(&b->notice, serial << 32 | l->count, __ATOMIC_SEQ_CST);
    if (unlikely(!__atomic_load_n(&b->watched, __ATOMIC_SEQ_CST))) weftSendLookout(f, number);
    return true;
}

// Claims up to most of the tasks left, and returns how many were left before.
static inline int32_t claim(weft_board *b, int32_t most) {
    uint64_t notice = __atomic_load_n(&b->notice, __ATOMIC_ACQUIRE);
    int32_t left = (uint32_t)notice;
    uint64_t rest = notice - (left < most ? left : most);
    return __atomic_compare_exchange_n(&b->notice, &notice, rest, false, __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE) ? left : 0;
}

// Gives up the board. If a lookout took the last tasks, its group becomes the launcher's.
static inline void vacate(weft_frame *f, weft_group *g, bool spread) {
    weft_board *b = g->board;
    if (spread) {
        weftAwaitLookout(f, b - f->system->boards);
        g->shadow = posted(g)->root;
        *eager(posted(g)) = EAGER_LAUNCHES;
    }
    g->board = NULL;
    __atomic_store_n(&b->owned, 0, __ATOMIC_RELEASE);
}

// Takes down the group's launch, and returns it unless the pool has it already.
weft_launch *weft_withdraw(weft_frame *f, weft_group *g) {
    weft_launch *l = posted(g);
    bool spread = !claim(g->board, INT32_MAX);
    vacate(f, g, spread);
    return spread ? NULL : l;
}

// Runs the group's posted launch, until it is done or a lookout has spread the rest.
void weft_run_posted(weft_frame *f, weft_group *g) {
    const weft_launch *l = posted(g);
    const int32_t threads = f->system->threads, part = 1 + (l->count - 1) / (PARTS * threads);
    const int32_t breadth = f->breadth, index = hold_any(0, threads);
    f->breadth = l->breadth;
    while (g->board) {
        int32_t left = claim(g->board, part), begin = l->count - left;
        if (left <= part) vacate(f, g, left == 0);
        if (left > 0) weft_run_range(f, l, begin, left <= part ? l->count : begin + part, threads, NULL);
    }
    f->breadth = breadth;
    hold(index);
}
