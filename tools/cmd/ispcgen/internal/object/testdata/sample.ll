; The source of the objects beside it. For each of them:
;   llc -filetype=obj -relocation-model=pic -mtriple=TRIPLE sample.ll -o TRIPLE.o
; Mach-O has no comdat, so for it that word and its line are removed first.

@counter = global i32 1

declare void @ISPCLaunch()

$helper = comdat any

define linkonce_odr void @helper() comdat {
  ret void
}

define void @kernel_with_a_long_name() {
  call void @ISPCLaunch()
  call void @helper()
  store i32 2, i32* @counter
  ret void
}
