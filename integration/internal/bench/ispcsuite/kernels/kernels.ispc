static const uniform int line_words = 16;

static task void touch_line(uniform uint32 lines[]) { lines[taskIndex * line_words]++; }

// Touch adds one to the first word of each of n cache lines, with a task for each.
//ispcgen:len lines 16*n
export void touch(uniform uint32 lines[], uniform int n) { launch[n] touch_line(lines); }

static task void fib_task(uniform int n, uniform int *uniform result) {
    if (n < 2) {
        *result = n;
        return;
    }
    uniform int a, b;
    launch fib_task(n - 1, &a);
    launch fib_task(n - 2, &b);
    sync;
    *result = a + b;
}

// Fib returns the nth Fibonacci number, with two launches and a sync for each step.
export uniform int fib(uniform int n) {
    uniform int result;
    launch fib_task(n, &result);
    sync;
    return result;
}

static task void saxpy_part(uniform float y[], const uniform float x[], uniform int n, uniform float a) {
    uniform int begin = (uniform int64)n * taskIndex / taskCount;
    uniform int end = (uniform int64)n * (taskIndex + 1) / taskCount;
    foreach (i = begin ... end)
        y[i] += a * x[i];
}

// Saxpy adds a times x to y, in the given number of tasks.
//ispcgen:len y,x n
export void saxpy(uniform float y[], const uniform float x[], uniform int n, uniform float a, uniform int tasks) {
    launch[tasks] saxpy_part(y, x, n, a);
}

static task void churn_one(uniform uint32 out[], uniform int steps) {
    uniform uint32 x = taskIndex + 1;
    for (uniform int i = 0; i < steps; i++)
        x = (x ^ (x >> 15)) * 747796405;
    out[taskIndex] = x;
}

// Churn runs n tasks, each of which takes time in proportion to steps.
//ispcgen:len out n
export void churn(uniform uint32 out[], uniform int n, uniform int steps) { launch[n] churn_one(out, steps); }

static task void nothing() {}

// Phases runs n tasks like Churn's and then two launches of n empty ones, for some rounds.
//ispcgen:len out n*rounds
export void phases(uniform uint32 out[], uniform int n, uniform int steps, uniform int rounds) {
    for (uniform int i = 0; i < rounds; i++) {
        launch[n] churn_one(out + i * n, steps);
        sync;
        launch[n] nothing();
        sync;
        launch[n] nothing();
        sync;
    }
}

static inline void mandelbrot_row(uniform int counts[], uniform int width, uniform int y, uniform int limit) {
    uniform int *uniform row = counts + (uniform int64)y * width;
    uniform float step = 1.0f / 512;
    uniform float ci = y * step - 1;
    foreach (x = 0 ... width) {
        float cr = x * step - 2;
        float zr = cr, zi = ci;
        int i = 0;
        for (; i < limit; i++) {
            float rr = zr * zr, ii = zi * zi;
            if (rr + ii > 4)
                break;
            // Lanes that have escaped may go on, which saves blending them.
            unmasked {
                zi = 2 * zr * zi + ci;
                zr = rr - ii + cr;
            }
        }
        row[x] = i;
    }
}

static task void mandelbrot_band(uniform int counts[], uniform int width, uniform int height, uniform int limit) {
    uniform int end = (uniform int64)height * (taskIndex + 1) / taskCount;
    for (uniform int y = (uniform int64)height * taskIndex / taskCount; y < end; y++)
        mandelbrot_row(counts, width, y, limit);
}

// Mandelbrot counts the iterations, up to limit, at each point of a grid that
// starts at -2-i and has 512 points to the unit. Each task has a band of rows.
//ispcgen:len counts width*height
export void mandelbrot(uniform int counts[], uniform int width, uniform int height, uniform int limit,
                       uniform int tasks) {
    launch[tasks] mandelbrot_band(counts, width, height, limit);
}
