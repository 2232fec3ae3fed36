package vmsuite

import (
	"example.com/weft.git/gccore"
	"example.com/weft.git/integration/internal/bench"
	"example.com/weft.git/integration/internal/must"
)

// cloneCase makes a VM, restores an image of small objects and tables to it, and closes it. Its
// peers copy as many bytes to fresh memory. The checksum is the size in KiB.
func cloneCase() bench.Case {
	const size = 1 << 20
	return bench.Case{
		Name: "clone", Params: bench.Params{"bytes": size}, Want: size >> 10,
		Peers: append([]bench.Peer{{Name: bench.Weft, Go: weftClone}}, copyPeers()...),
	}
}

// bootImage returns an image of at least so many bytes, and less than 1 KiB more. Its root is a
// vector of tables, each with a few items under integer and string keys.
func bootImage(bytes int) *gccore.Image {
	v := newWeftVM()
	defer v.close()
	all := v.m.Root(must.Get(v.vectors.New(v.m)))
	for size := 0; size < bytes*31/32; size = must.Get(v.m.Capture()).Size() {
		for range 1 + (bytes-size)/4096 {
			v.addTable(all)
		}
	}
	v.m.Root(must.Get(v.m.AllocSized(v.items, 0, bytes-must.Get(v.m.Capture()).Size())))
	return must.Get(v.m.Capture(all.Get()))
}

// addTable may collect.
func (v *weftVM) addTable(all gccore.Local) {
	defer v.m.Scope().Close()
	table, item := v.m.Root(must.Get(v.tables.NewTable(v.m))), v.m.Root(gccore.Nil)
	for i := range few {
		item.Set(v.newItem(i).Ref())
		key := gccore.Word(i<<1 | 1)
		if i%2 == 1 {
			key = v.stringKey(i)
		}
		must.Do(v.tables.Put(v.m, table.Get(), key, gccore.Word(item.Get())))
	}
	must.Do(v.vectors.Push(v.m, all.Get(), gccore.Word(table.Get())))
}

func (v *weftVM) close() {
	v.m.Close()
	v.m.Heap().Close()
}

func weftClone(p bench.Params) bench.Workload {
	image := bootImage(p.Get("bytes"))
	return bench.Checked(func() int {
		v := newWeftVM()
		defer v.close()
		all := must.Get(v.m.Restore(image))[0]
		last := v.vectors.At(all, v.vectors.Len(all)-1).Ref()
		if item, ok := v.tables.LookupText(last, "name7"); !ok || idOf(item) != 7 {
			return 0
		}
		return image.Size() >> 10
	})
}
