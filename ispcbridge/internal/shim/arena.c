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

static size_t capacity(weft_chunk *c) { return (char *)c - c->start; }

void weft_arena_grow(weft_arena *a, size_t room) {
    room = weft_round_up(room, WEFT_ALIGN) + WEFT_ALIGN; // malloc aligns to less
    weft_chunk *next = a->chunk->next;
    if (!next || capacity(next) < room) {
        size_t size = capacity(a->chunk) < MAX_GROWTH ? 4 * capacity(a->chunk) : MAX_GROWTH;
        if (size < room) size = room;
        char *start = weft_malloc(size + sizeof *next);
        weft_chunk *fresh = (weft_chunk *)(start + size);
        *fresh = (weft_chunk){next, start};
        a->chunk->next = next = fresh;
    }
    *a = (weft_arena){(char *)weft_round_up((uintptr_t)next->start, WEFT_ALIGN), next};
}

void weft_arena_free(weft_arena *a) {
    for (weft_chunk *c; (c = a->chunk->next);) {
        a->chunk->next = c->next;
        free(c->start);
    }
}
