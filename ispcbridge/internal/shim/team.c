// Who runs a task on a Shortcut. The pool lends threads, and never sees the tasks. The test
// for running a launch in place is in frame.h, so that ISPCLaunch can inline it.
//
// A launch that another thread could help with goes to a team. Its tasks are dealt into
// one range for each thread, that thread's home, so a thread meets the same data in launch
// after launch. A thread claims batches from the front of its home, and then from the back
// of the others. A helper is a task of the pool that enters C once to do that.
//
// Most teams serve one launch, and Sync waits for their helpers through the pool. But a
// kernel's outermost launch borrows a standing team, whose pool group stays open between
// kernels and whose helpers stand by in C. Such a launch seldom calls Go at all:
//
//     launcher                                helper
//     deal the tasks                          take part in each new serial
//     add one to serial                       to leave, take one from helpers,
//     load helpers, and recruit any missing   load serial, and take part if it is new
//     in Sync: take part, and stand by
//     until left holds only its own tasks
//
// Each side stores before it loads, so some helper sees every launch. A late helper may claim
// tasks of the next launch, from any home. That is safe, since it uses the record only while
// tasks that it has claimed count in left. A launcher that has stood by too long dismisses
// the team and syncs its pool group. So does one whose kernel was stopped, as dropped tasks
// stay in left.
//
// TestLaunchesOfEveryLengthRunOnce, TestLongLaunchSpreadsAfterShortOnes and
// TestTeamsSurviveEveryWayThatAKernelEnds check this.

#include "frame.h"

enum { // in nanoseconds
    GRACE = 2000,           // a thread this far behind is not late: its tasks would cost more in another cache
    WORTHWHILE = 800,       // a helper that works for less delays the launcher
    MAX_BACKOFF = 8000,     // the longest that a helper leaves between polls, after such launches
    MAX_STANDBY = 900000,   // the longest wait in C, where a thread cannot sleep; more than a slow wake-up takes
    YIELD_PERIOD = 3000000, // between the yields of a kernel's caller; see YieldIfDue
    MAX_STAY = 100000000,   // after the last recruit; a pool cannot close or shrink while its threads are in C
};

enum {
    AMPLE_BACKLOG = 16, // a launcher with this many helpers pending for each thread runs its next launch itself
    MAX_RECRUITS = 64,  // before a standing team's pool group is synced, to free its records
};

int32_t weft_yield_due, weft_inside[2];

// A home holds its first unclaimed task in the low half, and its end in the high.
static inline int32_t tasks_in(uint64_t range) { return (range >> 32) - (uint32_t)range; }

// Deals out the tasks of l from first on, and returns the number of homes.
static int32_t deal(weft_team *t, const weft_launch *l, int32_t first) {
    const int32_t tasks = l->count - first, homes = least(tasks, peek(&t->system->width));
    t->launch = *l;
    publish(&t->left, tasks);
    for (int32_t h = 0, end; h < homes; h++, first = end) {
        end = first + tasks / homes + (h < tasks % homes);
        publish(&t->home[h].range, (uint64_t)end << 32 | first);
    }
    publish(&t->homes, homes); // last: others may hold a stopped launch's tasks
    return homes;
}

// One thread's part in a launch.
typedef struct {
    int32_t serial;
    int32_t kept;   // the tasks that the launcher has run, which it does not take from left
    int64_t worked; // the time that a standing team's helper has spent on tasks
} part;

// Runs tasks of a home until it is empty. Nobody can take the batch in hand, so
// batches start small, and shrink again towards the end.
static inline void drain(weft_frame *f, weft_team *t, part *p, uint64_t *home, bool own) {
    const bool helper = f->batch, staying = helper && !peek(&t->dismissed);
    int32_t ran = 0;
    int64_t start = 0;
    // A write fetches the cache line once, where a read and then a claim would twice.
    for (uint64_t range = own && staying ? add(home, 0) : peek(home); tasks_in(range) > 0; range = peek(home)) {
        uint64_t size = least(7 * (int64_t)ran + 1, tasks_in(range) - tasks_in(range) / 2);
        uint64_t rest = own ? range + size : range - (size << 32);
        if (!cas(home, range, rest)) continue;
        if (ran == 0) f->call = t->launch.call, start = staying ? weft_now() : 0;
        int32_t begin = own ? (uint32_t)range : rest >> 32;
        weft_run_range(f, &t->launch, begin, begin + size, t->system->threads);
        if (!helper) __builtin_prefetch(&t->left); // the launcher reads it next
        ran += size;
    }
    release_lease(); // the next home may hold the tasks of another kernel, which must not keep it
    if (staying && ran > 0) {
        p->worked += weft_now() - start;
        update(t->system->standby, true); // before the launcher can go on to queue other work
    }
    if (!helper) p->kept += ran;
    else if (ran > 0) add(&t->left, -ran);
}

// Runs tasks of the latest launch until none is left to claim.
static part take_part(weft_frame *f, weft_team *t) {
    part p = {load(&t->serial)};
    __builtin_prefetch(peek(&t->launch.params)); // so that these misses overlap the claim's
    __builtin_prefetch(peek(&t->launch.call.stop));
    __builtin_prefetch(&t->launch.call.lanes);
    const int32_t homes = load(&t->homes), own = f->thread < homes ? f->thread : f->thread % homes;
    drain(f, t, &p, &t->home[own].range, true);
    bool over = false;
    if (peek(&t->prompt)) // leave the other homes to their threads for a moment
        for (int64_t late = weft_now() + GRACE; !over && weft_now() < late;)
            over = f->batch ? peek(&t->serial) != p.serial : peek(&t->left) == p.kept;
    for (int32_t h = own; !over && (h = (h ? h : homes) - 1) != own; over = peek(&t->serial) != p.serial)
        drain(f, t, &p, &t->home[h].range, false);
    return p;
}

// Waits for a word to change, but does not read it before first_poll. It gives up at the
// deadline, or once the thread could do more good in the pool, where it counts as idle.
static bool stand_by(const weft_team *t, const int32_t *word, int32_t old, int64_t now, int64_t first_poll, int64_t deadline) {
    bool idle = false;
    for (int64_t brief = now + MAX_BACKOFF; (now < first_poll || peek(word) == old) && now < deadline; now = weft_now()) {
        if (peek(&t->dismissed) || !peek(t->system->standby)) break;
        if (now > brief && !idle) add(t->system->idle, idle = true);
    }
    if (idle) add(t->system->idle, -1);
    return peek(word) != old;
}

// Takes a helper off its launcher's backlog. A launcher that runs its own helper goes on with that
// backlog, since any thread that may help the new frame may also take the helpers that are pending.
static inline void begin_helper(weft_frame *f, int32_t *backlog) {
    const bool own = f->outer && f->outer->backlog == backlog;
    if (own) f->backlog = backlog;
    int32_t old;
    do old = peek(backlog);
    while (!cas(backlog, old, (!own ? pending(old) : old < UNAIDED ? old + OWN_HELPER : old) - 1));
}

// Takes part in a launch, and on a standing team in those that follow. Time spent on tasks extends
// the deadline for the next. A poll takes cache lines from the launcher, so short launches make it back off.
// If a profile would name the wrong kernel, it sets *renamed and returns without leaving.
static void help(void *renamed) {
    static int64_t next_yield; // atomic
    weft_frame *f = weft_self.frame;
    weft_team *t = (weft_team *)f->batch->team;
    if (t->backlog) begin_helper(f, t->backlog);
    else if (!peek(&t->dismissed)) update(t->system->standby, true);
    part p = take_part(f, t);
    if (t->backlog) return; // the team has only this launch

    bool asked = false; // whether a profile is on, which takes a system call
    for (int64_t now = weft_now(), deadline = 0, backoff = 0;; now = weft_now()) {
        if (now > peek(&next_yield) && p.worked < 2 * YIELD_PERIOD) {
            publish(&next_yield, now + YIELD_PERIOD);
            update(&weft_yield_due, true);
        }
        backoff = p.worked >= WORTHWHILE ? 0 : least(2 * backoff + WORTHWHILE / 4, MAX_BACKOFF);
        deadline = least(most(deadline + 2 * p.worked, now + p.worked + MAX_BACKOFF), now + MAX_STANDBY);
        if (now > peek(&t->retire_at) || peek(&t->dismissed)) break;
        update(&t->prompt, backoff == 0);
        if (!stand_by(t, &t->serial, p.serial, now, now + backoff, deadline)) break;
        if (backoff && !peek(t->system->standby)) break; // the pool has other work, and this is not worthwhile
        if (!asked && peek(&t->launch.call.name) != f->batch->name) {
            if ((*(bool *)renamed = weft_may_be_profiled())) return;
            asked = true;
        }
        p = take_part(f, t);
    }
    update(&t->prompt, false);
    add(&t->helpers, -1);
    if (load(&t->serial) != p.serial) take_part(f, t);
}

// Runs a batch of a system that is no Shortcut.
static void run_batch(void *args) {
    const weft_batch *b = args;
    weft_run_range(weft_self.frame, (const weft_launch *)b->launch, b->begin, b->end, b->threads);
}

bool weft_work(weft_batch b) {
    bool renamed = false;
    if (b.team) weft_within(&(weft_call){0}, &b, help, &renamed);
    else weft_within(&((const weft_launch *)b.launch)->call, &b, run_batch, &b);
    return renamed;
}

// Runs tasks of l until another thread could help, and returns the next.
static int32_t run_in_place(weft_frame *f, const weft_launch *l) {
    const int32_t breadth = f->call.breadth;
    f->call.breadth = l->call.breadth;
    int32_t next = 0;
    do weft_run_range(f, l, next, next + 1, f->call.system->threads);
    while (++next < l->count && !could_be_helped(f));
    f->call.breadth = breadth;
    return next;
}

// Gives l to the standing team t, which the thread has just come to own.
static void post(weft_frame *f, weft_group *g, weft_team *t, const weft_launch *l) {
    g->team = t, g->go_group = t->go_group;
    update(&t->dismissed, false);
    int32_t wanted = least(deal(t, l, 0), peek(&t->system->width) - 1);
    add(&t->serial, 1);
    int32_t missing = wanted - load(&t->helpers);
    if (missing <= 0) return;
    add(&t->helpers, missing);
    publish(&t->retire_at, weft_now() + MAX_STAY);
    t->recruits++;
    weftRecruit(f, g, t, missing);
}

// Sees to it that the tasks of l, of which there is at least one, will be run.
void weft_share(weft_frame *f, weft_group *g, const weft_launch *l) {
    const weft_system *s = f->call.system;
    if (f->call.breadth == 1 && !g->go_group) {
        if (!swap(&f->call.team->owned, 1)) return post(f, g, f->call.team, l);
        weft_self.team++;
    }
    bool far_ahead = pending(peek(f->backlog)) >= AMPLE_BACKLOG * s->threads;
    int32_t first = far_ahead || nobody_needs_work(f) ? run_in_place(f, l) : 0;
    if (first == l->count) return;

    update(&f->call.team->dismissed, true); // those who stand by would not see this launch
    size_t size = sizeof(weft_team) + least(l->count - first, s->threads) * sizeof(struct weft_home);
    weft_team *t = weft_allocate(size, _Alignof(weft_team));
    t->system = s, t->go_group = NULL, t->backlog = f->backlog;
    t->serial = t->prompt = 0, t->dismissed = true;
    const int32_t helpers = deal(t, l, first);
    add(t->backlog, helpers);
    count_inside(f, g);
    weftRecruit(f, g, t, helpers);
}

// Works on the launch of g's standing team. If that then ends soon, the pool need
// not hear of the sync.
void weft_join(weft_frame *f, weft_group *g) {
    weft_team *t = g->team;
    const int32_t kept = take_part(f, t).kept;
    f->call.breadth = 1;
    if (peek(&t->left) > kept && !peek(&t->dismissed)) {
        update(t->system->standby, true);
        int64_t now = weft_now(), deadline = now + MAX_STANDBY;
        for (int32_t left; (left = peek(&t->left)) > kept && stand_by(t, &t->left, left, now, now, deadline);) {}
    }
    if (load(&t->left) == kept && !peek(&t->dismissed) && t->recruits < MAX_RECRUITS) {
        g->go_group = NULL;
        publish(&t->owned, 0);
    }
}
