// A stack of memory that grows without moving. A copy of an arena is a mark:
// assigning it back releases all that was allocated since.
#ifndef WEFT_ARENA_H
#define WEFT_ARENA_H

#include <stddef.h>
#include <stdint.h>

// A chunk's memory follows this header.
typedef struct weft_chunk {
    struct weft_chunk *next; // from malloc, and kept for reuse after a release
    char *end;
} weft_chunk;

typedef struct {
    weft_chunk *chunk;
    char *top;
} weft_arena;

void weft_arena_grow(weft_arena *a, size_t room);
void weft_arena_free(weft_arena *a);

// The first chunk is the caller's, and is not freed.
static inline weft_arena weft_arena_on(weft_chunk *first, size_t size) {
    *first = (weft_chunk){NULL, (char *)first + size};
    return (weft_arena){first, (char *)(first + 1)};
}

static inline void *weft_arena_alloc(weft_arena *a, size_t size, size_t align) {
    if (size + align > (size_t)(a->chunk->end - a->top)) weft_arena_grow(a, size + align);
    char *p = a->top + (-(uintptr_t)a->top & (align - 1));
    a->top = p + size;
    return p;
}

// Like malloc, but it ends the process rather than fail, as Go's allocator does.
void *weft_malloc(size_t size);

#endif
