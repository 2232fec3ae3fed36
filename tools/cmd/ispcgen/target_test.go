package main

import (
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// wrapCompiler has the test run a shell script in place of ispc, which the
// script finds in $REAL.
func wrapCompiler(t *testing.T, script string) {
	t.Helper()
	needCompiler(t)
	if runtime.GOOS != "linux" || testing.Short() {
		t.Skip("it needs Linux, and a full run")
	}
	path := filepath.Join(t.TempDir(), "ispc")
	require.NoError(t, os.WriteFile(path, []byte("#!/bin/sh\n"+script), 0o755))
	t.Setenv("REAL", cmp.Or(os.Getenv("ISPC"), "ispc"))
	t.Setenv("ISPC", path)
}

// supports says whether the compiler has a target for an architecture on Linux.
func supports(t *testing.T, target, arch string) bool {
	t.Helper()
	matrix, err := exec.CommandContext(t.Context(), cmp.Or(os.Getenv("ISPC"), "ispc"), "--support-matrix").Output()
	require.NoError(t, err)
	for line := range strings.Lines(string(matrix)) {
		if cells := strings.Split(line, "|"); strings.TrimSpace(cells[0]) == target {
			return strings.Contains(cells[2], arch)
		}
	}
	return false
}

func TestMissingTargetIsReportedOnceAndPlainly(t *testing.T) {
	compiling(t)
	f := newFixture(t)
	f.write("a.ispc", "export void a() {}")
	f.write("b.ispc", "export void b() {}")
	cases := map[string]string{"-target sse2-i32x4,avx9.9-x16": "avx9.9-x16 on linux/amd64"}
	if supports(t, "neon-i32x4", "aarch64") {
		cases["-target neon-i32x4"] = "neon-i32x4 on linux/amd64"
	} else {
		cases["-goarch arm64 -target neon-i32x4"] = "linux/arm64"
		cases["-goos darwin"] = "darwin/amd64"
	}
	for flags, lacks := range cases {
		status, messages := f.run(append(strings.Fields(flags), "a.ispc", "b.ispc")...)
		assert.Equal(t, 1, status)
		assert.Regexp(t, `^this build of ispc 1\.\S+ cannot compile for `+lacks+`; .*\n$`, messages)
	}
}

func TestGenericTarget(t *testing.T) {
	compiling(t)
	if !supports(t, "generic-i32x4", "x86-64") {
		t.Skip("the compiler has no generic targets")
	}
	f := newFixture(t)
	f.write("k.ispc", scale)
	f.succeeds("-target", "generic-i32x4", "k.ispc")
	assert.Contains(t, f.read(bindingsFile), `{ISA: "generic", Width: 4}`)
	assert.NotContains(t, f.read(bindingsFile), "Unavailable")
}

// The script gives AVX2 the name av.2 in files, and av_2 in symbols.
func TestTargetWithADotInItsName(t *testing.T) {
	wrapCompiler(t, `
		"$REAL" "$@" || exit
		while [ $# -gt 1 ] && [ "$1" != -o ]; do shift; done
		[ $# -gt 1 ] || exit 0
		cd "$(dirname "$2")"
		LC_ALL=C sed -i s/_avx2/_av_2/g out*
		for file in out_avx2.*; do mv "$file" "out_av.2.${file##*.}"; done`)
	f := newFixture(t)
	f.write("k.ispc", scale)
	f.succeeds("-target", "sse2-i32x4,avx2-i32x8", "k.ispc")
	assert.Contains(t, f.read(bindingsFile), scaleAPI)
	assert.Contains(t, f.read(bindingsFile), "_ispcgen_isa_av_2(void)")
	assert.NotContains(t, f.read(bindingsFile), "weft_run")
}
