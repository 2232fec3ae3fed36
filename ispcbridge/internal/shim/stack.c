#define _GNU_SOURCE
#include "frame.h"

#ifdef __linux__
#include <pthread.h>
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
