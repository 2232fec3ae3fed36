// The counts behind ISPCInstrument.
#ifndef WEFT_LANES_H
#define WEFT_LANES_H

#include <stdint.h>

enum { WEFT_SITE_BUCKETS = 4096 };

// One place in the source, as seen under one thread index, so that threads
// seldom share a counter. Sites are never removed.
typedef struct weft_site {
    struct weft_site *next;
    const char *file, *note;
    int32_t line, width, index;
    uint64_t calls, active, all_off; // atomic
    char padding[64];
} weft_site;

extern weft_site *weft_sites[WEFT_SITE_BUCKETS]; // atomic

#endif
