package gccore_test

import (
	"bytes"
	rtrace "runtime/trace"
	"testing"

	"github.com/google/pprof/profile"
	"github.com/rs/zerolog"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/weft.git/gccore"
	"example.com/weft.git/gccore/trace"
	"example.com/weft.git/taskapi"
)

func TestEachCollectionIsCountedAndLogged(t *testing.T) {
	var log bytes.Buffer
	var seen []gccore.CollectionStats
	f := newFixture(t, gccore.Options{Logger: zerolog.New(&log), OnCollect: func(s gccore.CollectionStats) { seen = append(seen, s) }})
	require.NoError(t, f.heap.SetHook(gccore.HookFuncs{OnProcess: func(c trace.Collection) { c.Record(trace.Tally{Kind: "weak", Seen: 3, Cleared: 2}) }}))
	f.newList(100)
	require.NoError(t, f.CollectNursery())
	require.NoError(t, f.Collect())

	s := f.heap.Stats()
	require.Len(t, seen, 2)
	assert.Equal(t, seen[1], s.Last)
	assert.Equal(t, [2]int{2, 1}, [2]int{s.Collections, s.FullCollections})
	assert.Equal(t, seen[0].Pause+seen[1].Pause, s.TotalPause)
	assert.Equal(t, max(seen[0].Pause, seen[1].Pause), s.MaxPause)
	assert.Regexp(t, `"number":1,"kind":"nursery".*"survived":3200,.*"weak":\{"seen":3,"cleared":2.*\n.*"kind":"full"`, log.String())
}

func TestPprofReadsTheProfile(t *testing.T) {
	f := newFixture(t, gccore.Options{})
	f.newList(1000)
	f.churn(1 << 16)
	f.Root(must(f.Alloc(f.define(gccore.LayoutSpec{Name: "größe \"x\"", Bytes: 100_000}))))
	var out bytes.Buffer
	require.NoError(t, f.WriteProfile(&out))

	assert.Equal(t, []byte{0x1f, 0x8b}, out.Bytes()[:2], "the format asks for gzip")
	p, err := profile.Parse(&out)
	require.NoError(t, err)
	got := map[string][]int64{}
	for _, s := range p.Sample {
		got[s.Location[0].Line[0].Function.Name] = s.Value
	}
	assert.Equal(t, map[string][]int64{"node": {1000, 32_000}, "größe \"x\"": {1, 100_008}}, got)
	assert.Equal(t, "inuse_space", p.SampleType[1].Type)
}

func TestCollectionsAppearInTheExecutionTrace(t *testing.T) {
	f := newFixture(t, gccore.Options{Tasks: taskapi.NewGoroutines(2)})
	f.Root(f.newTree(f.node, 15))
	var out bytes.Buffer
	require.NoError(t, rtrace.Start(&out))
	require.NoError(t, f.Collect())
	rtrace.Stop()
	for _, name := range []string{"gc collection", "gc roots", "gc closure", "gc worker", "gc sweep"} {
		assert.True(t, bytes.Contains(out.Bytes(), []byte(name)), name)
	}
}
