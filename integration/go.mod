module example.com/weft.git/integration

go 1.26.0

require example.com/weft.git/gccore v0.1.0

replace example.com/weft.git/gccore => ../gccore

require example.com/weft.git/ispcbridge v0.1.0

replace example.com/weft.git/ispcbridge => ../ispcbridge

require example.com/weft.git/refproc v0.1.0

replace example.com/weft.git/refproc => ../refproc

require example.com/weft.git/taskapi v0.1.0

replace example.com/weft.git/taskapi => ../taskapi

require example.com/weft.git/taskpool v0.1.0

replace example.com/weft.git/taskpool => ../taskpool
