static noinline int twice(int x) { return 2 * x; }

static task void double_first(uniform int values[]) {
    uniform int *uniform gang = values + 4 * taskIndex;
    if (programIndex == 0)
        gang[programIndex] = twice(gang[programIndex]);
}

// DoubleFirsts doubles the first of every four values, which uses one lane in four.
//ispcgen:len values 4*tasks
export void double_firsts(uniform int values[], uniform int tasks) { launch[tasks] double_first(values); }
