package refproc_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"example.com/weft.git/gccore"
	"example.com/weft.git/refproc"
)

// A mapRuntime keeps all its references in Go maps, so it has no slot to give.
type mapRuntime struct {
	host  *gccore.Host[*mapReference]
	kinds [refproc.Ephemeron + 1]*refproc.Kind
}

type mapReference struct {
	strength          refproc.Strength
	places            int
	referents, values map[int]gccore.Ref // weak
	strong            map[int]gccore.Ref // its queue
	enqueued          int
}

var fieldStrengths = []refproc.Strength{refproc.Soft, refproc.Weak, refproc.LongWeak, refproc.Phantom, refproc.Ephemeron}

// A mapField is the map that it finds for a holder.
type mapField func(gccore.Ref) map[int]gccore.Ref

func (f mapField) Get(holder gccore.Ref, i int) gccore.Ref      { return f(holder)[i] }
func (f mapField) Set(holder gccore.Ref, i int, now gccore.Ref) { f(holder)[i] = now }
func (f mapField) Clear(holder gccore.Ref, i int)               { delete(f(holder), i) }

func newMapRuntime(h *gccore.Heap, p *refproc.Processor) *mapRuntime {
	host := must(gccore.DefineHost(h, gccore.HostSpec[*mapReference]{
		Name: "reference in maps",
		Scan: func(r *mapReference, visit func(gccore.Ref) gccore.Ref) {
			for i, o := range r.strong {
				r.strong[i] = visit(o)
			}
		},
	}))
	runtime := &mapRuntime{host: host}
	for _, s := range fieldStrengths {
		spec := refproc.Spec{
			Strength: s,
			Referent: mapField(func(o gccore.Ref) map[int]gccore.Ref { return host.Value(o).referents }),
			Len:      func(o gccore.Ref) int { return host.Value(o).places },
			LastUse:  func(gccore.Ref, int) uint64 { return 0 },
			Enqueue: func(o gccore.Ref, _ int) (gccore.Ref, gccore.Word) {
				host.Value(o).enqueued++
				return host.Value(o).strong[0], 0
			},
		}
		if s == refproc.Ephemeron {
			spec.Value = mapField(func(o gccore.Ref) map[int]gccore.Ref { return host.Value(o).values })
		}
		runtime.kinds[s] = must(p.Define(spec))
	}
	return runtime
}

// new returns a holder with no places yet. It may collect.
func (r *mapRuntime) new(m *gccore.Mutator, s refproc.Strength) gccore.Ref {
	type places = map[int]gccore.Ref
	o := must(r.host.Wrap(m, &mapReference{strength: s, referents: places{}, values: places{}, strong: places{}}, 0))
	check(r.kinds[s].Register(m, o))
	return o
}

func (r *mapRuntime) add(m *gccore.Mutator, holder, referent, value gccore.Ref) {
	v := r.host.Value(holder)
	v.referents[v.places], v.values[v.places] = referent, value
	r.kinds[v.strength].Touch(m, holder, v.places)
	v.places++
}

// There are enough ready-made ones to be split into shards.
func TestManyReferencesGiveTheSameResultsInMapsAndReadyMade(t *testing.T) {
	n := scaled(20_000, 1000)
	for _, plan := range []gccore.Plan{gccore.GenImmix, gccore.SemiSpace} {
		v := newVM(t, gccore.Options{Plan: plan, Tasks: fourWorkers(), Debug: gccore.Debug{Move: true, Poison: true}})
		maps := newMapRuntime(v.heap, v.Processor)
		for _, s := range readable {
			objects, own, readyMade := v.array(n), v.array(n), v.array(n)
			for i := range n {
				v.store(objects, i, v.newCell(i))
				v.store(readyMade, i, must(v.NewReference(v.m, s, objects.Get().Word(i))))
				holder := maps.new(v.m, s)
				maps.add(v.m, holder, objects.Get().Word(i).Ref(), gccore.Nil)
				v.store(own, i, holder)
				if i%3 == 0 {
					v.store(objects, i, gccore.Nil)
				}
			}
			v.collect()
			for i := range n {
				want, r := i, readyMade.Get().Word(i).Ref()
				if i%3 == 0 && s != refproc.Soft {
					want = cleared
				}
				w, _ := v.Get(r)
				if v.read(r) != want || maps.host.Value(own.Get().Word(i).Ref()).referents[0] != w.Ref() {
					t.Fatalf("%v: %v reference %d should give %d", plan, s, i, want)
				}
			}
			objects.drop()
			own.drop()
			readyMade.drop()
		}
		assert.Greater(t, v.heap.Stats().Collections, len(readable))
	}
}

func TestOnlyAnObjectOfTheHeapCanBeRegistered(t *testing.T) {
	v, other := newVM(t, gccore.Options{}), newVM(t, gccore.Options{})
	kind := newMapRuntime(v.heap, v.Processor).kinds[refproc.Weak]
	assert.ErrorContains(t, kind.Register(v.m, gccore.Nil), "cannot register Nil")
	assert.ErrorContains(t, kind.Register(v.m, other.newCell(0)), "not an object of this heap")
	assert.ErrorContains(t, kind.Register(other.m, v.newCell(0)), "another heap")
}
