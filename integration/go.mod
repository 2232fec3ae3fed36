module example.com/weft.git/integration

go 1.26.0

replace example.com/weft.git/gccore => ../gccore

replace example.com/weft.git/ispcbridge => ../ispcbridge

replace example.com/weft.git/refproc => ../refproc

replace example.com/weft.git/taskapi => ../taskapi

require (
	github.com/stretchr/testify v1.12.1
	golang.org/x/sys v0.51.0
)

require go.yaml.in/yaml/v3 v3.0.5 // indirect

replace example.com/weft.git/taskpool => ../taskpool
