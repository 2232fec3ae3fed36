//go:build cgo

// Package plain uses the task ABI from C, with no generated wrapper, in ways
// that ISPC's manual allows and the compiler does not happen to.
package plain

/*
#include <stdint.h>

void *ISPCAlloc(void **handle, int64_t size, int32_t align);
void ISPCLaunch(void **handle, void *task, void *params, int32_t count0, int32_t count1, int32_t count2);
void ISPCSync(void *handle);

static void bump(void *params, int thread, int threads, int index, int count, int x, int y, int z, int a, int b, int c) {
    __atomic_fetch_add((int *)params, 1, __ATOMIC_RELAXED);
}

static int launch_twice(int a, int b) {
    void *handle = 0;
    int tasks = 0;
    ISPCLaunch(&handle, bump, &tasks, a, b, 1);
    ISPCLaunch(&handle, bump, &tasks, a, b, 1);
    ISPCSync(handle);
    return tasks;
}

static uintptr_t allocate(int64_t size, int32_t align) {
    void *handle = 0;
    ISPCAlloc(&handle, 1, 1);
    uintptr_t block = (uintptr_t)ISPCAlloc(&handle, size, align);
    ISPCSync(handle);
    return block;
}
*/
import "C"

import _ "example.com/weft.git/ispcbridge" // the runtime

// LaunchTwice makes two launches of a by b tasks with no Alloc, and counts the tasks.
func LaunchTwice(a, b int) int { return int(C.launch_twice(C.int(a), C.int(b))) }

// Allocate returns the address of a group's second block.
func Allocate(size, align int) uintptr { return uintptr(C.allocate(C.int64_t(size), C.int32_t(align))) }
