// Lookup adds up four neighbours in a table for each index, which is at most size-4.
//ispcgen:len sums,indices n
//ispcgen:len table size
export void lookup(uniform float sums[], const uniform int indices[], uniform int n, const uniform float table[], uniform int size) {
    foreach (i = 0 ... n) {
        int at = indices[i];
        sums[i] = table[at] + table[at + 1] + table[at + 2] + table[at + 3];
    }
}

// Negate reads and writes in order, and so needs no gather.
//ispcgen:len values n
export void negate(uniform float values[], uniform int n) {
    foreach (i = 0 ... n)
        values[i] = -values[i];
}
