package gccore_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"example.com/weft.git/gccore"
	"example.com/weft.git/gccore/internal/pacer"
	"example.com/weft.git/gccore/internal/probe"
	"example.com/weft.git/taskapi"
)

// The holder's last slot leads to a long list. Its tail moves to the holder's first slot, which the
// marker has passed by then in some of the runs, and has yet to reach in the others.
func TestMarkingFindsAnOldObjectThatMovesIntoAnyHolder(t *testing.T) {
	const length = 20_000
	writes := map[string]func(f *fixture, holder, beforeTail gccore.Ref){
		"Store":     func(f *fixture, holder, beforeTail gccore.Ref) { f.Store(holder, 0, beforeTail.Get(0)) },
		"CopySlots": func(f *fixture, holder, beforeTail gccore.Ref) { f.CopySlots(holder, 0, beforeTail, 0, 1) },
		"FillSlots": func(f *fixture, holder, beforeTail gccore.Ref) {
			f.FillSlots(holder, 0, holder.Len()-1, beforeTail.Word(0))
		},
	}
	for name, write := range writes {
		for _, slots := range []int{2, 600, 70_000} {
			for _, marked := range []int{1, 8*slots + 32*length/4} {
				t.Run(fmt.Sprint(name, " ", slots, " slots after ", marked, " bytes"), func(t *testing.T) {
					f := newFixture(t, gccore.Options{Tasks: taskapi.Serial{}, Debug: gccore.Debug{Poison: true}})
					holder := f.Root(must(f.AllocSized(f.node, slots, 0)))
					list := f.newList(length)
					f.Store(holder.Get(), slots-1, list.Get())
					list.Set(holder.Get())
					require.NoError(t, f.Collect())

					require.NoError(t, probe.Collect(f.Mutator, pacer.Order{Mark: true, Step: marked}))
					beforeTail := holder.Get().Get(slots - 1)
					for range length - 2 {
						beforeTail = beforeTail.Get(0)
					}
					write(f, holder.Get(), beforeTail)
					f.Store(beforeTail, 0, gccore.Nil)
					require.NoError(t, probe.Collect(f.Mutator, pacer.Order{Hurry: true}))

					require.True(t, f.heap.Stats().Last.Concurrent && f.heap.Stats().Last.Hurried)
					require.Equal(t, holder.Get().Size()+length*beforeTail.Size(), f.heap.Stats().Last.Survived)
					require.Zero(t, *number(holder.Get().Get(0)))
				})
			}
		}
	}
}
