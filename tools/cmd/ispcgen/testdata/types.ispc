// Pair has no tag.
typedef struct { int8 a; int64 b; } Pair;
typedef struct tagged_pair { int a, b; } Other;
typedef enum { LOW = -1, HIGH_VALUE = 1 } Level;
enum Flags { flagTop = 0x7fffffff };
struct Empty {};
struct Handle;
struct Holder { const int k; Level level; uniform Handle * uniform handle; float16 half; int range; };

struct Listed { int n; };
enum Status { OK };
export { Listed, Status };
// go: type Listed struct { N int32 }
// go: Ok Status = 0

export void pairs(uniform Pair &p, uniform Other &o) {}
// go: // Pair has no tag. type Pair struct { A int8 B int64 }
// go: func Pairs(p *Pair, o *TaggedPair) {

export void levels(uniform Level level, uniform Flags flags) {}
// go: func Levels(level int32, flags Flags) {
// go: const ( Low = -1 HighValue = 1 )
// go: type Flags int32
// go: FlagTop Flags = 2147483647

export void hold(uniform Holder &h, uniform Empty &e) {}
// go: type Holder struct { K int32 Level int32 Handle *Handle Half uint16 Range int32 }

export void vectors(uniform float<3> &a, uniform unsigned int<4> &b) {}
// go: type Float3 struct { V [3]float32 _ [4]byte }
// go: func Vectors(a *Float3, b *Uint32x4) {

typedef uniform struct { int count; } Bound;
export void bind(Bound &b) {}
// go: func Bind(b *Bound) {

enum Base { A, C, G, T };
export void names(uniform Base panic) {}
// go: C_ Base = 1
// go: func Names(panic_ Base) {
