// The cases of workloads.go, on whichever runtime is linked in.
#include <algorithm>

#include "bench.h"

// The kernels' symbols begin with PREFIX, which ispcgen chose.
extern "C" {
void touch(uint32_t *lines, int32_t n) asm(PREFIX "touch");
int32_t fib(int32_t n) asm(PREFIX "fib");
void saxpy(float *y, const float *x, int32_t n, float a, int32_t tasks) asm(PREFIX "saxpy");
void churn(uint32_t *out, int32_t n, int32_t steps) asm(PREFIX "churn");
void mandelbrot(int32_t *counts, int32_t width, int32_t height, int32_t limit, int32_t tasks) asm(PREFIX "mandelbrot");
void phases(uint32_t *out, int32_t n, int32_t steps, int32_t rounds) asm(PREFIX "phases");
}

template <class T> T *allocate(int n) { return new (std::align_val_t(4096)) T[n]; }

// Times run, which writes to the n values at out. They start each sample at
// zero, and their sum is the checksum: for each run, if they accumulate.
template <class T, class Run> void serve(T *out, int n, bool accumulates, Run run) {
    for (long runs; (runs = bench_next());) {
        std::fill_n(out, n, 0);
        bench_start();
        for (long i = 0; i < runs; i++) run();
        bench_stop();
        uint64_t sum = 0;
        for (int i = 0; i < n; i++) sum += uint64_t(out[i]);
        bench_reply(!accumulates ? sum : sum % runs ? 0 : sum / runs);
    }
}

int main(int argc, char **argv) {
    bench_init(argc, argv);
    if (bench_is("nested")) {
        int n = bench_param("n"), result;
        serve(&result, 1, false, [&] { result = fib(n); });
    } else if (bench_is("saxpy")) {
        int n = bench_param("n"), tasks = bench_param("tasks");
        float *x = allocate<float>(n), *y = allocate<float>(n);
        for (int i = 0; i < n; i++) x[i] = i % 4;
        serve(y, n, true, [&] { saxpy(y, x, n, 2, tasks); });
    } else if (bench_is("alternating")) {
        int tasks = bench_param("tasks"), steps = bench_param("steps");
        uint32_t *out = allocate<uint32_t>(2 * tasks);
        serve(out, 2 * tasks, false, [&] {
            churn(out, tasks, 1);
            churn(out + tasks, tasks, steps);
        });
    } else if (bench_is("phases")) {
        int tasks = bench_param("tasks"), steps = bench_param("steps"), rounds = bench_param("rounds");
        uint32_t *out = allocate<uint32_t>(tasks * rounds);
        serve(out, tasks * rounds, false, [&] { phases(out, tasks, steps, rounds); });
    } else if (bench_is("mandelbrot") || bench_is("coarse")) {
        int tasks = bench_param("tasks");
        int width = bench_param("width"), height = bench_param("height"), limit = bench_param("limit");
        int32_t *counts = allocate<int32_t>(width * height);
        serve(counts, width * height, false, [&] { mandelbrot(counts, width, height, limit, tasks); });
    } else {
        int tasks = bench_param("tasks");
        uint32_t *lines = allocate<uint32_t>(16 * tasks);
        serve(lines, 16 * tasks, true, [&] { touch(lines, tasks); });
    }
}
