// Package ispcsuite times ISPC launches on Weft, and the same object code on
// task runtimes made of TBB and OpenMP.
package ispcsuite

import (
	"embed"
	"fmt"
	"io/fs"
	"regexp"
	"slices"
	"time"

	"example.com/weft.git/integration/internal/bench"
	"example.com/weft.git/integration/internal/bench/ispcsuite/kernels"
)

// Suite returns the ispc suite, which has no cases where the kernels cannot run.
func Suite() bench.Suite {
	s := bench.Suite{Name: "ispc", Rounds: 5, Warmup: bench.SpreadTime, Budget: 1500 * time.Millisecond, Cutoff: 10 * time.Second}
	if !kernels.Target().Available() {
		return s
	}
	peers := runtimes()
	against := func(weft func(bench.Params) bench.Workload, more ...bench.Peer) []bench.Peer {
		return slices.Concat([]bench.Peer{{Name: bench.Weft, Go: weft}}, peers, more)
	}
	launch := func(tasks int) bench.Case {
		return bench.Case{
			Name: fmt.Sprint("launch-", tasks), Params: bench.Params{"tasks": tasks},
			Want: uint64(tasks), Peers: against(touch),
		}
	}
	s.Cases = []bench.Case{launch(2), launch(64), launch(4096), {
		Name: "nested", Params: bench.Params{"n": 20},
		Want: 6765, Peers: against(fib),
	}, {
		Name: "saxpy", Params: bench.Params{"n": 65536, "tasks": 8},
		Want: 3 * 65536, Peers: against(saxpy),
	}, {
		Name: "alternating", Params: bench.Params{"tasks": 2, "steps": 800_000},
		Want: 8059424087, Peers: against(alternate),
	}, {
		Name: "mandelbrot", Params: bench.Params{"width": 1536, "height": 1024, "limit": 256, "tasks": 1024},
		Want:  109146850,
		Peers: against(mandelbrot(kernels.Mandelbrot), bench.Peer{Name: "go-scalar", Go: mandelbrot(scalarMandelbrot), Aside: true}),
	}, {
		Name: "coarse", Params: bench.Params{"width": 1536, "height": 1024, "limit": 256, "tasks": 128},
		Want: 109146850, Peers: against(mandelbrot(kernels.Mandelbrot)),
	}, {
		Name: "phases", Params: bench.Params{"tasks": 2, "steps": 80_000, "rounds": 10},
		Want: 10 * 4239451205, Peers: against(phases),
	}}
	return s
}

var (
	//go:embed peers
	sources embed.FS
	//go:embed kernels/ispc_kernels_*linux_amd64.syso
	objects embed.FS
	//go:embed kernels/ispc_linux_amd64.go
	bindings string
)

func runtimes() []bench.Peer {
	prefix := regexp.MustCompile(`(\w+_)mandelbrot\(`).FindStringSubmatch(bindings)[1]
	compile := fmt.Sprintf(`g++ -O3 -std=c++17 -DPREFIX='"%s"' -o peer main.cpp *.syso `, prefix)
	peer := func(name string, library bench.Need, flags string) bench.Peer {
		return bench.Peer{Name: name, Program: &bench.Program{
			Sources: []fs.FS{bench.Dir(sources, "peers"), bench.Dir(objects, "kernels")},
			Needs:   []bench.Need{bench.NeedCxx, library},
			Build:   []string{"sh", "-c", compile + flags},
		}}
	}
	tbb, omp := bench.NeedHeader("libtbb-dev", "tbb/version.h"), bench.NeedHeader("g++", "omp.h")
	return []bench.Peer{
		peer("tbb-for", tbb, "tbb-for.cpp -ltbb"),
		peer("tbb-group", tbb, "tbb-group.cpp -ltbb"),
		peer("omp-static", omp, "omp.cpp -fopenmp -DSCHEDULE=static"),
		peer("omp-dynamic", omp, "omp.cpp -fopenmp -DSCHEDULE=dynamic"),
	}
}
