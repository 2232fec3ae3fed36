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
