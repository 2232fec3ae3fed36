package process_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/weft.git/gccore/object"
	"example.com/weft.git/refproc/process"
)

func TestANoticeWakesOnlyAWaiterOfItsOwnQueue(t *testing.T) {
	const root, sent, fired, idle, dead = 0, 1, 2, 3, 4
	s := newSubject()
	s.fake = &fake{children: [][]int{root: {sent, fired, idle}, dead: nil}, reached: make([]bool, dead+1)}
	s.queues = make([]process.Queue, dead)
	news := map[int]<-chan struct{}{}
	for q := sent; q <= idle; q++ {
		news[q] = s.Queues.News(&s.queues[q])
	}
	woken := func() (queues []int) {
		for q := sent; q <= idle; q++ {
			select {
			case <-news[q]:
				queues = append(queues, q)
			default:
			}
		}
		return queues
	}

	s.Queues.Register(address(fired), process.Notice{Cause: process.Gone, Object: word(dead)})
	s.Queues.Register(address(idle), process.Notice{Cause: process.Gone, Object: word(root)})
	assert.Empty(t, woken())
	s.fake.start(root)
	s.Process(s.fake)
	assert.Equal(t, []int{fired}, woken())

	s.Queues.Send(address(sent), process.Notice{})
	s.Queues.Send(address(sent), process.Notice{})
	assert.Equal(t, []int{sent}, woken())
	s.Queues.Take(&s.queues[sent])
	assert.Equal(t, []int{sent}, woken(), "the second notice needs a waiter too")
	s.Queues.Take(&s.queues[sent])
	assert.Empty(t, woken())
}

// meteredMemory counts the bytes in arrays.
type meteredMemory struct {
	goMemory
	bytes, peak int
}

func (m *meteredMemory) Resize(old []byte, size int) []byte {
	m.bytes += size - len(old)
	m.peak = max(m.peak, m.bytes)
	return m.goMemory.Resize(old, size)
}

// Its notice, which may still be in the queue, has taken the room that was paid for it.
func TestClearingASpentPlaceTakesNoMemory(t *testing.T) {
	const holder, queue, dead, n = 0, 1, 2, 1000
	var (
		memory    meteredMemory
		q         process.Queue
		referents [n]object.Ref
		sent      [n]bool
	)
	p := process.New(process.Config{Memory: &memory, QueueOf: func(object.Ref) *process.Queue { return &q }})
	k, err := p.Define(process.Spec{
		Strength: process.Weak,
		Referent: field(func(_ object.Ref, i int) *object.Ref { return &referents[i] }),
		Len:      func(object.Ref) int { return n },
		Spent:    func(_ object.Ref, i int) bool { return sent[i] },
		Enqueue: func(_ object.Ref, i int) (object.Ref, object.Word) {
			sent[i] = true
			return address(queue), 0
		},
	})
	require.NoError(t, err)
	k.Register(0, address(holder))
	var peaks [2]int
	for round := range peaks {
		for i := range referents {
			referents[i] = address(dead)
		}
		f := &fake{children: [][]int{holder: {queue}, dead: nil}}
		f.start(holder)
		p.Process(f)
		peaks[round] = memory.peak
	}
	assert.Equal(t, 2*n, p.Cleared(process.Weak))
	assert.Equal(t, peaks[0], peaks[1])
}
