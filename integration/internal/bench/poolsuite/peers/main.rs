//! The cases that rayon takes part in.

mod bench;

use rayon::prelude::*;
use std::hint::black_box;

fn advance(state: &mut u64) -> u64 {
    *state = state.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
    *state
}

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
    let on_left = (advance(state) >> 33) % n;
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

fn hot_spot(n: usize) {
    let (hot, steps, mut state) = (bench::param("hot") as usize, bench::param("steps"), 1);
    let scramble = |seed: u64| (0..steps).fold(seed, |s, _| (s ^ s >> 32).wrapping_mul(6364136223846793005));
    bench::serve_workload(
        vec![0; n],
        |out| out.fill(0),
        |out| {
            let first = (advance(&mut state) >> 33) as usize % (n - hot);
            out.par_iter_mut().enumerate().for_each(|(i, v)| {
                *v = if (first..first + hot).contains(&i) { scramble(i as u64) | 2 } else { 1 }
            })
        },
        |out| out.iter().map(|&v| v.min(2)).sum(),
    )
}

fn random_values(n: usize) -> Vec<i64> {
    let mut state = 1;
    (0..n).map(|_| advance(&mut state)).map(|s| (s ^ s >> 32) as i64).collect()
}

fn sort(values: Vec<i64>) {
    let sum = |s: &[i64]| s.iter().fold(0i64, |sum, &v| sum.wrapping_add(v));
    bench::serve_workload(
        values.clone(),
        |s| s.copy_from_slice(&values),
        |s| s.par_sort_unstable(),
        |s| s.windows(2).filter(|pair| pair[0] > pair[1]).count() as u64 + (sum(s) != sum(&values)) as u64,
    )
}

/// Times `f`, whose result must be `want`.
fn compute<R: Default + PartialEq>(want: R, f: impl Fn() -> R) {
    bench::serve_workload(R::default(), |got| *got = R::default(), |got| *got = f(), |got| (*got != want) as u64)
}

fn count(values: &[i64]) -> Vec<u32> {
    let mut bins = vec![0; 1 << 16];
    values.iter().for_each(|&v| bins[v as u16 as usize] += 1);
    bins
}

/// One chunk for each thread, since `fold` would make a histogram for each of its many splits.
fn histogram(values: &[i64]) -> Vec<u32> {
    let add = |mut into: Vec<u32>, from: Vec<u32>| {
        into.iter_mut().zip(from).for_each(|(a, b)| *a += b);
        into
    };
    values.par_chunks(values.len() / rayon::current_num_threads() + 1).map(count).reduce_with(add).unwrap()
}

fn main() {
    let n = bench::param("n") as u64;
    match bench::case().as_str() {
        "fib" => bench::serve(|| fib(black_box(n))),
        "tree-sum" => {
            let tree = grow(1, n, &mut 1);
            bench::serve(|| tree_sum(black_box(&tree)))
        }
        "hot-spot" => hot_spot(n as usize),
        "sort" => sort(random_values(n as usize)),
        "filter" => {
            let (values, even) = (random_values(n as usize), |v: &i64| v % 2 == 0);
            compute::<Vec<i64>>(values.iter().copied().filter(even).collect(), || {
                values.par_iter().copied().filter(even).collect()
            })
        }
        "histogram" => {
            let values = random_values(n as usize);
            compute(count(&values), || histogram(&values))
        }
        "find-first" => {
            let (mut values, first) = (random_values(n as usize), n as usize * 2 / 5);
            (values[first], values[2 * first]) = (0, 0);
            compute(Some(first), || values.par_iter().position_first(|&v| v == 0))
        }
        other => panic!("no case is named {other}"),
    }
}
