//ispcgen:len a m // error: m is neither a parameter nor a constant
export void f(uniform int a[], uniform int n) {}
