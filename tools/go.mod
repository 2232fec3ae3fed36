module example.com/weft.git/tools

go 1.26.0
