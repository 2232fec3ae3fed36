// The fork cases on TBB.

#include <tbb/parallel_invoke.h>

#include "bench.h"

static uint64_t fib(uint64_t n) {
    if (n < 2) return n;
    uint64_t a, b;
    tbb::parallel_invoke([&] { a = fib(n - 1); }, [&] { b = fib(n - 2); });
    return a + b;
}

struct Node {
    Node *left, *right;
    uint64_t value;
};

static Node *grow(uint64_t first, uint64_t n, uint64_t &state) {
    if (n == 0) return nullptr;
    state = state * 6364136223846793005u + 1442695040888963407u;
    uint64_t on_left = (state >> 33) % n;
    Node *node = new Node{nullptr, nullptr, first};
    node->left = grow(first + 1, on_left, state);
    node->right = grow(first + 1 + on_left, n - 1 - on_left, state);
    return node;
}

static uint64_t tree_sum(const Node *node) {
    if (!node) return 0;
    uint64_t left, right;
    tbb::parallel_invoke([&] { left = tree_sum(node->left); }, [&] { right = tree_sum(node->right); });
    return node->value + left + right;
}

int main(int argc, char **argv) {
    bench_init(argc, argv);
    uint64_t size = bench_param("n"), state = 1;
    const Node *tree = bench_is("tree-sum") ? grow(1, size, state) : nullptr;
    for (long n; (n = bench_next());) {
        uint64_t result = 0;
        bench_start();
        for (long i = 0; i < n; i++) result = tree ? tree_sum(tree) : fib(size);
        bench_stop();
        bench_reply(result);
    }
}
