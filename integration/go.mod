module example.com/weft.git/integration

go 1.26.0

replace example.com/weft.git/gccore => ../gccore

replace example.com/weft.git/ispcbridge => ../ispcbridge

replace example.com/weft.git/refproc => ../refproc

replace example.com/weft.git/taskapi => ../taskapi

require (
	example.com/weft.git/gccore v0.1.0
	example.com/weft.git/ispcbridge v0.1.0
	example.com/weft.git/refproc v0.1.0
	example.com/weft.git/taskapi v0.1.0
	example.com/weft.git/taskpool v0.1.0
	github.com/bep/imagemeta v1.2.1
	github.com/dustin/go-humanize v1.1.0
	github.com/gohugoio/gift v0.2.0
	github.com/mattn/go-isatty v0.0.20
	github.com/panjf2000/ants/v2 v2.12.1
	github.com/sourcegraph/conc v0.3.0
	github.com/stretchr/testify v1.12.1
	golang.org/x/sync v0.25.0
	golang.org/x/sys v0.51.0
	golang.org/x/text v0.45.0
)

require (
	github.com/mattn/go-colorable v0.1.14 // indirect
	github.com/rs/zerolog v1.35.1 // indirect
	go.uber.org/atomic v1.7.0 // indirect
	go.uber.org/multierr v1.9.0 // indirect
	go.yaml.in/yaml/v3 v3.0.5 // indirect
)

replace example.com/weft.git/taskpool => ../taskpool
