package suite

import (
	"errors"
	"sync/atomic"

	"example.com/weft.git/integration/internal/must"
	"example.com/weft.git/ispcbridge"
	"example.com/weft.git/taskapi"
	"example.com/weft.git/taskpool"
)

// systems lists the kinds of task system. Each with function makes one, passes it to use,
// and closes it.
var systems = []struct {
	name string
	with func(use func(taskapi.TaskSystem))
}{
	{"serial", func(use func(taskapi.TaskSystem)) { use(taskapi.Serial{}) }},
	{"goroutines", func(use func(taskapi.TaskSystem)) { use(taskapi.NewGoroutines(4)) }},
	{"default-pool", func(use func(taskapi.TaskSystem)) { use(ispcbridge.Shortcut(nil)) }},
	{"pool", func(use func(taskapi.TaskSystem)) { withPool(3, func(p *taskpool.Pool) { use(p) }) }},
	{"shortcut", func(use func(taskapi.TaskSystem)) {
		withPool(3, func(p *taskpool.Pool) { use(ispcbridge.Shortcut(p)) })
	}},
	{"one-worker", func(use func(taskapi.TaskSystem)) { withPool(1, func(p *taskpool.Pool) { use(p) }) }},
	{"pinned-pool", func(use func(taskapi.TaskSystem)) {
		p, err := taskpool.New(taskpool.Options{Workers: 2, Affinity: taskpool.Spread()})
		if !errors.Is(err, errors.ErrUnsupported) { // not every platform can pin threads
			must.Do(err)
			defer p.Close()
			use(p)
		}
	}},
}

func withPool(workers int, use func(*taskpool.Pool)) {
	p := must.Get(taskpool.New(taskpool.Options{Workers: workers}))
	defer p.Close()
	use(p)
}

// onPool picks by seed whether kernels take the bridge's shortcut into p.
func onPool(p *taskpool.Pool, seed uint64) taskapi.TaskSystem {
	if seed%2 == 0 {
		return ispcbridge.Shortcut(p)
	}
	return p
}

// counted is a task system that counts the launches on it.
type counted struct {
	taskapi.TaskSystem
	launches atomic.Int64
}

func (c *counted) Launch(h *taskapi.Handle, f taskapi.Func, data []byte, count0, count1, count2 int) {
	c.launches.Add(1)
	c.TaskSystem.Launch(h, f, data, count0, count1, count2)
}
