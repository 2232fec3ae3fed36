// A stack of memory that grows without moving. A copy of an arena is a mark:
// assigning it back releases all that was allocated since.
#ifndef WEFT_ARENA_H
#define WEFT_ARENA_H

#include <stddef.h>
#include <stdint.h>

// Every allocation is aligned to the widest register, and so to a cache line.
// The compiler can ask for less than that, and then rely on it.
enum { WEFT_ALIGN = 64 };

// A chunk's memory ends where this record starts.
typedef struct weft_chunk {
    struct weft_chunk *next; // from malloc, and kept for reuse after a release
    char *start;
} weft_chunk;

typedef struct {
    char *top;
    weft_chunk *chunk;
} weft_arena;

static inline size_t weft_round_up(size_t n, size_t align) { return (n + align - 1) & -align; }

// The first chunk is the caller's, and is not freed.
static inline weft_arena weft_arena_on(char *start, weft_chunk *end) {
    *end = (weft_chunk){NULL, start};
    return (weft_arena){(char *)weft_round_up((uintptr_t)start, WEFT_ALIGN), end};
}

// Moves on to a chunk with the given room.
void weft_arena_grow(weft_arena *a, size_t room);

static inline void *weft_arena_alloc(weft_arena *a, size_t size, size_t align) {
    size = weft_round_up(size, WEFT_ALIGN);
    const size_t slack = align > WEFT_ALIGN ? align : 0;
    if (__builtin_expect(size + slack > (size_t)((char *)a->chunk - a->top), 0)) weft_arena_grow(a, size + slack);
    char *block = slack ? (char *)weft_round_up((uintptr_t)a->top, align) : a->top;
    a->top = block + size;
    return block;
}

// Frees the chunks after the current one.
void weft_arena_free(weft_arena *a);

// Like malloc, but it ends the process rather than fail, as Go's allocator does.
void *weft_malloc(size_t size);

#endif
