// Each launch is an OpenMP loop, with the schedule that SCHEDULE names.
#include <omp.h>

#include "runtime.h"

struct OpenMP {
    void launch(const Launch &l) {
#pragma omp parallel firstprivate(l)
        {
            int thread = omp_get_thread_num(), threads = omp_get_num_threads();
#pragma omp for schedule(SCHEDULE) nowait
            for (int i = 0; i < l.count(); i++) l.run(i, thread, threads);
        }
    }
    void sync() {}
};

ISPC_RUNTIME(OpenMP)
