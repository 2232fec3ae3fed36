//! The fork cases on rayon.

mod bench;

use std::hint::black_box;

fn fib(n: u64) -> u64 {
    if n < 2 {
        return n;
    }
    let (a, b) = rayon::join(|| fib(n - 1), || fib(n - 2));
    a + b
}

type Tree = Option<Box<Node>>;

struct Node {
    left: Tree,
    right: Tree,
    value: u64,
}

fn grow(first: u64, n: u64, state: &mut u64) -> Tree {
    if n == 0 {
        return None;
    }
    *state = state.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
    let on_left = (*state >> 33) % n;
    // The parent is allocated first, so that a sum reads memory in order.
    let mut node = Box::new(Node { left: None, right: None, value: first });
    node.left = grow(first + 1, on_left, state);
    node.right = grow(first + 1 + on_left, n - 1 - on_left, state);
    Some(node)
}

fn tree_sum(tree: &Tree) -> u64 {
    let Some(node) = tree else { return 0 };
    let (left, right) = rayon::join(|| tree_sum(&node.left), || tree_sum(&node.right));
    node.value + left + right
}

fn main() {
    let n = bench::param("n") as u64;
    match bench::case().as_str() {
        "fib" => bench::serve(|| fib(black_box(n))),
        "tree-sum" => {
            let tree = grow(1, n, &mut 1);
            bench::serve(|| tree_sum(black_box(&tree)))
        }
        other => panic!("no case is named {other}"),
    }
}
