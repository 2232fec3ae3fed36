package poolsuite

import (
	"embed"
	"io/fs"
	"path/filepath"

	"example.com/weft.git/integration/internal/bench"
)

//go:embed peers
var peers embed.FS

var (
	tbb = &bench.Program{
		Sources: []fs.FS{bench.Dir(peers, "peers")},
		Needs:   []bench.Need{bench.NeedCxx, bench.NeedHeader("libtbb-dev", "tbb/version.h")},
		Build:   []string{"g++", "-O3", "-std=c++17", "-o", "peer", "tbb.cpp", "-ltbb"},
	}
	rayon = &bench.Program{
		Sources: []fs.FS{bench.Dir(peers, "peers")},
		Needs: []bench.Need{
			bench.NeedCargo,
			{Package: "librust-rayon-dev", Probe: []string{"sh", "-c", "ls -d /usr/share/cargo/registry/rayon-1*"}},
		},
		Build: []string{"cargo", "build", "--release", "--offline", "--config", "debian.toml", "--target-dir", "target"},
		Command: func(dir string, _ bench.Params) []string {
			return []string{filepath.Join(dir, "target", "release", "peer")}
		},
	}
)
