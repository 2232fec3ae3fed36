struct Blur { int radius; };

export void blur(uniform Blur &b) {} // error: function blur would be Blur in Go, like type Blur; rename one, or write //ispcgen:name
export void target() {}              // error: function target would be Target in Go
export void sum_all() {}
export void sumAll() {}              // error: function sumAll would be SumAll in Go, like function sum_all
export void promised();              // error: promised is declared but never defined
