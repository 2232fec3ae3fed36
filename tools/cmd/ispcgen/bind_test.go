package main

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var (
	flagsComment = regexp.MustCompile(`^// flags: (.*)`)
	wantComment  = regexp.MustCompile(`// (go|error): (.*)`)
)

// Each file in testdata says in its comments what must come of it: "go:" gives
// a line of the API, and "error:" the start of the one message about its line.
func TestBindings(t *testing.T) {
	paths, err := filepath.Glob("testdata/*.ispc")
	require.NoError(t, err)
	require.NotEmpty(t, paths)
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			compiling(t)
			text, err := os.ReadFile(path)
			require.NoError(t, err)
			f := newFixture(t)
			f.write("k.ispc", string(text))
			args := []string{"k.ispc", "--", "--woff"}
			if m := flagsComment.FindSubmatch(text); m != nil {
				args = append(strings.Fields(string(m[1])), args...)
			}
			status, messages := f.run(args...)

			var api, refusals []string
			for i, line := range strings.Split(string(text), "\n") {
				if m := wantComment.FindStringSubmatch(line); m != nil && m[1] == "go" {
					api = append(api, m[2])
				} else if m != nil {
					refusals = append(refusals, fmt.Sprintf("k.ispc:%d: %s", i+1, m[2]))
				}
			}
			if refusals != nil {
				assert.Equal(t, 1, status)
				assert.Equal(t, len(refusals), strings.Count(messages, "\n"), messages)
				for _, want := range refusals {
					assert.Contains(t, messages, want)
				}
				assert.Empty(t, f.outputs())
				return
			}
			require.Zero(t, status, messages)
			require.NotEmpty(t, api)
			for _, name := range []string{bindingsFile, stubsFile} {
				code := strings.Join(strings.Fields(f.read(name)), " ")
				for _, want := range api {
					assert.Contains(t, code, want, name)
				}
			}
		})
	}
}

func TestPlainPointerComesWithAdvice(t *testing.T) {
	compiling(t)
	f := newFixture(t)
	f.write("k.ispc", scale+"export void clear(uniform int cells[], uniform int &n) {}\n")
	messages := f.succeeds("k.ispc")
	assert.Regexp(t, `^k.ispc:7: note: clear takes cells as a plain pointer.*//ispcgen:len cells LENGTH.*\n$`, messages)
	assert.Contains(t, f.read(bindingsFile), "func Clear(cells, n *int32)")
}

func TestMacroWithTwoValuesIsRefused(t *testing.T) {
	compiling(t)
	f := newFixture(t)
	f.write("k.ispc", "#define N 16\nexport void f(uniform int a[N]) {}\n#define N 4\n")
	const want = "k.ispc:2: the value of N here cannot be known, because of a second #define N"
	f.fails(want, "k.ispc")
	f.fails(want, "k.ispc", "--", "--woff")
}

func TestCommentsStayText(t *testing.T) {
	compiling(t)
	f := newFixture(t)
	f.write("k.ispc", "//go:build ignore\n//export F\n// +build ignore\n//line x.go:1\n// */ caf\xe9 \ufeff%d\nexport void f() {}\n")
	f.succeeds("k.ispc")
	assert.Contains(t, f.read(bindingsFile), "// go:build ignore\n// export F\n// \\+build ignore\n// line x.go:1\n// */ caf\ufffd %d\nfunc F()")
}

func TestFilesThatDisagree(t *testing.T) {
	for name, c := range map[string]struct{ a, b, want string }{
		"on a struct": {
			"struct P { int x; }; export void f(uniform P &p) {}",
			"\nstruct P { float x; }; export void g(uniform P &p) {}",
			"b.ispc:2: P is not the P that a.ispc:1 uses",
		},
		"on whether a struct with a bool is opaque": {
			"struct S; export void f(uniform S * uniform s) {}",
			"struct S { bool on; }; export void g(uniform S &s) {}",
			"a.ispc:1: S is only declared here, but at b.ispc:1 it has bools or alignment",
		},
		"on whether a struct with a vector is opaque": {
			"struct S { float<4> v; }; export void f(uniform S &s) {}",
			"struct S; export void g(uniform S * uniform s) {}",
			"b.ispc:1: S is only declared here",
		},
		"on who defines a function": {
			"void helper() {} export void f() {}",
			"void helper() {} export void g() {}",
			"b.ispc: helper is also defined by a.ispc; make it static",
		},
	} {
		t.Run(name, func(t *testing.T) {
			compiling(t)
			f := newFixture(t)
			f.write("a.ispc", c.a)
			f.write("b.ispc", c.b)
			f.fails(c.want, "a.ispc", "b.ispc")
		})
	}
}

func TestObjectsThatWouldNotLink(t *testing.T) {
	compiling(t)
	f := newFixture(t)
	f.write("k.ispc", "void helper(); export void f() { helper(); }")
	f.fails("k.ispc: helper is called but never defined", "k.ispc")
	f.write("k.ispc", "static void f() {}")
	f.fails("k.ispc: there is nothing to bind", "k.ispc")

	f.write("k.ispc", "export void square(uniform float16 &h) { h *= h; }")
	if status, messages := f.run("k.ispc"); status != 0 {
		assert.Contains(t, messages, "use half_to_float")
	} else { // later compilers call helpers that GCC has
		assert.NotContains(t, f.read("ispc_k_linux_amd64.syso"), "__gnu_h2f_ieee")
	}
}

func TestOnlyKernelsThatCouldLaunchOrCallGoUseTheBridge(t *testing.T) {
	compiling(t)
	f := newFixture(t)
	f.write("k.ispc", `
		extern "C" void report(uniform int);
		task void work() {}
		noinline void start() { launch work(); }
		void (* uniform hook)() = NULL;

		export void calls_c(uniform int &x) { report(x); }
		export void launches(uniform int &x) { if (x) start(); }
		export void calls_pointer(uniform int &x) { hook(); }
		export void plain(uniform double &x) { assert(x > 0); x = sin(x); }`)
	f.succeeds("k.ispc")
	code := f.read(bindingsFile)
	assert.Equal(t, []string{"C.call_calls_c", "C.call_launches", "C.call_calls_pointer"}, regexp.MustCompile(`C\.call_\w+`).FindAllString(code, -1))
	assert.Regexp(t, `#cgo nocallback \w+_plain\n`, code)
	assert.Contains(t, f.read("ispc_k_linux_amd64.syso"), "\x00report\x00")
}

func TestNoDefinitionCapturesACFunction(t *testing.T) {
	const one, two = "sse2-i32x4", "sse2-i32x4,avx2-i32x8"
	const release = "export void release(uniform int * uniform p) { delete p; }"
	for name, c := range map[string]struct{ targets, a, b, want string }{
		"in another file":        {two, "export void free(uniform int id) {}", release, "a.ispc: free would take the place of C's free, which b.ispc uses"},
		"in its own file":        {two, "export void free(uniform int id) {}" + release, "", "C's free, which a.ispc uses"},
		"with one target":        {one, "export void puts(uniform int id) {}", "", "C's puts, which compiled code may use"},
		"when it is skipped":     {one, "//ispcgen:skip\nexport void free(uniform int id) {}" + release, "", "C's free"},
		"that the user declares": {one, "export uniform int rand() { return 4; }", `extern "C" uniform int rand(); export uniform int roll() { return rand(); }`, "C's rand, which b.ispc uses"},
	} {
		t.Run(name, func(t *testing.T) {
			compiling(t)
			f := newFixture(t)
			f.write("a.ispc", c.a)
			f.write("b.ispc", c.b+"export void other() {}")
			f.fails(c.want, "-target", c.targets, "a.ispc", "b.ispc")
		})
	}
}

func TestMacroRenamesAnExportThatWouldCapture(t *testing.T) {
	compiling(t)
	f := newFixture(t)
	f.write("k.ispc", "//ispcgen:len ids 2\nexport void free(uniform int ids[]) {\n delete ids; }")
	f.succeeds("-Dfree=free_ids", "k.ispc")
	assert.Contains(t, f.read(bindingsFile), "func FreeIds(ids []int32)")
	assert.Contains(t, f.read("ispc_k_linux_amd64.syso"), "\x00free\x00")
}
