// What differs between operating systems.

#define _GNU_SOURCE
#include "frame.h"

#include <stdio.h>

#ifdef _WIN32
#include <windows.h>

int64_t weft_now(void) {
    LARGE_INTEGER ticks, rate;
    QueryPerformanceCounter(&ticks);
    QueryPerformanceFrequency(&rate);
    return ticks.QuadPart * (1e9 / rate.QuadPart);
}

void weft_flush_each_line(void) { setvbuf(stdout, NULL, _IONBF, 0); } // there is no line buffering
bool weft_may_be_profiled(void) { return true; }
#else
#include <pthread.h>
#include <sys/time.h>
#include <time.h>

int64_t weft_now(void) {
    struct timespec t;
    clock_gettime(CLOCK_MONOTONIC, &t);
    return t.tv_sec * INT64_C(1000000000) + t.tv_nsec;
}

void weft_flush_each_line(void) { setvbuf(stdout, NULL, _IOLBF, BUFSIZ); }

// Go has no call that tells, but it runs this timer for as long as it profiles.
bool weft_may_be_profiled(void) {
    struct itimerval timer;
    return getitimer(ITIMER_PROF, &timer) != 0 || timer.it_interval.tv_sec || timer.it_interval.tv_usec;
}
#endif

#if defined(__linux__) && !defined(__GLIBC__) && !defined(__ANDROID__)
// Go's threads get the C library's default stack, which with musl is 128 KiB: too
// little for a kernel's locals. This raises it to glibc's usual size before Go
// starts any. Pages that are never touched cost nothing.
__attribute__((constructor)) static void enlarge_thread_stacks(void) {
    pthread_attr_t attributes;
    if (pthread_attr_init(&attributes) == 0) {
        pthread_attr_setstacksize(&attributes, 8 << 20);
        pthread_setattr_default_np(&attributes);
        pthread_attr_destroy(&attributes);
    }
}
#endif

// The last eighth of the stack is left for the innermost task, and for failing.
// Where its bounds are unknown, nothing is refused.
uintptr_t weft_find_stack_floor(void) {
    void *low = NULL;
    size_t size = 0;
#ifdef __linux__
    pthread_attr_t attributes;
    if (pthread_getattr_np(pthread_self(), &attributes) == 0) {
        pthread_attr_getstack(&attributes, &low, &size);
        pthread_attr_destroy(&attributes);
    }
#endif
    return (uintptr_t)low + size / 8;
}
