struct P { float x, y; };
struct Lanes { varying float f; };
struct Mask { varying bool b; };
enum E { A };
struct Choices { varying E e; };
struct Refers { uniform int &r; };
struct Flags { uniform bool * uniform flags; };
struct Outer { uniform Lanes inner; };
typedef void (*Callback)(uniform int);

export uniform P by_value() { uniform P p = {1, 2}; return p; } // error: by_value: result: ISPC and C pass a struct by value in different ways; use a reference parameter
export void half(uniform float16 h) {}             // error: half: parameter h: ISPC and C pass a float16 in different registers
export void gang(varying float * uniform p) {}     // error: gang: parameter p: it is varying
export void gangs(varying P * uniform p) {}        // error: gangs: parameter p: v4_varying_P has an soa or varying layout
export void lanes(uniform Lanes &l) {}             // error: lanes: parameter l: Lanes.f is varying
export void mask(uniform Mask &m) {}               // error: mask: parameter m: Mask.b is varying
export void choices(uniform Choices &c) {}         // error: choices: parameter c: Choices.e is varying
export void outer(uniform Outer &o) {}             // error: outer: parameter o: Outer.inner: Lanes.f is varying
export void slices(soa<8> P &p) {}                 // error: slices: parameter p: P_SOA8 has an soa or varying layout
export void refers(uniform Refers &r) {}           // error: refers: parameter r: Refers.r is a reference
export void call(uniform Callback f) {}            // error: call: parameter f: it is a function pointer
export void call_all(uniform Callback fs[]) {}     // error: call_all: parameter fs: it is a function pointer
export uniform Callback pick() { return NULL; }    // error: pick: result: it is a function pointer
export void bools(uniform bool b[]) { *b = true; } // error: bools: parameter b: it leads to bools whose number is unknown
export void flags(const uniform Flags &f) {}       // error: flags: parameter f: it leads to bools whose number is unknown
export const uniform bool * uniform flag() { return NULL; } // error: flag: result: it leads to bools whose number is unknown

struct Cell { bool alive; };
export void cells(uniform Cell c[]) { c->alive = true; }              // error: cells: parameter c: it leads to bools
export void indexed(uniform Cell * uniform c) { c[1].alive = true; }  // error: indexed: parameter c: it leads to bools

struct Shape { uniform Callback draw; };
//ispcgen:len s 2
export void shapes(uniform Shape s[]) {} // error: shapes: parameter s: there can be no array of it: Shape is opaque, because Shape.draw is a function pointer
