struct Handle;
struct Row { uniform float * uniform cells; int n; uniform Handle * uniform owner; };
struct Table { Row rows[2]; };
struct View { uniform Row * uniform row; };

//ispcgen:len r.cells r.n
export void sized(uniform Row &r) {}

export void unsized(uniform Row &r) {}                // error: unsized: r.cells is a slice in Go, as it has a length elsewhere; write //ispcgen:len r.cells LENGTH
export void table(uniform Table &t) {}                // error: table: parameter t: Row has a slice in Go, so it must be a parameter or a field of one, and not in [2]Row
export void view(uniform View &v) {}                  // error: view: parameter v: Row has a slice in Go
export uniform Row * uniform first() { return NULL; } // error: first: result: Row has a slice in Go
//ispcgen:len r.cells r.n
export uniform int second(uniform Row r[]) { return r[1].n; } // error: second: parameter r: it is indexed

//ispcgen:len r.cell r.n // error: misspelt: r is not a struct with a field cell
export void misspelt(uniform Row &r) {}
//ispcgen:len r.n 1 // error: integer: r.n is not a pointer
export void integer(uniform Row &r) {}
//ispcgen:len r.owner 1 // error: handles: r.owner: Handle is not defined
export void handles(uniform Row &r) {}
//ispcgen:len r.cells r.cells // error: ispcgen:len: r.cells is not an integer
export void itself(uniform Row &r) {}
//ispcgen:optional n.p // error: scalar: n is not a struct with a field p
export void scalar(uniform int n) {}
