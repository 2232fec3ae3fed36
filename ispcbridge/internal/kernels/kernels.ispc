extern "C" uniform int sched_yield();
extern "C" void weftTestCallback();
extern "C" uniform double weftTestMix(uniform int8 a, uniform float b, uniform int64 *uniform c, uniform bool d);

static inline void bump(uniform int *uniform p) { atomic_add_global(p, (uniform int)1); }

#define GAVE_UP (1 << 20)

// Waits for a count to reach least. After some tens of millions of yields it adds GAVE_UP,
// which releases the other waiters, so that a test fails rather than hangs.
static inline void await(uniform int *uniform p, uniform int least) {
    for (uniform int yields = 0; atomic_or_global(p, (uniform int)0) < least; yields++) {
        if (yields == 50000000)
            atomic_add_global(p, (uniform int)GAVE_UP);
        sched_yield();
    }
}

// Takes time in proportion to steps.
static inline void dawdle(uniform int steps) {
    uniform int count = 0;
    for (uniform int i = 0; i < steps; i++)
        bump(&count);
}

static task void scale_part(uniform float values[], uniform int n, uniform float k) {
    uniform int begin = (uniform int64)n * taskIndex / taskCount;
    uniform int end = (uniform int64)n * (taskIndex + 1) / taskCount;
    foreach (i = begin ... end)
        values[i] *= k;
}

// Scale multiplies the first n values by k.
//ispcgen:len values n
export void scale(uniform float values[], uniform int n, uniform float k) { launch[4] scale_part(values, n, k); }

// CopyFirst copies the first value. It is the least that a kernel with two slices can do.
//ispcgen:len dst,src w*h
export void copy_first(uniform float dst[], const uniform float src[], uniform int w, uniform int h) { dst[0] = src[0]; }

struct Visit {
    int times, count, x, y, z, count0, count1, count2;
};

static task void visit(uniform Visit visits[], uniform int steps) {
    dawdle(steps);
    uniform Visit *uniform v = &visits[taskIndex];
    bump(&v->times);
    v->count = taskCount;
    v->x = taskIndex0, v->y = taskIndex1, v->z = taskIndex2;
    v->count0 = taskCount0, v->count1 = taskCount1, v->count2 = taskCount2;
}

static task void visit_below(uniform Visit visits[], uniform int a, uniform int b, uniform int c, uniform int steps,
                             uniform int depth) {
    if (depth == 1)
        launch[a, b, c] visit(visits, steps);
    else
        launch visit_below(visits, a, b, c, steps, depth - 1);
}

// Grid launches a by b by c tasks from inside depth others. Each records what it is told.
//ispcgen:len visits a*b*c
export void grid(uniform Visit visits[], uniform int a, uniform int b, uniform int c, uniform int steps,
                 uniform int depth) {
    if (depth == 0)
        launch[a, b, c] visit(visits, steps);
    else
        launch visit_below(visits, a, b, c, steps, depth);
}

static task void tally(uniform int64 counts[]) { counts[16 * threadIndex]++; }

// Count launches a by b by c tasks, which count themselves in per-thread scratch.
//ispcgen:len counts 16*threadCount
export void count(uniform int64 counts[], uniform int a, uniform int b, uniform int c) {
    launch[a, b, c] tally(counts);
}

// CountLaunches is Count with n launches of one task.
//ispcgen:len counts 16*threadCount
export void count_launches(uniform int64 counts[], uniform int n) {
    for (uniform int i = 0; i < n; i++)
        launch tally(counts);
}

static noinline void tally_twice(uniform int64 counts[]) { launch[2] tally(counts); }

//ispcgen:len counts 16*threadCount
export void count_in_callee(uniform int64 counts[], uniform int first) {
    launch[first] tally(counts);
    tally_twice(counts);
}

static inline void occupy(uniform int seats[], uniform int index, uniform int *uniform faults) {
    if (atomic_swap_global(&seats[index], (uniform int)1) != 0)
        bump(faults);
    dawdle(200);
    atomic_swap_global(&seats[index], (uniform int)0);
}

static task void sit(uniform int seats[], uniform int threads, uniform int fan, uniform int depth,
                     uniform int *uniform faults) {
    if (threadCount != threads || (uniform uint32)threadIndex >= threads) {
        bump(faults);
        return;
    }
    occupy(seats, threadIndex, faults);
    if (depth > 0) {
        launch[fan] sit(seats, threads, fan, depth - 1, faults);
        occupy(seats, threadIndex, faults);
        launch sit(seats, threads, fan, 0, faults);
        sync;
        occupy(seats, threadIndex, faults);
    }
}

// Clashes runs a tree of tasks that each take the seat of their threadIndex, and
// counts those that found it taken or were told wrong.
//ispcgen:len seats threads
export uniform int clashes(uniform int seats[], uniform int threads, uniform int fan, uniform int depth) {
    uniform int faults = 0;
    launch[fan] sit(seats, threads, fan, depth, &faults);
    sync;
    return faults;
}

static task void meet(uniform int *uniform arrived, uniform int quorum) {
    bump(arrived);
    await(arrived, quorum);
}

// Gather makes several launches of n tasks, which end only once quorum have started.
// It reports whether that many did run side by side.
export uniform bool gather(uniform int launches, uniform int n, uniform int quorum) {
    uniform int arrived = 0;
    for (uniform int i = 0; i < launches; i++)
        launch[n] meet(&arrived, quorum);
    sync;
    return arrived < GAVE_UP;
}

// MeetLauncher launches a task, and reports whether it started before the sync.
export uniform bool meet_launcher() {
    uniform int arrived = 0;
    launch meet(&arrived, 0);
    await(&arrived, 1);
    sync;
    return arrived < GAVE_UP;
}

// Hold runs a task that adds one to gate, and waits for that to reach two.
export void hold(uniform int &gate) { launch meet(&gate, 2); }

static task void poll(uniform int *uniform gate) {
    if (atomic_compare_exchange_global(gate, (uniform int)0, (uniform int)1) < 2)
        dawdle(20000);
}

// Hog launches n tasks, which set gate to one, and are slow until it is two.
export void hog(uniform int &gate, uniform int n) { launch[n] poll(&gate); }

static task void poll_seated(uniform int *uniform gate, uniform int seats[]) {
    seats[threadIndex]++;
    if (atomic_compare_exchange_global(gate, (uniform int)0, (uniform int)1) < 2)
        dawdle(20000);
}

// HogSeated is Hog with tasks that read threadIndex.
//ispcgen:len seats threadCount
export void hog_seated(uniform int &gate, uniform int seats[], uniform int n) { launch[n] poll_seated(&gate, seats); }

static task void poll_below(uniform int *uniform gate, uniform int depth) {
    if (depth == 0) {
        atomic_swap_global(gate, (uniform int)1);
        return;
    }
    launch poll_below(gate, depth - 1);
    launch poll_below(gate, depth - 1);
}

// HogRecursively forks to a depth, where each task sets gate to one.
export void hog_recursively(uniform int &gate, uniform int depth) { launch poll_below(&gate, depth); }

static task void finish_late(uniform int *uniform done) {
    dawdle(20000);
    bump(done);
}

// The compiler syncs only at a return that follows a launch in the text.
#define LAUNCH_WITHOUT_SYNC(done, n)                                                                                   \
    for (uniform int i = 0;; i++) {                                                                                    \
        if (i == n)                                                                                                    \
            return;                                                                                                    \
        launch[4] finish_late(done);                                                                                   \
    }

static task void forgetful(uniform int *uniform done, uniform int n) { LAUNCH_WITHOUT_SYNC(done, n) }

static task void above_forgetful(uniform int *uniform done, uniform int n, uniform int depth, uniform int *uniform seen) {
    if (depth > 0) {
        launch above_forgetful(done, n, depth - 1, seen);
    } else {
        launch forgetful(done, n);
        sync;
        *seen = *done;
    }
}

// Forget makes n launches of four slow tasks that count in done, and never syncs.
export void forget(uniform int &done, uniform int n) { LAUNCH_WITHOUT_SYNC(&done, n) }

// ForgetInTask is like Forget but from a nested task. It returns the count that
// the task's launcher saw after its own sync.
export uniform int forget_in_task(uniform int &done, uniform int n, uniform int depth) {
    uniform int seen;
    launch above_forgetful(&done, n, depth, &seen);
    sync;
    return seen;
}

static task void add_lanes(uniform int64 *uniform sum, double a, double b, double c, double d) {
    atomic_add_global(sum, (uniform int64)(extract(a, 0) + extract(b, 1) + extract(c, 2) + extract(d, 3)));
}

// SumLaunches makes n launches with large parameters. Each task of launch i adds 4i to the result.
export uniform int64 sum_launches(uniform int n, uniform int tasks) {
    uniform int64 sum = 0;
    for (uniform int i = 0; i < n; i++)
        launch[tasks] add_lanes(&sum, i, i, i, i);
    sync;
    return sum;
}

static task void fib_task(uniform int n, uniform int *uniform result) {
    uniform int a = n, b = 0;
    if (n >= 2) {
        launch fib_task(n - 1, &a);
        launch fib_task(n - 2, &b);
        sync;
    }
    *result = a + b;
}

// Fib returns the nth Fibonacci number.
export uniform int fib(uniform int n) {
    uniform int result;
    launch fib_task(n, &result);
    sync;
    return result;
}

struct Trail {
    int started, finished, continued;
};

static task void bystander(uniform Trail *uniform trail) {
    bump(&trail->started);
    dawdle(20000);
    bump(&trail->finished);
}

static task void overflow_below(uniform Trail *uniform trail, uniform int depth) {
    launch[2] bystander(trail);
    if (depth == 1)
        launch[65536, 65536] bystander(trail);
    else
        launch overflow_below(trail, depth - 1);
    sync;
    bump(&trail->continued);
}

// Overflow launches too many tasks from inside depth others, at least one.
export void overflow(uniform Trail &trail, uniform int n, uniform int depth) {
    launch[n] overflow_below(&trail, depth);
    sync;
    bump(&trail.continued);
}

static task void call_go() { weftTestCallback(); }

// CallBack launches n tasks that each call Callback.
export void call_back(uniform int n) { launch[n] call_go(); }

// CallBackAgain is CallBack under another name.
export void call_back_again(uniform int n) { launch[n] call_go(); }

static task void call_go_seated(uniform int seats[], uniform int *uniform faults) {
    if (atomic_swap_global(&seats[threadIndex], (uniform int)1) != 0)
        bump(faults);
    weftTestCallback();
    atomic_swap_global(&seats[threadIndex], (uniform int)0);
}

// CallBackSeated is CallBack with tasks that keep the seat of their threadIndex
// meanwhile. It counts those that found it taken.
//ispcgen:len seats threadCount
export uniform int call_back_seated(uniform int seats[], uniform int n) {
    uniform int faults = 0;
    launch[n] call_go_seated(seats, &faults);
    sync;
    return faults;
}

static task void scribble(uniform int locals[], uniform int *uniform started, uniform Trail *uniform trail) {
    bump(&trail->started);
    bump(started);
    for (uniform int i = 0; i < 4096 * 20; i++)
        bump(&locals[i % 4096]);
    bump(&trail->finished);
}

// CallBackBesideTasks calls Callback while a task is writing to its locals.
export void call_back_beside_tasks(uniform Trail &trail) {
    uniform int locals[4096], started = 0;
    launch scribble(locals, &started, &trail);
    await(&started, 1);
    weftTestCallback();
    bump(&trail.continued);
    sync;
}

// Mix returns what Go makes of its arguments.
export uniform double mix(uniform int8 a, uniform float b, uniform int64 c, uniform bool d) { return weftTestMix(a, b, &c, d); }

static task void note_arrival(uniform int firsts[], uniform int *uniform arrived) {
    if (atomic_add_global(arrived, (uniform int)1) < threadCount)
        firsts[threadIndex] = taskIndex;
    await(arrived, threadCount);
}

// FirstTasks launches n tasks, and notes the one that each thread begins with.
//ispcgen:len firsts threadCount
export void first_tasks(uniform int firsts[], uniform int n) {
    uniform int arrived = 0;
    launch[n] note_arrival(firsts, &arrived);
    sync;
}

static task void insist(uniform int answer) { assert(answer == 42); }

// ExpectAnswer asserts, in a task, that answer is 42.
export void expect_answer(uniform int answer) { launch insist(answer); }

static task void descend_task(uniform int launches) {
    for (uniform int i = 0; i < launches; i++)
        launch descend_task(launches);
}

// Descend launches a task that makes the given number of launches of itself.
export void descend(uniform int launches) { launch descend_task(launches); }

static noinline void launch_and_forget(uniform int *uniform done, uniform int n) {
    for (uniform int i = 0;; i++) {
        if (i == n)
            return;
        launch[0] finish_late(done);
    }
}

static task void clobber(uniform int *uniform done) {
    for (uniform int i = 0; i < 8; i++)
        launch[0] finish_late(NULL);
    bump(done);
}

// ForgetInCallee launches first tasks, calls a function that leaves n launches
// unsynced, and launches four more tasks. All count in done.
export void forget_in_callee(uniform int &done, uniform int first, uniform int n) {
    launch[first] clobber(&done);
    launch_and_forget(&done, n);
    launch[4] clobber(&done);
    sync;
}

// HogThenOverflow is Hog, followed by a launch of too many tasks.
export void hog_then_overflow(uniform int &gate, uniform int n) {
    launch[n] poll(&gate);
    launch[65536, 65536] poll(&gate);
}
