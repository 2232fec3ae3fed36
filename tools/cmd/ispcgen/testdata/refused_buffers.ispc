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

static task void row_task(uniform Row rows[]) { rows[taskIndex].n = 0; }
//ispcgen:len r.cells r.n
export void in_tasks(uniform Row * uniform r) { launch[4] row_task(r); } // error: in_tasks: parameter r: it is indexed

//ispcgen:outlen r.owner r.n // error: only_after: r.owner: Handle is not defined
export void only_after(uniform Row &r) {}
//ispcgen:outlen r.cells r.n // error: not_before: r.cells needs a length before the call too
export void not_before(uniform Row &r) { r.n = 0; }
//ispcgen:len r.cells 0 // error: ispcgen:outlen: r.cells must be in a struct that the kernel writes
//ispcgen:outlen r.cells r.n
export void constant(const uniform Row &r) {}
