// A peer's side of the benchmark protocol, for C and C++.
//
//     bench_init(argc, argv);
//     for (long n; (n = bench_next());) {
//         prepare();
//         bench_start();
//         for (long i = 0; i < n; i++) operation();
//         bench_stop();
//         bench_reply(checksum());
//     }
#ifndef BENCH_H
#define BENCH_H

#include <inttypes.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { BENCH_MAX_PAUSES = 1 << 16 };

static struct {
    char **argv;
    int64_t wall, cpu;
    bool timing;
    int pause_count;
    int64_t pauses[BENCH_MAX_PAUSES];
} bench;

static inline void bench_fail(const char *what, const char *detail) {
    fprintf(stderr, "%s: %s\n", what, detail);
    exit(1);
}

static inline void bench_init(int argc, char **argv) {
    if (argc < 2) bench_fail("usage", "peer CASE [NAME=VALUE...]");
    bench.argv = argv;
}

static inline bool bench_is(const char *case_name) { return strcmp(bench.argv[1], case_name) == 0; }

static inline long bench_param(const char *name) {
    size_t n = strlen(name);
    for (char **arg = bench.argv + 2; *arg; arg++)
        if (strncmp(*arg, name, n) == 0 && (*arg)[n] == '=') return atol(*arg + n + 1);
    bench_fail("the case has no parameter", name);
    return 0;
}

static inline int64_t bench_clock(clockid_t clock) {
    struct timespec t;
    clock_gettime(clock, &t);
    return (int64_t)t.tv_sec * 1000000000 + t.tv_nsec;
}

// Returns the number of operations in the next sample, or zero after the last.
static inline long bench_next(void) {
    long n;
    return scanf("%ld", &n) == 1 ? n : 0;
}

static inline void bench_start(void) {
    bench.pause_count = 0;
    bench.timing = true;
    bench.cpu = bench_clock(CLOCK_PROCESS_CPUTIME_ID);
    bench.wall = bench_clock(CLOCK_MONOTONIC);
}

static inline void bench_stop(void) {
    bench.wall = bench_clock(CLOCK_MONOTONIC) - bench.wall;
    bench.cpu = bench_clock(CLOCK_PROCESS_CPUTIME_ID) - bench.cpu;
    bench.timing = false;
}

// Records a pause, if a sample is being timed. Calls must not overlap.
static inline void bench_pause(int64_t nanoseconds) {
    if (!bench.timing) return;
    if (bench.pause_count == BENCH_MAX_PAUSES) bench_fail("bench_pause", "too many pauses in one sample");
    bench.pauses[bench.pause_count++] = nanoseconds;
}

static inline void bench_reply(uint64_t check) {
    printf("{\"wall\":%" PRId64 ",\"cpu\":%" PRId64 ",\"check\":%" PRIu64 ",\"pauses\":[", bench.wall, bench.cpu, check);
    for (int i = 0; i < bench.pause_count; i++) printf("%s%" PRId64, i ? "," : "", bench.pauses[i]);
    puts("]}");
    fflush(stdout);
}

#endif
