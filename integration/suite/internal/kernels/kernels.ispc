task void stir_piece(uniform uint32 values[], uniform int begin, uniform int end, uniform int tally[]) {
    uniform int lo = begin + (end - begin) * taskIndex / taskCount;
    uniform int hi = begin + (end - begin) * (taskIndex + 1) / taskCount;
    uniform int before = tally[threadIndex];
    foreach (i = lo ... hi) {
        values[i] = values[i] * 31 + i;
    }
    tally[threadIndex] = before + hi - lo;
}

task void stir_part(uniform uint32 values[], uniform int n, uniform int tally[]) {
    launch[3] stir_piece(values, n * taskIndex / taskCount, n * (taskIndex + 1) / taskCount, tally);
}

// Stir multiplies each value by 31 and adds its index, in nested launches. Each
// thread counts its values in tally, so two that shared an index would lose some.
//ispcgen:len values n
//ispcgen:len tally threadCount
export void stir(uniform uint32 values[], uniform int n, uniform int tally[]) { launch[8] stir_part(values, n, tally); }
