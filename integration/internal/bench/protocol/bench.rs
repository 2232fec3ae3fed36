//! A peer's side of the benchmark protocol, for Rust.

use std::hint::black_box;
use std::io::BufRead;
use std::os::raw::c_long;
use std::time::Instant;

extern "C" {
    /// The processor time of the whole process, in microseconds.
    fn clock() -> c_long;
}

/// Returns the name of the case to run.
pub fn case() -> String {
    std::env::args().nth(1).expect("usage: peer CASE [NAME=VALUE...]")
}

/// Returns one of the case's parameters.
pub fn param(name: &str) -> i64 {
    std::env::args()
        .find_map(|arg| arg.strip_prefix(name)?.strip_prefix('=')?.parse().ok())
        .unwrap_or_else(|| panic!("the case has no parameter {name}"))
}

/// Times `operation`, which returns the checksum, for as long as the harness asks.
pub fn serve(mut operation: impl FnMut() -> u64) {
    serve_workload(0, |_| {}, |sum| *sum = operation(), |sum| *sum)
}

/// Times `run` on a state. `before` prepares each sample and `check` gives its checksum, both untimed.
pub fn serve_workload<S>(
    mut state: S,
    mut before: impl FnMut(&mut S),
    mut run: impl FnMut(&mut S),
    check: impl Fn(&S) -> u64,
) {
    for line in std::io::stdin().lock().lines() {
        let n: u64 = line.unwrap().parse().unwrap();
        before(&mut state);
        let (cpu, start) = (unsafe { clock() }, Instant::now());
        for _ in 0..n {
            run(black_box(&mut state));
        }
        let (wall, cpu) = (start.elapsed().as_nanos(), (unsafe { clock() } - cpu) * 1000);
        println!("{{\"wall\":{wall},\"cpu\":{cpu},\"check\":{}}}", check(&state));
    }
}
