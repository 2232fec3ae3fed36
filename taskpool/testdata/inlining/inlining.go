// Package inlining calls the pool as a user does, for TestForkIsInlined.
package inlining

import "example.com/weft.git/taskpool"

// Fib forks.
func Fib(w *taskpool.Worker, n int) int {
	if n < 2 {
		return n
	}
	a, b := taskpool.Fork(w, Fib, n-1, n-2)
	return a + b
}
