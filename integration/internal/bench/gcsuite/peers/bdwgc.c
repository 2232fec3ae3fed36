// The gc suite on the Boehm-Demers-Weiser collector. The Go files define the cases.
#include "bdwgc.h"

#include <pthread.h>

// binary-trees and two-mutators

typedef struct Tree {
    struct Tree *left, *right;
} Tree;

static Tree *new_tree(int depth) {
    if (depth == 0) return GC_NEW(Tree);
    Tree *left = new_tree(depth - 1), *right = new_tree(depth - 1), *t = GC_NEW(Tree);
    *t = (Tree){left, right};
    return t;
}

static long count(const Tree *t) { return t->left ? 1 + count(t->left) + count(t->right) : 1; }

static long binary_trees(void) {
    int stretch = bench_param("depth");
    long sum = count(new_tree(stretch));
    Tree *long_lived = new_tree(stretch - 1);
    for (int depth = 4; depth < stretch; depth += 4)
        for (long i = 0; i < 1L << (stretch + 3 - depth); i++) sum += count(new_tree(depth));
    return sum + count(long_lived);
}

static void *mutator(void *sum) {
    *(long *)sum = binary_trees();
    return NULL;
}

static long two_mutators(void) {
    pthread_t thread;
    long other;
    if (pthread_create(&thread, NULL, mutator, &other)) bench_fail("two-mutators", "cannot start a thread");
    long sum = binary_trees();
    pthread_join(thread, NULL);
    return sum + other;
}

// gcbench

static Tree *new_padded(void) { return GC_MALLOC(sizeof(Tree) + sizeof(int64_t)); }

static Tree *populate(Tree *t, int depth) {
    if (depth > 0) {
        t->left = new_padded();
        t->right = new_padded();
        populate(t->left, depth - 1);
        populate(t->right, depth - 1);
    }
    return t;
}

static Tree *top_down(int depth) { return populate(new_padded(), depth); }

static Tree *bottom_up(int depth) {
    if (depth == 0) return new_padded();
    Tree *left = bottom_up(depth - 1), *right = bottom_up(depth - 1), *t = new_padded();
    *t = (Tree){left, right};
    return t;
}

static long tree_size(int depth) { return (2L << depth) - 1; }

static long gcbench(void) {
    int stretch = bench_param("depth"), length = bench_param("array");
    long sum = count(bottom_up(stretch));
    Tree *long_lived = top_down(stretch - 2);
    double *array = GC_MALLOC_ATOMIC(length * sizeof *array);
    for (int i = 0; i < length / 2; i++) array[i] = i;
    for (int depth = 4; depth <= stretch - 2; depth += 2) {
        long trees = 2 * tree_size(stretch) / tree_size(depth);
        for (long i = 1; i < trees; i++) top_down(depth);
        sum += count(top_down(depth));
        for (long i = 1; i < trees; i++) bottom_up(depth);
        sum += count(bottom_up(depth));
    }
    sum += count(long_lived) + (long)array[1000];
    GC_reachable_here(array);
    return sum;
}

// splay

enum { LEAF_NUMBERS = 10, LEAF_TEXT = 32 };

// A branch holds two payloads, and a leaf its numbers and its text.
typedef struct {
    void *first, *second;
} Payload;

typedef struct Splay {
    struct Splay *left, *right;
    Payload *payload;
    long key;
} Splay;

static Payload *new_payload(int depth, long step) {
    Payload fields;
    if (depth > 0) {
        fields.first = new_payload(depth - 1, step);
        fields.second = new_payload(depth - 1, step);
    } else {
        long *numbers = fields.first = GC_MALLOC_ATOMIC(LEAF_NUMBERS * sizeof(long));
        for (int i = 0; i < LEAF_NUMBERS; i++) numbers[i] = step + i;
        char *text = fields.second = memset(GC_MALLOC_ATOMIC(LEAF_TEXT), 0, LEAF_TEXT);
        text[LEAF_TEXT - 1] = step & 127;
    }
    Payload *p = GC_NEW(Payload);
    *p = fields;
    return p;
}

static long payload_sum(const Payload *p, int depth) {
    if (depth > 0) return payload_sum(p->first, depth - 1) + payload_sum(p->second, depth - 1);
    return ((long *)p->first)[LEAF_NUMBERS - 1] + ((char *)p->second)[LEAF_TEXT - 1];
}

static Splay *splay(Splay *t, long key) {
    Splay sides = {0}, *smaller = &sides, *larger = &sides;
    for (;;) {
        if (key < t->key && t->left) {
            Splay *child = t->left;
            if (key < child->key) {
                t->left = child->right, child->right = t, t = child;
                if (!t->left) break;
            }
            larger->left = t, larger = t, t = t->left;
        } else if (key > t->key && t->right) {
            Splay *child = t->right;
            if (key > child->key) {
                t->right = child->left, child->left = t, t = child;
                if (!t->right) break;
            }
            smaller->right = t, smaller = t, t = t->right;
        } else {
            break;
        }
    }
    smaller->right = t->left, larger->left = t->right;
    t->left = sides.right, t->right = sides.left;
    return t;
}

static Splay *insert(Splay *t, long key, Payload *payload) {
    t = splay(t, key);
    Splay *n = GC_NEW(Splay);
    if (key > t->key)
        *n = (Splay){t, t->right, payload, key}, t->right = NULL;
    else
        *n = (Splay){t->left, t, payload, key}, t->left = NULL;
    return n;
}

static Splay *remove_predecessor(Splay *t) {
    if (!t->left) return t->right;
    t->left = splay(t->left, t->key)->left;
    return t;
}

static long splay_sum(const Splay *t, int depth) {
    return t ? splay_sum(t->left, depth) + payload_sum(t->payload, depth) + splay_sum(t->right, depth) : 0;
}

static long splay_steps(void) {
    long nodes = bench_param("nodes"), depth = bench_param("depth"), steps = bench_param("steps");
    uint64_t random = 0;
    Splay *root = GC_NEW(Splay);
    root->payload = new_payload(depth, 0);
    for (long i = 1; i < nodes + steps; i++) {
        root = insert(root, random_below(&random, 1 << 30) << 32 | i, new_payload(depth, i));
        if (i >= nodes) root = remove_predecessor(root);
    }
    return splay_sum(root, depth);
}

// lru

enum { MAX_TEXT = 4096 };

typedef struct Entry {
    struct Entry *chain, *older, *newer;
    char *text;
    long length, key;
} Entry;

static void unlink_entry(Entry *e) { e->older->newer = e->newer, e->newer->older = e->older; }

static void push_newest(Entry *ring, Entry *e) {
    e->older = ring->older, e->newer = ring;
    e->older->newer = ring->older = e;
}

static long text_length(uint64_t *random) {
    long a = random_below(random, 8), b = random_below(random, 8), least = 16 << (a < b ? a : b);
    return least + random_below(random, least);
}

static long lru(void) {
    long entries = bench_param("entries"), keys = bench_param("keys"), requests = bench_param("requests");
    long mask = bench_param("buckets") - 1, sum = 0, size = 0;
    char source[MAX_TEXT];
    for (int i = 0; i < MAX_TEXT; i++) source[i] = i & 127;
    uint64_t random = 0;
    // Reused, because after one run the heap has no free stretch as long as this.
    static Entry **buckets;
    if (!buckets) buckets = GC_MALLOC((mask + 1) * sizeof *buckets);
    memset(buckets, 0, (mask + 1) * sizeof *buckets);
    Entry *ring = GC_NEW(Entry);
    ring->older = ring->newer = ring;
    for (long i = 0; i < requests; i++) {
        long key = random_below(&random, keys);
        Entry *e = buckets[key & mask];
        while (e && e->key != key) e = e->chain;
        if (e) {
            unlink_entry(e);
            push_newest(ring, e);
            sum += e->length + e->text[e->length - 1];
            continue;
        }
        if (size == entries) {
            Entry *oldest = ring->newer, **link = &buckets[oldest->key & mask];
            unlink_entry(oldest);
            while (*link != oldest) link = &(*link)->chain;
            *link = oldest->chain;
            oldest->chain = oldest->older = oldest->newer = NULL;
        } else {
            size++;
        }
        long length = text_length(&random);
        char *text = memcpy(GC_MALLOC_ATOMIC(length), source, length);
        e = GC_NEW(Entry);
        *e = (Entry){.chain = buckets[key & mask], .text = text, .length = length, .key = key};
        push_newest(ring, buckets[key & mask] = e);
    }
    return sum;
}

// full-trace

typedef struct Vertex {
    struct Vertex *left, *right;
    long id;
} Vertex;

static Vertex *graph;

static void build_graph(long n) {
    uint64_t random = 0;
    Vertex **all = GC_MALLOC(n * sizeof *all);
    for (long i = 0; i < n; i++) {
        all[i] = GC_NEW(Vertex);
        all[i]->id = i;
    }
    for (long i = 0; i < n; i++) {
        long j = random_below(&random, i + 1);
        Vertex *v = all[i];
        all[i] = all[j], all[j] = v;
    }
    for (long i = 0; i < n; i++) {
        all[i]->left = all[2 * i + 1 < n ? 2 * i + 1 : random_below(&random, n)];
        all[i]->right = all[2 * i + 2 < n ? 2 * i + 2 : random_below(&random, n)];
    }
    graph = all[0];
    GC_FREE(all); // or a stale pointer might keep it in the trace
    GC_gcollect(); // the mark stack takes two collections to grow to this graph
}

static long full_trace(void) {
    GC_gcollect();
    return 0;
}

static long walk(long steps) {
    uint64_t random = 0;
    long sum = 0;
    for (Vertex *v = graph; steps > 0; steps--) {
        v = random_below(&random, 2) == 0 ? v->left : v->right;
        sum += v->id;
    }
    return sum;
}

int main(int argc, char **argv) {
    bdwgc_init(argc, argv);
    long (*operation)(void) = bench_is("binary-trees")   ? binary_trees
                              : bench_is("two-mutators") ? two_mutators
                              : bench_is("gcbench")      ? gcbench
                              : bench_is("splay")        ? splay_steps
                              : bench_is("lru")          ? lru
                              : bench_is("full-trace")   ? full_trace
                                                         : NULL;
    if (!operation) bench_fail("unknown case", argv[1]);
    if (operation == full_trace) build_graph(bench_param("objects"));
    for (long n, sum = 0; (n = bench_next());) {
        bench_start();
        while (n--) sum = operation();
        bench_stop();
        bench_reply(graph ? walk(bench_param("walk")) : sum);
    }
}
