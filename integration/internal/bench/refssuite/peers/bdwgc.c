// The refs suite on the Boehm-Demers-Weiser collector. The Go files define the cases.
#include "bdwgc.h"

#include <pthread.h>

typedef struct {
    long id, unused;
} Item;

static long sum;

static void finalize(void *item, void *data) {
    (void)data;
    sum += ((Item *)item)->id;
}

// Runs on a thread of its own, whose end leaves no stale pointer for the
// collector to find in a stack or a register.
static void *register_items(void *count) {
    long n = *(long *)count;
    Item **items = GC_MALLOC(n * sizeof *items);
    for (long i = 0; i < n; i++) {
        items[i] = GC_MALLOC_ATOMIC(sizeof(Item));
        items[i]->id = i;
        GC_REGISTER_FINALIZER_NO_ORDER(items[i], finalize, NULL, NULL, NULL);
    }
    GC_FREE(items);
    return NULL;
}

int main(int argc, char **argv) {
    bdwgc_init(argc, argv);
    if (!bench_is("finalize")) bench_fail("unknown case", argv[1]);
    GC_set_finalize_on_demand(1);
    long objects = bench_param("objects");
    for (long n; (n = bench_next());) {
        GC_gcollect();
        bench_start();
        while (n--) {
            pthread_t thread;
            if (pthread_create(&thread, NULL, register_items, &objects)) bench_fail("finalize", "cannot start a thread");
            pthread_join(thread, NULL);
            sum = 0;
            GC_gcollect();
            GC_invoke_finalizers();
        }
        bench_stop();
        bench_reply(sum);
    }
}
