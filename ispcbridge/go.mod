module example.com/weft.git/ispcbridge

go 1.26.0

require example.com/weft.git/taskapi v0.1.0

replace example.com/weft.git/taskapi => ../taskapi

require example.com/weft.git/taskpool v0.1.0

replace example.com/weft.git/taskpool => ../taskpool
