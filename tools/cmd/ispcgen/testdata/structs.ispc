// flags: -target sse2-i32x4,avx2-i32x8
typedef struct { int depth; } Limit;
struct Plan {
    int8 kind;
    struct { int16 tries; struct { double weight; } cost; } search;
    struct { float x, y; } corners[2], centre;
    struct { float depth; } fog;
    Limit limit;
    struct { int n; } * uniform extra;
};
export void run(const uniform Plan &p) {}
// go: type Plan struct { Kind int8 Search PlanSearch Corners [2]PlanCorners Centre PlanCorners Fog PlanFog Limit Limit Extra *PlanExtra }
// go: type PlanSearch struct { Tries int16 Cost PlanSearchCost }
// go: type PlanFog struct { Depth float32 }
// go: type PlanExtra struct{ _

typedef struct { struct { int sides[2]; } outline; } Tile;
export void lay(uniform Tile &t) {}
// go: type Tile struct { Outline TileOutline }

struct Filter { float (* uniform apply)(float); };
struct Gang { float lanes[programCount]; };
struct Chain { uniform Filter first; };
struct Scene { uniform Gang * uniform gang; int n; };
export uniform Filter * uniform new_filter() { return NULL; }
export void use(const uniform Filter &f, uniform Chain * uniform c, uniform Scene &s) {}
// go: type Filter struct{ _
// go: type Chain struct{ _
// go: type Gang struct{ _
// go: type Scene struct { Gang *Gang N int32 }

struct Tuning {
    int n;
#ifdef ISPC_TARGET_AVX2
    struct { int unroll; } wide;
#endif
};
export void tune(uniform Tuning * uniform t) {}
// go: type Tuning struct{ _

struct Listed { varying int n; };
export { Listed };
// go: type Listed struct{ _

struct Profile { bool fast; };
struct Job { uniform Profile * uniform profile; };
export uniform bool is_fast(uniform Profile p[]) { return p->fast; } // go: func IsFast(p *Profile) bool
export void make_fast(uniform Profile * uniform p) { p->fast = true; } // go: func MakeFast(p *Profile)
//ispcgen:readonly j
export void start(uniform Job &j) {}                                 // go: func Start(j *Job)
//ispcgen:readonly j.profile
export void resume(uniform Job &j) {}                                // go: func Resume(j *Job)

#define HEADER 8
struct Packet { void * uniform bytes; int size; };
//ispcgen:len p->bytes HEADER + p->size
export void send(uniform Packet * uniform p) {}
// go: type Packet struct { Bytes []byte Size int32 }
