#include "shared.isph"

enum Mode { MODE_OFF, MODE_BACK = -1, MODE_FAST = 7 };

typedef struct {
    int8 tag;
    double weight;
} Sample;

struct Body {
    bool alive;
    Point corners[2];
    Sample sample;
    Mode mode;
    int16 grid[2][3];
    bool seen[3];
    float<4> velocity;
    int8 type;
};

struct Image {
    uniform float * uniform pixels;
    uniform float<4> * uniform tint;
    int n;
};

struct Node {
    uniform Node * uniform next;
    int value;
};

struct Counter;

export uniform double sum_scalars(uniform int8 a, uniform unsigned int8 b, uniform int16 c, uniform unsigned int16 d,
                                  uniform int e, uniform unsigned int f, uniform int64 g, uniform unsigned int64 h,
                                  uniform float i, uniform double j, uniform bool k, uniform Mode m) {
    return j + a + b + c + d + e + f + g + h + i + (k ? 1 : 0) + (uniform int)m;
}

export uniform int8 narrow(uniform int x) { return x; }

export uniform Mode reverse(uniform Mode m) { return m == MODE_FAST ? MODE_BACK : MODE_OFF; }

export void divide(uniform int a, uniform int b, uniform int &quotient, uniform bool &exact) {
    quotient = a / b;
    exact = a % b == 0;
}

//ispcgen:len bodies n
export void fill_bodies(uniform Body bodies[], uniform int n) {
    for (uniform int i = 0; i < n; i++) {
        uniform Body * uniform b = &bodies[i];
        b->alive = i >= 0;
        b->corners[1].y = extract(twice(i), 0);
        b->sample.tag = -i;
        b->sample.weight = 0.5;
        b->mode = MODE_BACK;
        b->grid[1][2] = 12;
        b->seen[2] = n > i;
        b->velocity.w = 4;
        b->type = 9;
    }
}

export uniform int scale_calls() { return calls; }

export void swap_xy(uniform Point &p) {
    uniform float x = p.x;
    p.x = p.y;
    p.y = x;
}

//ispcgen:len vectors n
export void double_vectors(uniform float<3> vectors[], uniform int n) {
    for (uniform int i = 0; i < n; i++)
        vectors[i] += vectors[i];
}

export void brighten(const uniform Image &image) {
    foreach (i = 0 ... image.n)
        image.pixels[i] += image.tint == NULL ? 1 : (*image.tint).x;
}

export uniform int second(const uniform Node &head) { return ((uniform Node * uniform)head.next)->value; }

//ispcgen:len rows n
export uniform float trace(const uniform float * uniform rows[], uniform int n) {
    uniform float sum = 0;
    for (uniform int i = 0; i < n; i++)
        sum += rows[i][i];
    return sum;
}

export uniform Counter * uniform new_counter() {
    uniform int * uniform count = uniform new uniform int(0);
    return (uniform Counter * uniform)count;
}

export uniform int tick(uniform Counter * uniform c) { return ++*((uniform int * uniform)c); }

export void free_counter(uniform Counter * uniform c) { delete ((uniform int * uniform)c); }

//ispcgen:skip
export uniform Point origin() {
    uniform Point p = {0, 0};
    return p;
}

extern "C" void negate(uniform float values[], uniform int n);

// NegateFirst calls an export of another file by its C name.
export void negate_first(uniform float values[2]) { negate(values, 1); }
