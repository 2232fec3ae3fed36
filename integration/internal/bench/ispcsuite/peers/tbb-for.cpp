// Each launch is a tbb::parallel_for.
#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>

#include "runtime.h"

struct ParallelFor {
    void launch(const Launch &l) {
        static const int threads = tbb::this_task_arena::max_concurrency();
        tbb::parallel_for(tbb::blocked_range<int>(0, l.count()), [&](const tbb::blocked_range<int> &range) {
            int thread = tbb::this_task_arena::current_thread_index();
            for (int i = range.begin(); i < range.end(); i++) l.run(i, thread, threads);
        });
    }
    void sync() {}
};

ISPC_RUNTIME(ParallelFor)
