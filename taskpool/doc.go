// Package taskpool runs parallel loops, forks and groups of tasks on a lock-free
// work-stealing pool.
//
// Each call takes a [Runner] that says where it runs: nil for the default pool,
// a [*Pool] of your own, or, inside a task, the [*Worker] that the task was
// given. The caller works too, and returns when all the tasks are done. Calls
// nest to any depth on a pool of any size.
//
//   - [For], [ForCapped], [Each], [For2D] and [For3D] loop.
//   - [Map], [Filter], [Scan], [Reduce] and [Fold] collect results.
//   - [Find], [IndexFunc] and [ContainsFunc] search, and stop early.
//   - [Sort], [SortFunc] and [SortStableFunc] sort.
//   - [Fork] and [Join] split a recursion in two, and [Run] starts one on a pool.
//   - [ForContext], [MapContext], [MapSeq] and [Group] add errors and cancellation.
//   - [Scratch] holds a value for each worker.
//
// # Neighbours
//
// A thread that has worked for half a millisecond yields between tasks, so other
// goroutines need not wait for Go to preempt it. Calls that run at once share the
// workers equally. A worker takes on the pprof labels of a call's context while it
// helps that call.
//
// # Blocking
//
// A task may block, and holds its worker while it does. It must not wait for a
// sibling that may not have started, nor for what its caller does next: tasks
// may run one after another, in any order.
//
// A goroutine that waits for a call runs only that call's tasks and their
// descendants, so it may hold a lock that other tasks want.
//
// # Panics
//
// When a task panics, no more batches of its call start. Once the others have
// finished, the call panics with a [*PanicError] that holds the value and the
// task's stack. A nested call that ran in place may let the bare value through, for
// an outer call to wrap. So may a sort or a scan that is too short to need the pool.
//
// A task that calls runtime.Goexit is reported in the same way. If it ran on the
// caller's goroutine, that goroutine still ends, even if it recovers.
//
// # Lock-free
//
// Submitting, pushing, popping and stealing take no lock, and a goroutine that
// is stopped in the middle of one holds up no other. Only parking and yielding
// block. A worker or waiter that finds nothing for 50 µs sleeps on a channel, and
// waking it goes through that channel and Go's scheduler, which have locks of their
// own. A yield goes through that scheduler too, and may wait for Go's network
// poller, on a pipe that the process opens once and keeps.
//
// Go's allocator has locks too. A [Group] allocates, and so do other calls until
// they have records to recycle, or when nested very deeply. Starting and closing
// a pool, cancelling a context, [MapSeq], and calling [Group.Wait] on two
// goroutines at once use ordinary locks.
package taskpool
