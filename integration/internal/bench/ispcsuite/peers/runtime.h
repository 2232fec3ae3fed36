// What the peers' ISPC runtimes have in common: groups and their memory.
#include <cstddef>
#include <cstdint>
#include <memory_resource>

// The tasks of one launch.
struct Launch {
    void (*task)(void *, int, int, int, int, int, int, int, int, int, int);
    void *params;
    int count0, count1, count2;

    int count() const { return count0 * count1 * count2; }

    void run(int index, int thread, int threads) const {
        int x = index, y = 0, z = 0;
        if (index >= count0) x = index % count0, y = index / count0 % count1, z = index / count0 / count1;
        task(params, thread, threads, index, count(), x, y, z, count0, count1, count2);
    }
};

// ISPC_RUNTIME defines the three symbols on a Scheduler, which has launch and
// sync. Each thread recycles its groups, so nothing calls malloc once warm.
template <class Scheduler> struct Group {
    Scheduler scheduler;
    alignas(64) std::byte buffer[512];
    std::pmr::monotonic_buffer_resource memory{buffer, sizeof buffer};
    Group *next;

    static inline thread_local Group *spare;

    static Group *open(void **handle) {
        if (!*handle) {
            *handle = spare ? spare : new Group;
            if (spare) spare = spare->next;
        }
        return static_cast<Group *>(*handle);
    }

    void close() {
        scheduler.sync();
        memory.release();
        next = spare;
        spare = this;
    }
};

#define ISPC_RUNTIME(Scheduler)                                                                       \
    extern "C" void *ISPCAlloc(void **handle, int64_t size, int32_t align) {                          \
        return Group<Scheduler>::open(handle)->memory.allocate(size, align);                          \
    }                                                                                                 \
    extern "C" void ISPCLaunch(void **handle, decltype(Launch::task) task, void *params, int count0,  \
                               int count1, int count2) {                                              \
        Group<Scheduler>::open(handle)->scheduler.launch({task, params, count0, count1, count2});     \
    }                                                                                                 \
    extern "C" void ISPCSync(void *handle) { static_cast<Group<Scheduler> *>(handle)->close(); }
