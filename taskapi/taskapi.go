// Package taskapi is the contract between code that has parallel work and code
// that runs it.
//
// A [TaskSystem] has the three methods of the ISPC compiler's task ABI. ISPC
// kernels and Weft's collector run on any implementation: [Serial] and
// [Goroutines] here, a work-stealing pool from the taskpool module, or your
// own. Package tasktest checks an implementation against this contract.
package taskapi

// A TaskSystem runs groups of tasks. Any number of goroutines may use one at
// once, but each [Handle] belongs to one goroutine.
//
// A system may run a task at any time from Launch until the end of Sync, on any
// goroutine, the caller's included. So a task must not wait for a sibling, nor
// for anything that its launcher does after Launch.
//
// A caller may hold several groups open and sync them in any order, and tasks
// may open groups of their own to any depth. A goroutine inside Launch or Sync
// runs only tasks of that group and their descendants, which makes it safe to
// hold a lock around them.
//
// If a task panics, its group's Launch or Sync panics with the same value, bare
// or in a [PanicError], once no task of the group is running. Tasks that have
// not started may be dropped, and the group is over.
type TaskSystem interface {
	// Alloc returns size bytes for the parameters of a task, aligned to align,
	// a power of two. It opens a group if h is empty, even when size is zero.
	// The memory is the caller's until the group's Sync returns. It need not be
	// zeroed, and must not be given Go pointers.
	Alloc(h *Handle, size, align int) []byte

	// Launch runs one task for each point of a grid, in any order, by calling f
	// with batches that cover each point once. It opens a group if h is empty.
	// The counts follow [Grid.Len]. Data reaches f untouched and may be nil.
	Launch(h *Handle, f Func, data []byte, count0, count1, count2 int)

	// Sync returns when every task launched in the group is done, and ends the
	// group. It does nothing if h is empty. To use a handle again, assign it an
	// empty one.
	Sync(h Handle)
}

// A Handle names a group of tasks. It is empty while Group is nil.
//
// The zero Handle starts an outermost call. A task gets its handles from
// [Batch.Nested], which makes their groups part of the task's own call.
type Handle struct {
	// Group is the system's own record of the open group.
	Group any
	// Parent is the Context of the batch that is opening the group, or nil.
	// A system ignores a Parent that another system made.
	Parent any
}

// A Func runs the tasks of one batch.
type Func func(Batch)

// A Batch is a run of consecutive tasks of one launch. It is valid until the
// Func that received it returns, and only on that goroutine.
type Batch struct {
	Data []byte // as given to Launch
	Grid Grid   // the counts given to Launch

	// The batch holds the task indices from Begin up to, not including, End.
	// It is never empty.
	Begin, End int

	// ThreadIndex lies in [0, ThreadCount), and ThreadCount is constant for a
	// system. No two batches of one outermost call run under the same index at
	// once, so the index can select scratch memory without a lock. While a batch
	// is inside Launch or Sync, other batches may run under its index.
	ThreadIndex, ThreadCount int

	// Context is the system's own record of where the batch runs.
	Context any
}

// Nested returns an empty handle for a group that this batch opens.
func (b Batch) Nested() Handle { return Handle{Parent: b.Context} }

// ThreadCount returns the ThreadCount of the batches that s runs. It launches a
// task to find out, so keep the answer.
func ThreadCount(s TaskSystem) int {
	var h Handle
	var count int
	s.Launch(&h, func(b Batch) { count = b.ThreadCount }, nil, 1, 1, 1)
	s.Sync(h)
	return count
}
