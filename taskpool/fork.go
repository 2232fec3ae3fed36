package taskpool

// Fork returns f(a) and f(b), which may run in parallel. It allocates nothing,
// and on a busy [Worker] costs little more than the two calls, so a recursion
// needs no cut-off.
func Fork[A, R any](on Runner, f func(*Worker, A) R, a, b A) (R, R) {
	return inlined(func() (R, R) {
		if w, _ := on.(*Worker); w.hasPlenty() {
			w.spend(1)
			return f(w, a), f(w, b)
		}
		return publishFork(on, f, a, b)
	})
}

// inlined gets Fork under the compiler's budget, so that it calls f directly. The
// body of a literal does not count against the function that holds it, and a literal
// that is called once is inlined in turn. TestForkIsInlined checks the result.
func inlined[R any](f func() (R, R)) (R, R) { return f() }

func publishFork[A, R any](on Runner, f func(*Worker, A) R, a, b A) (R, R) {
	done := fork[A, R]{f: f, args: [2]A{a, b}}
	call(on, 0, 2, single, &done)
	return done.results[0], done.results[1]
}

type fork[A, R any] struct {
	f       func(*Worker, A) R
	args    [2]A
	results [2]R
}

func (b *fork[A, R]) run(w *Worker, i, _ int) int {
	w.plenty = plentyFor(w.pool.hunger.Load())
	b.results[i] = b.f(w, b.args[i])
	return i + 1
}

// Run calls f as a task, which gives a recursion its first [Worker].
func Run(on Runner, f func(*Worker)) {
	call(on, 0, 1, single, &fork[func(*Worker), struct{}]{f: invoke, args: [2]func(*Worker){f}})
}

// Join calls a and b, which may run in parallel, and returns when both have.
// Closures that capture variables are allocated; [Fork] avoids that.
func Join(on Runner, a, b func(*Worker)) { Fork(on, invoke, a, b) }

func invoke(w *Worker, f func(*Worker)) struct{} {
	f(w)
	return struct{}{}
}
