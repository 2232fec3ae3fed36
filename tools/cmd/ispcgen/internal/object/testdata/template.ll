; The source of template.o, with a template's instance and a large frame:
;   clang -c --target=x86_64-pc-windows-msvc template.ll

define linkonce_odr void @instance(i8* %p) {
  ret void
}

define void @kernel() {
  %frame = alloca i8, i32 9000
  call void @instance(i8* %frame)
  ret void
}
