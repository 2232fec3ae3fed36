#define _GNU_SOURCE
#include "frame.h"

#ifdef __linux__
#include <pthread.h>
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
