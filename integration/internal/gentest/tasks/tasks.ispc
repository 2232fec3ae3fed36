uniform int calls = 0;

float twice(float x) { return x + x; }

task void scale_one(uniform float values[], uniform float k) { values[taskIndex] *= extract(twice(k), 0); }

// Scale multiplies the first n values by twice k.
//ispcgen:len values n
export void scale(uniform float values[], uniform int n, uniform float k) { launch[n] scale_one(values, k); }

task void tally(uniform int counts[]) { counts[threadIndex]++; }

//ispcgen:len counts threadCount
export uniform bool count_tasks(uniform int counts[], uniform int n) {
    launch[n] tally(counts);
    return n > 0;
}

//ispcgen:len values n
export void scale_if_long(uniform float values[], uniform int n) {
    if (n > 1)
        launch[n] scale_one(values, 1);
}

task void idle() {}

export void launch_one() { launch idle(); }

// Another package has an instance of the same name, with another value.
#if ISPC_MINOR_VERSION >= 19
template <typename T>
#else
#define T int
#endif
noinline uniform T instance(uniform T x) { return x + 2; }

export uniform int call_instance(uniform int x) { return instance(x); }

extern "C" uniform float gentestWeigh(uniform int index, uniform float k);

task void weigh_one(uniform float values[], uniform float k) { values[taskIndex] = gentestWeigh(taskIndex, k); }

// Weigh sets the first n values to what Weight returns for their indices.
//ispcgen:len values n
export void weigh(uniform float values[], uniform int n, uniform float k) { launch[n] weigh_one(values, k); }
