package taskpool_test

import (
	"context"
	"maps"
	"runtime/pprof"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/weft.git/taskpool"
)

func goroutineProfile(t *testing.T) string {
	var profile strings.Builder
	assert.NoError(t, pprof.Lookup("goroutine").WriteTo(&profile, 1))
	return profile.String()
}

func namedPool(t *testing.T, workers int) *taskpool.Pool {
	p, err := taskpool.New(taskpool.Options{Workers: workers, Name: "render"})
	require.NoError(t, err)
	t.Cleanup(p.Close)
	return p
}

func TestWorkersHaveProfileLabels(t *testing.T) {
	defer occupy(namedPool(t, 2))()
	assert.Contains(t, goroutineProfile(t), `{"taskpool":"render", "worker":"1"}`)
	assert.Contains(t, goroutineProfile(t), `{"taskpool":"render", "worker":"2"}`)
}

func TestTasksRunUnderTheLabelsOfTheirContext(t *testing.T) {
	all := map[string]fallible{
		"MapSeq": func(ctx context.Context, p *taskpool.Pool, n int, task func(context.Context, int) error) error {
			f := func(ctx context.Context, _ *worker, i int) (int, error) { return i, task(ctx, i) }
			for _, err := range taskpool.MapSeq(ctx, p, slices.Values(upTo(n)), f) {
				must(err)
			}
			return nil
		},
	}
	maps.Copy(all, fallibles)
	for name, run := range all {
		t.Run(name, func(t *testing.T) {
			p, started, looked := namedPool(t, 1), barrier(2), barrier(2)
			require.NoError(t, run(pprof.WithLabels(t.Context(), pprof.Labels("job", "7")), p, 2, func(context.Context, int) error {
				started()
				assert.Contains(t, goroutineProfile(t), `{"job":"7", "taskpool":"render", "worker":"1"}`)
				looked()
				return nil
			}))
			assert.Contains(t, goroutineProfile(t), `{"taskpool":"render", "worker":"1"}`)
		})
	}
}

func TestLabelsThatATaskSetsDoNotStayOnItsWorker(t *testing.T) {
	p, meet := namedPool(t, 1), barrier(2)
	each(p, 2, func(*worker, int) {
		pprof.Do(t.Context(), pprof.Labels("stage", "blur"), func(context.Context) { meet() })
	})
	assert.Contains(t, goroutineProfile(t), `{"taskpool":"render", "worker":"1"}`)
}
