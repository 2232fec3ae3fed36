#include "arena.h"

#include <stdio.h>
#include <stdlib.h>

enum { MAX_GROWTH = 1 << 20 };

void *weft_malloc(size_t size) {
    void *p = malloc(size);
    if (!p) {
        fputs("ispcbridge: out of memory\n", stderr);
        abort();
    }
    return p;
}

static size_t capacity(weft_chunk *c) { return c->end - (char *)(c + 1); }

// Moves on to a chunk with the given room.
void weft_arena_grow(weft_arena *a, size_t room) {
    weft_chunk *next = a->chunk->next;
    if (!next || capacity(next) < room) {
        size_t size = capacity(a->chunk) < MAX_GROWTH ? 4 * capacity(a->chunk) : MAX_GROWTH;
        size = sizeof(weft_chunk) + (size < room ? room : size);
        weft_chunk *fresh = weft_malloc(size);
        *fresh = (weft_chunk){next, (char *)fresh + size};
        a->chunk->next = next = fresh;
    }
    *a = (weft_arena){next, (char *)(next + 1)};
}

// Frees the chunks after the current one.
void weft_arena_free(weft_arena *a) {
    for (weft_chunk *c; (c = a->chunk->next);) {
        a->chunk->next = c->next;
        free(c);
    }
}
