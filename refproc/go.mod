module example.com/weft.git/refproc

go 1.26.0

require example.com/weft.git/gccore v0.1.0

replace example.com/weft.git/gccore => ../gccore

require example.com/weft.git/taskapi v0.1.0

replace example.com/weft.git/taskapi => ../taskapi
