// flags: -target sse2-i32x4,avx2-i32x8

//ispcgen:len b n // error: ispcgen:len: unknown has no parameter b
export void unknown(uniform float a[], uniform int n) {}
//ispcgen:len n 1 // error: ispcgen:len: n is not an array
export void scalar(uniform int n) {}
//ispcgen:len a // error: ispcgen:len: write the parameters and then their length
export void missing(uniform float a[]) {}
//ispcgen:len a n+ // error: ispcgen:len: unexpected end
export void broken(uniform float a[], uniform int n) {}
//ispcgen:len a 1
//ispcgen:len a 2 // error: ispcgen:len: a already has a length, from k.ispc:11
export void twice(uniform float a[]) {}
//ispcgen:name a-b // error: ispcgen:name: "a-b" is not a Go identifier
export void named() {}
//ispcgen:optional x // error: ispcgen:optional: x is a reference, which is never NULL
export void never_nil(uniform int &x) {}
//ispcgen:readonly x // error: ispcgen:readonly: x is not an array or a pointer
export void by_value(uniform int x) {}
//ispcgen:optional a b // error: ispcgen:optional: write the parameters with commas between
export void no_comma(uniform int a[], uniform int b[]) {}

#if TARGET_WIDTH == 8
export void only_wide() {}               // error: only_wide differs between targets
export void sized(uniform int a[8]) {}   // error: sized differs between targets
#else
export void sized(uniform int a[4]) {}
#endif

#ifndef SMALL
export void two_sizes(uniform int a[64]) // error: two_sizes has another signature at k.ispc:33
#else
export void two_sizes(uniform int a[4])
#endif
{ a[63] = 1; }

#ifndef SMALL
//ispcgen:len a 2*n
export void two_lengths(uniform int a[], uniform int n) { // error: two_lengths has another signature at k.ispc:42
#else
//ispcgen:len a n
export void two_lengths(uniform int a[], uniform int n) {
#endif
    a[2 * n - 1] = 1;
}

//ispcgen:len a 2*n // error: ispcgen:len: a already has a length, from k.ispc:49
export void declared(uniform int a[], uniform int n);
//ispcgen:len a n
export void declared(uniform int a[], uniform int n) {}
