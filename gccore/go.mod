module example.com/weft.git/gccore

go 1.26.0

require (
	example.com/weft.git/taskapi v0.1.0
	github.com/google/pprof v0.0.0-20261118010117-084b33a85f63
	github.com/rs/zerolog v1.35.1
	github.com/stretchr/testify v1.12.1
	golang.org/x/sys v0.50.0
)

require (
	github.com/mattn/go-colorable v0.1.14 // indirect
	github.com/mattn/go-isatty v0.0.20 // indirect
	go.yaml.in/yaml/v3 v3.0.5 // indirect
)

replace example.com/weft.git/taskapi => ../taskapi
