#include "shared.isph"

uniform int calls = 0;

float twice(float x) { return 2 * x; }

// Scale multiplies the first n values by k.
//ispcgen:len values n
export void scale(uniform float values[], uniform int n, uniform float k) {
    calls++;
    foreach (i = 0 ... n)
        values[i] *= k;
}

//ispcgen:len sum, a, b w*h
export void add_images(uniform int sum[], const uniform int a[], const uniform int b[], uniform int64 w, uniform int64 h) {
    foreach (i = 0 ... w * h)
        sum[i] = a[i] + b[i];
}

//ispcgen:len rgb pixels*CHANNELS
export uniform int sum_rgb(const uniform unsigned int8 rgb[], uniform size_t pixels) {
    uniform int sum = 0;
    for (uniform size_t i = 0; i < pixels * CHANNELS; i++)
        sum += rgb[i];
    return sum;
}

//ispcgen:len sums n+1
//ispcgen:len values n
export void prefix_sums(uniform int sums[], const uniform int values[], uniform int n) {
    sums[0] = 0;
    for (uniform int i = 0; i < n; i++)
        sums[i + 1] = sums[i] + values[i];
}

#define SIDE 4

export void transpose(uniform float out[SIDE][SIDE], const uniform float m[SIDE * SIDE]) {
    foreach (y = 0 ... SIDE, x = 0 ... SIDE)
        out[x][y] = m[y * SIDE + x];
}

export uniform float first(const uniform float * uniform values) { return values[0]; }

// Far gathers and loads, so it needs 64-bit offsets.
//ispcgen:len words last+1
export uniform int far(const uniform int words[], uniform int last) {
    int sum = words[last - programIndex * programIndex];
    foreach (i = last - 40 ... last + 1)
        sum += words[i];
    return reduce_add(sum);
}

//ispcgen:len cells w*h
export uniform int8 corner(const uniform int8 cells[], uniform int w, uniform int h) { return cells[(h - 1) * w + (w - 1)]; }

//ispcgen:len negative, values n
export void signs(uniform bool negative[], const uniform int values[], uniform int n) {
    foreach (i = 0 ... n)
        negative[i] = values[i] < 0;
}

//ispcgen:len flags n
export uniform int count_set(const uniform bool flags[], uniform int n) {
    int count = 0;
    foreach (i = 0 ... n)
        if (flags[i])
            count++;
    return reduce_add(count);
}

//ispcgen:len flags n
export void clear_from(uniform bool flags[], uniform int from, uniform int n) {
    for (uniform int i = from; i < n; i++)
        flags[i] = false;
}

//ispcgen:len memory size
export void fill_bytes(void * uniform memory, uniform int size, uniform int8 value) { memset(memory, value, size); }

//ispcgen:len points n
export uniform Point * uniform last_point(uniform Point points[], uniform int n) { return &points[n - 1]; }

#define LARGEST(T) \
    export uniform T largest_##T(const uniform T values[], uniform int n) { \
        uniform T m = values[0]; \
        for (uniform int i = 1; i < n; i++) \
            m = max(m, values[i]); \
        return m; \
    }

// LargestInt16 is made by a macro.
//ispcgen:len values max(n, 1)
LARGEST(int16)

// The names of these parameters mean something in Go, C or the bindings.
//ispcgen:len range len
export uniform int v(const uniform int range[], uniform int len, uniform int type, uniform int fn, uniform int restrict, uniform int) {
    return range[len - 1] + type + fn + restrict;
}

// Sine needs the C math library.
export uniform double sine(uniform double x) { return sin(x); }

export uniform int gang_width() { return programCount; }

struct Extent { int w, h; };
struct Fill { int value; Extent extent; };

//ispcgen:len cells fill.extent.w * fill.extent.h * planes
export void fill_planes(uniform int cells[], const uniform Fill &fill, const uniform int &planes) {
    foreach (i = 0 ... fill.extent.w * fill.extent.h * planes)
        cells[i] = fill.value;
}

// Another package has an instance of the same name, with another value.
#if ISPC_MINOR_VERSION >= 19
template <typename T>
#else
#define T int
#endif
noinline uniform T instance(uniform T x) { return x + 1; }

export uniform int call_instance(uniform int x) { return instance(x); }

// LargeFrame has more locals than a thread gets from musl, or than Windows allows
// without a stack probe.
export uniform int large_frame(uniform int at) {
    uniform int triples[100000];
    foreach (i = 0 ... 100000)
        triples[i] = 3 * i;
    return triples[at];
}
