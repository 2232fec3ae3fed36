struct Quality {
    int passes;
    struct { bool on; int8 strength; } dither;
};

export uniform int effort(uniform Quality * uniform q) { return q->dither.on ? q->passes * q->dither.strength : q->passes; }

export void best_quality(uniform Quality * uniform q) {
    if (q->passes < 4) {
        q->passes = 4;
        q->dither.on = q->dither.strength > 0;
    }
}

struct Curve {
    float gain;
    uniform float (* uniform shape)(uniform float);
    bool clamps;
};

static uniform float squared(uniform float x) { return x * x; }

export uniform Curve * uniform new_curve(uniform float gain) {
    uniform Curve * uniform c = uniform new uniform Curve;
    c->gain = gain;
    c->shape = squared;
    return c;
}

export uniform float evaluate(const uniform Curve &c, uniform float x) { return c.gain * c.shape(x); }

export void delete_curve(uniform Curve * uniform c) { delete c; }

export uniform float total(uniform float values[], uniform float weights[], uniform int n, uniform bool * uniform weighted) {
    float sum = 0;
    foreach (i = 0 ... n)
        sum += weights == NULL ? values[i] : values[i] * weights[i];
    if (weighted != NULL)
        *weighted = weights != NULL;
    return reduce_add(sum);
}

task void match(uniform int same[], uniform int a[], uniform int b[]) { same[taskIndex] = a[taskIndex] == b[taskIndex] ? 1 : 0; }

export void compare(uniform int same[], uniform int a[], uniform int b[], uniform int n) { launch[n] match(same, a, b); }

struct Plane {
    uniform uint8 * uniform samples;
    int w, h;
};

task void invert_row(uniform Plane * uniform dst, uniform Plane * uniform src) {
    foreach (x = 0 ... src->w)
        dst->samples[taskIndex * src->w + x] = 255 - src->samples[taskIndex * src->w + x];
}

export void invert(uniform Plane dst[], uniform Plane src[]) { launch[src->h] invert_row(dst, src); }

export void first_samples(uniform uint8 firsts[], uniform Plane planes[], uniform int n) {
    for (uniform int i = 0; i < n; i++) {
        firsts[i] = planes[i].samples[0];
        planes[i].h = 1;
    }
}

struct Frame {
    float<4> tint;
    Plane luma;
    uniform bool * uniform bright;
    uniform int * uniform count;
    bool marked[2];
};

export uniform int mark(uniform Frame * uniform f) {
    if (f == NULL)
        return -1;
    if (f->bright == NULL)
        return 0;
    foreach (i = 0 ... f->luma.w * f->luma.h)
        f->bright[i] = f->luma.samples[i] > 127;
    f->tint += f->tint;
    f->marked[1] = f->luma.w > 0;
    return ++*f->count;
}

struct Writer {
    uniform int16 * uniform next;
    int room;
};

export void put(uniform Writer &w, uniform int16 value, uniform int n) {
    for (; n > 0 && w.room > 0; n--, w.room--)
        *w.next++ = value;
}

export void seek(uniform Writer &w, uniform int by) { w.next = by == 0 ? NULL : w.next + by; }

struct History {
    uniform float * uniform now;
    uniform float * uniform before;
};

export void advance(uniform History &h, uniform int n) {
    uniform float * uniform next = h.before;
    foreach (i = 0 ... n)
        next[i] += h.now[i];
    h.before = h.now;
    h.now = next;
}

export void attach(uniform Plane &at, uniform uint8 append[], uniform int make) {
    at.samples = append;
    at.w = make;
    at.h = 1;
}

export void crop_top(uniform Plane &part, const uniform Plane &whole) {
    part = whole;
    part.samples += whole.w;
    part.h--;
}

export void reverse_planes(uniform Plane planes[], uniform int len) {
    for (uniform int i = 0; i < len / 2; i++) {
        uniform Plane p = planes[i];
        planes[i] = planes[len - 1 - i];
        planes[len - 1 - i] = p;
    }
}

export void resize_plane(uniform Plane &p, uniform int w, uniform int h) {
    if (p.samples != NULL)
        delete[] p.samples;
    p.samples = NULL;
    if (w > 0)
        p.samples = uniform new uniform uint8[w * h];
    p.w = w;
    p.h = h;
    foreach (i = 0 ... w * h)
        p.samples[i] = i;
}

export void clear_lanes(varying float * uniform gang) { *gang = 0; }
