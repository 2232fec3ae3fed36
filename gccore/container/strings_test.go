package container_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"example.com/weft.git/gccore"
)

func TestStringsMatchGos(t *testing.T) {
	inEverySetting(t, func(f *fixture) {
		var twins [8]string
		var roots [len(twins)]gccore.Local
		for i := range roots {
			roots[i] = f.keep(f.strings.New(f.m, ""))
		}
		builder, pending := f.keep(f.strings.NewBuilder(f.m)), ""
		for step := range f.steps / 4 {
			for range 4 {
				f.churn()
			}
			to, a, b := f.random.IntN(len(twins)), f.random.IntN(len(twins)), f.random.IntN(len(twins))
			fresh := strings.Repeat(string(rune('a'+step%26)), f.random.IntN(40)*[]int{1, 1, 1, 200}[b%4])
			set := func(s gccore.Ref, twin string) { roots[to].Set(s); twins[to] = twin }
			switch action := f.random.IntN(7); {
			case action == 0 && len(twins[a])+len(twins[b]) < 1<<17:
				set(must(f.strings.Concat(f.m, roots[a].Get(), roots[b].Get())), twins[a]+twins[b])
			case action == 1:
				end := f.random.IntN(len(twins[a]) + 1)
				start := f.random.IntN(end + 1)
				set(must(f.strings.Slice(f.m, roots[a].Get(), start, end)), twins[a][start:end])
			case action == 2:
				check(f.strings.Write(f.m, builder.Get(), fresh))
				pending += fresh
			case action == 3 && len(pending)+len(twins[a]) < 1<<17:
				check(f.strings.Append(f.m, builder.Get(), roots[a].Get()))
				pending += twins[a]
			case action == 4:
				set(must(f.strings.Build(f.m, builder.Get())), pending)
				pending = ""
			default:
				set(must(f.strings.New(f.m, fresh)), fresh)
			}
			x, y, same := roots[to].Get(), roots[a].Get(), twins[to] == twins[a]
			if string(f.strings.Bytes(x)) != twins[to] || f.strings.Equal(x, y) != same || (f.strings.Hash(x) == f.strings.Hash(y)) != same {
				f.t.Fatalf("seed %d: step %d gave the wrong string, or the wrong hash", *seed, step)
			}
		}
	})
}

func TestABuilderThatFillsItsHeapKeepsWhatItHad(t *testing.T) {
	f := newFixture(t, gccore.Options{Limit: 2 << 20})
	builder := f.keep(f.strings.NewBuilder(f.m))
	check(f.strings.Write(f.m, builder.Get(), "kept"))
	assert.ErrorIs(t, f.strings.Write(f.m, builder.Get(), strings.Repeat("x", 2<<20)), gccore.ErrOutOfMemory)
	assert.Equal(t, "kept", string(f.strings.Bytes(must(f.strings.Build(f.m, builder.Get())))))
}
