// Each ISPC task is a task of a tbb::task_group.
#include <tbb/task_arena.h>
#include <tbb/task_group.h>

#include "runtime.h"

struct TaskGroup {
    tbb::task_group tasks;

    void launch(const Launch &l) {
        static const int threads = tbb::this_task_arena::max_concurrency();
        for (int i = 0; i < l.count(); i++)
            tasks.run([l, i] { l.run(i, tbb::this_task_arena::current_thread_index(), threads); });
    }
    void sync() { tasks.wait(); }
};

ISPC_RUNTIME(TaskGroup)
