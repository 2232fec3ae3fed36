package compiler

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/weft.git/tools/cmd/ispcgen/internal/source"
)

// This is written with the opaque pointers and debug records of later releases.
const sampleIR = `@table = global ptr @launches

declare void @ISPCLaunch(ptr, ptr, ptr, i32, i32, i32)
declare double @sin(double)

define void @"odd<8>"() {
  call void @launches()
  call void @"odd<8>"()
}
define void @launches() {
  tail call void @ISPCLaunch(ptr %h, ptr @task, ptr %d, i32 1, i32 1, i32 1)
}
define void @outer_avx2() {
  call void @"odd<8>"()
}
define void @indirect_avx2(ptr %f) {
  %r = tail call fastcc i32 %f(i32 1)
}
define void @wave_avx2() !dbg !3 {
  %r = call double @sin(double %x)
  store ptr null, ptr @table
  ret i64 5
}
define noundef i64 @ispcgen_probe1__avx2() local_unnamed_addr #0 {
allocas:
    #dbg_value(<8 x i32> splat (i32 -1), !4, !DIExpression(), !5)
  ret i64 -24, !dbg !5
}
define i64 @ispcgen_probe0__avx2() {
  ret i64 %loaded
}

!3 = distinct !DISubprogram(name: "wave", linkageName: "wave_avx2", scope: !1, file: !2, line: 7, type: !6)
!2 = !DIFile(filename: "caf\C3\A9 100%.ispc", directory: "")
!7 = distinct !DISubprogram(name: "wave", linkageName: "wave___vyf_avx2", scope: !1, file: !2, line: 9, type: !6)
`

func TestReadIR(t *testing.T) {
	assert.Equal(t, Answers{
		Values:        map[string]int64{"b": -24},
		Exports:       map[string]source.Pos{"wave": {File: "café 100%.ispc", Line: 7}},
		SelfContained: map[string]bool{"wave": true},
		IgnoresIndex:  map[string]bool{"wave": true},
		OnlyRead:      map[string][]bool{"wave": nil},
		OnlyAssigns:   map[string]bool{"wave": true},
	}, readIR(sampleIR, "avx2", []string{"a", "b"}))
}

func TestOnlyFunctionsThatStayInTheFileAreSelfContained(t *testing.T) {
	assert.Equal(t, map[string]bool{"wave_avx2": true, "ispcgen_probe0__avx2": true, "ispcgen_probe1__avx2": true}, selfContained(sampleIR))
}

func TestExternsAreSpelledInCOrElseBeyondGo(t *testing.T) {
	found, beyondGo := externs(`declare void @none() local_unnamed_addr #2
declare i8* @typed(i1, %v8_uniform_S* noalias, <4 x float>* noalias, void (<4 x i32>, i32)*, double) #2
declare !dbg !5 signext i8 @opaque(i16 noundef signext, ptr noalias %p, i64) #0
declare void @takes(i32, <8 x i32>) #2
declare <8 x float> @returns()
declare void @halves(half)
declare %v8_uniform_S @by_value()
declare void @short_vectors([3 x <8 x float>])
declare i32 @sched_yield()
declare void @llvm.trap()
`)
	assert.Equal(t, []Extern{
		{"none", "void", []string{}},
		{"typed", "char *", []string{"uint8_t", "char *", "char *", "char *", "double"}},
		{"opaque", "int8_t", []string{"int16_t", "char *", "uint64_t"}},
	}, found)
	assert.Equal(t, []string{"takes", "returns", "halves", "by_value", "short_vectors"}, beyondGo)
}

func FuzzReadIR(f *testing.F) {
	f.Add(sampleIR)
	f.Fuzz(func(t *testing.T, ir string) {
		a := readIR(ir, "avx2", []string{"a", "b"})
		for name := range a.SelfContained {
			require.Contains(t, a.Exports, name)
		}
	})
}
