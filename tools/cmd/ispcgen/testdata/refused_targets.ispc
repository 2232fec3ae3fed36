// flags: -target sse4-i8x16,avx2-i32x8
struct Gang { float a[programCount]; };

export void vector(uniform float<3> &v) {}          // error: vector: parameter v: the layout of float<3> differs between targets
export void gang(uniform Gang &g) {}                // error: gang: parameter g: struct Gang differs between targets
export void array(uniform float a[programCount]) {} // error: array: parameter a: its size programCount differs between targets

#define HALF 0.5
uniform int variable = 1;

//ispcgen:len a n*programCount // error: ispcgen:len: programCount differs between targets
export void width(uniform float a[], uniform int n) {}
//ispcgen:len a n*HALF // error: ispcgen:len: HALF is not an integer
export void fraction(uniform float a[], uniform int n) {}
//ispcgen:len a variable // error: ispcgen:len: variable is not a constant
export void global(uniform float a[]) {}
//ispcgen:len a x // error: ispcgen:len: x is not an integer
export void real(uniform float a[], uniform float x) {}

struct Size { int w; float scale; uniform Size * uniform next; };
//ispcgen:len a s.h // error: ispcgen:len: s is not a struct with a field h
export void no_field(uniform float a[], uniform Size &s) {}
//ispcgen:len a s.scale // error: ispcgen:len: s.scale is not an integer
export void real_field(uniform float a[], uniform Size &s) {}
//ispcgen:len a s.next->w // error: ispcgen:len: s.next is not a struct with a field w
export void far_field(uniform float a[], uniform Size &s) {}
//ispcgen:len a t.w // error: ispcgen:len: t is not a parameter
export void no_struct(uniform float a[], uniform Size &s) {}
//ispcgen:len a counts // error: ispcgen:len: counts is an array or a pointer, not an integer
export void counted(uniform float a[], uniform int counts[]) {}
