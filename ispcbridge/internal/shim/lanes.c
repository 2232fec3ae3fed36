// The hook that instrumented code calls.

#include "frame.h"

weft_site *weft_sites[WEFT_SITE_BUCKETS];

// Two threads may add the same site at once, which is harmless: the report
// merges sites by content anyway, since equal strings can differ in address.
static weft_site *find_site(const char *file, const char *note, int32_t line, int32_t width, int32_t index) {
    uint64_t hash = ((uintptr_t)note + (uint64_t)line * 4099 + ((uint64_t)index << 32)) * 0x9e3779b97f4a7c15;
    weft_site **bucket = &weft_sites[(hash >> 40) % WEFT_SITE_BUCKETS];
    weft_site *head = load(bucket);
    for (weft_site *s = head; s; s = s->next)
        if (s->note == note && s->file == file && s->line == line && s->width == width && s->index == index) return s;

    weft_site *s = weft_malloc(sizeof *s);
    *s = (weft_site){head, file, note, line, width, index};
    while (!cas(bucket, s->next, s)) s->next = peek(bucket);
    return s;
}

void ISPCInstrument(const char *file, const char *note, int32_t line, uint64_t mask) {
    // The hook is not told the gang's width, but it first fires at the entry of
    // the exported function, where every lane is on.
    weft_frame *f = weft_self.frame;
    int32_t active = __builtin_popcountll(mask);
    if (f && f->call.lanes < active) f->call.lanes = active;

    weft_site *s = find_site(file, note, line, f ? f->call.lanes : active, f ? thread_index(f) : 0);
    add(&s->calls, 1);
    add(active ? &s->active : &s->all_off, active ? active : 1);
}
