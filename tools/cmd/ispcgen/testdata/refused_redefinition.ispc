#define SIDE 4
#define AREA (SIDE * SIDE)
export void f(uniform int a[AREA]) {} // error: the value of AREA here cannot be known, because of an #undef SIDE
#undef SIDE
#define SIDE 1
