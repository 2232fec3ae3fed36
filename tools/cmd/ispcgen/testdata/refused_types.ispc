struct P { float x, y; };
struct Lanes { varying float f; };
struct Mask { varying bool b; };
enum E { A };
struct Choices { varying E e; };
struct Refers { uniform int &r; };
struct Flags { uniform bool * uniform flags; };
struct Outer { uniform Lanes * uniform inner; };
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
export void bools(uniform bool b[]) {}             // error: bools: parameter b: it leads to bools whose number is unknown
export void flags(const uniform Flags &f) {}       // error: flags: parameter f: it leads to bools whose number is unknown
export const uniform bool * uniform flag() { return NULL; } // error: flag: result: it leads to bools whose number is unknown

struct Listed { varying int n; };
export { Listed };                                 // error: Listed.n is varying
