package vmsuite

import (
	"runtime"
	"unique"
)

// An item has 16 bytes, because Go packs smaller ones into blocks that die together.
type item struct{ id, _ int }

// wordKey returns an integer or an object, in turn.
func wordKey(i int) any {
	if i%2 == 0 {
		return i
	}
	return &item{id: i}
}

type goMaps[K comparable] struct {
	keys, equal []K
	values      []any
}

// goMap searches for the keys that it inserted, or for copies of them that are new for each run.
func goMap[K comparable](newKey func(i int) K, copies bool) func(n int) job {
	return func(n int) job {
		j := &goMaps[K]{make([]K, n), make([]K, n), goItems(n)}
		prepare := func() {
			for i := range n {
				j.keys[i] = newKey(i)
				if j.equal[i] = j.keys[i]; copies {
					j.equal[i] = newKey(i)
				}
			}
			runtime.GC()
		}
		return job{prepare, j.run}
	}
}

// run inserts each key, looks up an equal one, walks the map, and deletes each key. The checksum adds
// the values that it sees, the steps of the walk, and the sizes before and after.
func (j *goMaps[K]) run(size int) (sum int) {
	kept := make([]map[K]any, len(j.keys)/size)
	for c := range kept {
		table, first, at := map[K]any{}, c*size, 0
		kept[c] = table
		for i := first; i < first+size; i++ {
			table[j.keys[i]] = j.values[i]
		}
		for range size {
			at = shuffle(at, size)
			sum += table[j.equal[first+at]].(*item).id
		}
		sum += len(table)
		for _, value := range table {
			sum += value.(*item).id + 1
		}
		for range size {
			at = shuffle(at, size)
			delete(table, j.equal[first+at])
		}
		sum += len(table)
	}
	runtime.KeepAlive(kept)
	return sum
}

func goItems(n int) []any {
	items := make([]any, n)
	for i := range items {
		items[i] = &item{id: i}
	}
	return items
}

// goIntern interns each text twice, holds a set of them until the next starts, and collects at the
// end. Go has only the one table. The checksum counts the second calls that gave what the first had.
func goIntern(n int) job {
	all := texts(n)
	return job{runtime.GC, func(size int) (sum int) {
		held := make([]unique.Handle[string], size)
		for first, at := 0, 0; first < n; first += size {
			for i := range size {
				held[i] = unique.Make(all[first+i])
			}
			for range size {
				if at = shuffle(at, size); unique.Make(all[first+at]) == held[at] {
					sum++
				}
			}
		}
		clear(held)
		runtime.GC()
		return sum
	}}
}

// goAppend pushes objects, and reads them back. The checksum adds their ids.
func goAppend(n int) job {
	items := goItems(n)
	return job{runtime.GC, func(size int) (sum int) {
		kept := make([][]any, n/size)
		for c := range kept {
			for i := c * size; i < (c+1)*size; i++ {
				kept[c] = append(kept[c], items[i])
			}
			for _, it := range kept[c] {
				sum += it.(*item).id
			}
		}
		return sum
	}}
}
