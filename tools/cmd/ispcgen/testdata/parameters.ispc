typedef uniform float Quad[4];
typedef unsigned int8 Byte;
static const uniform int ROWS = 2;
enum { COLUMNS = 3 };

export void no_parameters() {}                                   // go: func NoParameters() {
export void typedefs(uniform Byte b, Quad &q) {}                 // go: func Typedefs(b uint8, q *[4]float32) {
export void sizes(uniform size_t a, uniform ptrdiff_t b) {}      // go: func Sizes(a uint64, b int64) {
export void unnamed(uniform int, uniform float) {}               // go: func Unnamed(arg0 int32, arg1 float32) {
export void defaults(uniform int row_count = 3) {}               // go: func Defaults(rowCount int32) {
export const uniform int constant(const uniform int x) { return x; } // go: func Constant(x int32) int32 {
export void fixed(uniform float m[ROWS * COLUMNS]) {}            // go: func Fixed(m *[6]float32) {
export void grid(uniform float m[2][3]) {}                       // go: func Grid(m *[2][3]float32) {
export void rows(uniform float (* uniform m)[3]) {}              // go: func Rows(m *[3]float32) {
export uniform int &same(uniform int &x) { return x; }           // go: func Same(x *int32) *int32 {
export void nested(uniform float * uniform * uniform p) {}       // go: func Nested(p **float32) {
export void * uniform untyped(void * uniform d[2]) { return d[0]; } // go: func Untyped(d *[2]unsafe.Pointer) unsafe.Pointer {
export void cases(uniform int N, uniform int n, uniform int func, uniform int float32) {} // go: func Cases(n, n_, func_, float32_ int32) {

//ispcgen:len m n
export void row_slice(uniform float m[][4], uniform int n) {}    // go: func RowSlice(m [][4]float32, n int32) {

// ispcgen:name lowerCase
export void renamed() {}                                         // go: func lowerCase() {

// Later is described at its prototype.
export void later(uniform int a[], uniform int);

//ispcgen:len cells n
export void later(uniform int cells[], uniform int n) {}         // go: // Later is described at its prototype. func Later(cells []int32, n int32) {

#if 0
//ispcgen:len a missing
export void branch(uniform int a[8]) {}
#else
/**
 * Branch is the one
 * in force.
 */
export
void branch(uniform int a[4])                                    // go: // Branch is the one // in force. func Branch(a *[4]int32) {
{
    a[0] = 1;
}
#endif

#define NAME(x) my_##x
//ispcgen:len a n
export void NAME(id)(uniform int a[], uniform int n) {           // go: func MyID(a []int32, n int32) {
    a[0] = 1;
}

#define EXPORT export
//ispcgen:len a n
EXPORT void hidden(uniform int a[], uniform int n) {             // go: func Hidden(a []int32, n int32) {
    a[0] = 1;
}

//ispcgen:skip
export void defined_elsewhere();

#ifndef SINGLE
//ispcgen:len a n
export void either(uniform double a[], uniform int n)            // go: func Either(a []float64, n int32) {
#else
//ispcgen:len a n
export void either(uniform float a[], uniform int n)
#endif
{ a[0] = 1; }

//ispcgen:len a n
//ispcgen:len b 2*n
export void split(uniform int a[], uniform int b[], uniform int n);
//ispcgen:len b 2*n
export void split(uniform int a[], uniform int b[], uniform int n) {} // go: func Split(a, b []int32, n int32) {

//! Gathers is meant to.
//ispcgen:len a n
#pragma ignore warning(perf)
export void gathers(uniform int a[], uniform int n) {}           // go: // Gathers is meant to. func Gathers(a []int32, n int32) {

////ispcgen:len a n
//export void former(uniform int a[], uniform int n) {}
export void current(uniform int a[2], uniform int n) {}          // go: func Current(a *[2]int32, n int32) {
