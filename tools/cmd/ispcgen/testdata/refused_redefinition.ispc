#define SIDE 4
#define AREA (SIDE * SIDE)
export void f(uniform int a[AREA]) {} // error: the value of AREA here cannot be known, because of an #undef SIDE
#undef SIDE
#define SIDE 1

static const uniform int TAPS = 16;
export void g(uniform int a[TAPS]) {} // error: the value of TAPS here cannot be known, because of a later #define TAPS
#define TAPS 4
