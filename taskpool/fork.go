package taskpool

// Fork returns f(a) and f(b), which may run in parallel. It allocates nothing,
// and on a busy [Worker] costs little more than the two calls, so a recursion
// needs no cut-off.
func Fork[A, R any](on Runner, f func(*Worker, A) R, a, b A) (R, R) {
	if w, _ := on.(*Worker); w.hasPlenty() {
		return f(w, a), f(w, b)
	}
	return publishFork(on, f, a, b)
}

func publishFork[A, R any](on Runner, f func(*Worker, A) R, a, b A) (R, R) {
	done := call(on, 0, 2, fork[A, R]{f: f, args: [2]A{a, b}})
	return done.results[0], done.results[1]
}

type fork[A, R any] struct {
	f       func(*Worker, A) R
	args    [2]A
	results [2]R
}

func (b *fork[A, R]) run(w *Worker, lo, hi int) {
	w.plenty = plentyFor(w.pool.hunger.Load())
	for i := lo; i < hi; i++ {
		b.results[i] = b.f(w, b.args[i])
	}
}

// Run calls f as a task, which gives a recursion its first [Worker].
func Run(on Runner, f func(*Worker)) {
	call(on, 0, 1, fork[func(*Worker), struct{}]{f: invoke, args: [2]func(*Worker){f}})
}

// Join calls a and b, which may run in parallel, and returns when both have.
// Closures that capture variables are allocated; [Fork] avoids that.
func Join(on Runner, a, b func(*Worker)) { Fork(on, invoke, a, b) }

func invoke(w *Worker, f func(*Worker)) struct{} {
	f(w)
	return struct{}{}
}
