package main

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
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
	assert.Regexp(t, `^k.ispc:7: note: clear takes cells as a plain pointer.*//ispcgen:len cells LENGTH.* one value .*//ispcgen:len cells 1.*\n$`, messages)
	assert.Contains(t, f.read(bindingsFile), "func Clear(cells, n *int32)")
}

func TestAnnotationsDocCommentWins(t *testing.T) {
	compiling(t)
	f := newFixture(t)
	f.write("lib/lib.ispc", `
		// Declared by the library.
		export void declared();
		export void declared() {}
		/* Defined by the library. */
		export void defined() {}
		/* Kept from the library. */
		export void kept(uniform int a[]) {}`)
	f.write("k.ispc", `#include "lib/lib.ispc"
		// Declared is mine.
		export void declared();
		// Defined is mine.
		export void defined();
		//
		//ispcgen:len a 1
		export void kept(uniform int a[]);

		// Forward declarations.
		export void own();
		// Own is described at its body.
		export void own() {}
		// Amended at first.
		export void amended() {}
		// Amended is described later.
		export void amended();`)
	assert.Empty(t, f.succeeds("./k.ispc", "--", "--woff"))
	for _, want := range []string{
		"Declared is mine.\nfunc Declared(", "Defined is mine.\nfunc Defined(", "Kept from the library.\nfunc Kept(",
		"Own is described at its body.\nfunc Own(", "Amended is described later.\nfunc Amended(",
	} {
		assert.True(t, strings.Contains(f.read(bindingsFile), want), want)
	}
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
			"a.ispc:1: S is only declared here, but at b.ispc:1 it has bools, slices or alignment",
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

func TestOnlyKernelsThatCouldReadThreadIndexWaitForOne(t *testing.T) {
	compiling(t)
	const tasks = `
		extern "C" void report(uniform int);
		static task void ignore(uniform int &x) { x = threadCount + taskIndex; report(x); }
		static task void read(uniform int &x) { report(threadIndex); }
		static task void above(uniform int &x) { launch[2] read(x); }
		static noinline void start(uniform int &x) { launch above(x); }
		void (* uniform hook)() = NULL;
		typedef task void (* uniform Task)(uniform int &x);
		Task chosen = read;

		export void ignores(uniform int &x) { launch[4] ignore(x); }
		export void reads(uniform int &x) { launch[4] read(x); }
		export void reads_below(uniform int &x) { if (x) start(x); }
		export void calls_pointer(uniform int &x) { hook(); }
		export void launches_pointer(uniform int &x) { launch chosen(x); }`
	const caller = `
		void elsewhere(uniform int &x);
		export void calls_out(uniform int &x) { elsewhere(x); }`
	callee := func(value string) string {
		return `static task void t(uniform int &x) { x = ` + value + `; }
			void elsewhere(uniform int &x) { launch t(x); }
			export void calls_in(uniform int &x) { elsewhere(x); }`
	}
	for _, c := range []struct {
		k, other string
		ignoring []string
	}{
		{tasks, callee("taskIndex"), []string{"Ignores", "CallsIn"}},
		{caller, callee("taskIndex"), []string{"CallsOut", "CallsIn"}},
		{caller, callee("threadIndex"), nil},
		{`extern "C" void calls_in(uniform int &x); export void through_c(uniform int &x) { calls_in(x); }`, callee("threadIndex"), nil},
		{`task void far(uniform int &x); export void launches_out(uniform int &x) { launch far(x); }`, `task void far(uniform int &x) { x = threadIndex; }`, nil},
	} {
		f := newFixture(t)
		f.write("k.ispc", c.k)
		f.write("other.ispc", c.other)
		f.succeeds("k.ispc", "other.ispc")
		var ignoring []string
		for function := range strings.SplitSeq(f.read(bindingsFile), "\nfunc ") {
			if name, _, _ := strings.Cut(function, "("); strings.Contains(function, "binding.BeginIgnoringIndex()") {
				ignoring = append(ignoring, name)
			}
		}
		assert.ElementsMatch(t, c.ignoring, ignoring)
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
}

func TestOnlyFunctionsThatCouldCallGoAreGuarded(t *testing.T) {
	compiling(t)
	f := newFixture(t)
	f.write("a.ispc", `
		extern "C" void report(uniform int);
		extern "C" void c_helper();
		extern "C" void never_called();
		extern "C" void in_b();
		extern "C" float takes_a_gang(float);
		extern "C" uniform int rand();
		export void run(uniform float x[8]) { report(rand()); c_helper(); in_b(); x[programIndex] = takes_a_gang(x[programIndex]); }`)
	f.write("b.ispc", `export void in_b() {}`)
	guarded := func() []string { return regexp.MustCompile(`__asm__\(.*\)`).FindAllString(f.read(bindingsFile), -1) }
	f.succeeds("a.ispc", "b.ispc")
	assert.Equal(t, []string{`__asm__("c_helper")`, `__asm__("report")`}, guarded())
	f.succeeds("-nocallback", "c_*", "a.ispc", "b.ispc")
	assert.Equal(t, []string{`__asm__("report")`}, guarded())
	f.fails("were made with", "-check", "a.ispc", "b.ispc")
	f.fails(`"c_hepler" matches no`, "-nocallback", "c_hepler", "a.ispc", "b.ispc")
}

func TestGoCannotDefineAFunctionThatPassesVaryingValues(t *testing.T) {
	compiling(t)
	const hook = "package kernels\n\nimport \"C\"\n\n//export hook\nfunc hook(i C.int) {}\n"
	f := newFixture(t)
	f.write("hook.go", hook)
	f.write("k.ispc", `extern "C" void hook(varying int * uniform); export void f() { int i = 1; hook(&i); }`)
	f.succeeds("k.ispc")
	f.write("k.ispc", `extern "C" void hook(int); export void f() {}`)
	f.succeeds("k.ispc")

	const want = "hook.go:5: k.ispc declares hook with a parameter or result that Go cannot"
	f.write("k.ispc", `extern "C" int hook(uniform int); export void f(uniform int a[4]) { a[programIndex] = hook(1); }`)
	f.fails(want, "k.ispc")
	f.write("k.ispc", `extern "C" void hook(int); export void f() { hook(programIndex); }`)
	f.fails(want, "k.ispc")
	f.fails(want, "-target", "sse2-i32x4,avx2-i32x8", "k.ispc")

	// On this platform, it is left to C.
	f.write("hook.go", "//go:build windows\n\n"+hook)
	assert.Empty(t, f.succeeds("k.ispc"))
}

func TestKernelsThatAdvanceNoPointerAreKnown(t *testing.T) {
	compiling(t)
	source := `
		struct S { uniform float * uniform p; int n; };
		extern "C" void elsewhere(uniform S * uniform);
		noinline uniform float * uniform after(uniform float p[]) { return p + 1; }
		task void fill(uniform S s[]) { foreach (i = 0 ... s->n) s->p[i] = i; }
		task void skip(uniform S s[]) { s[taskIndex].p++; }
`
	assigns := []string{
		"s->p = a;",
		"s[0] = s[1];",
		"foreach (i = 0 ... n) if (a[i] > 0) s->p[i] += a[i]; s->p = s[1].p; s->n++;",
		"launch[n] fill(s); sync; s->p = a;",
	}
	advances := []string{
		"s->p += n;",
		"s->p = after(s->p);",
		"s->p = (uniform float * uniform)((uniform int64)s->p + n);",
		"foreach (i = 0 ... n) s[i].p++;",
		"foreach (i = 0 ... n) if (a[i] > 0) s[i].p += s[i].n;",
		"atomic_add_global((uniform int64 * uniform)&s->p, (uniform int64)4);",
		"launch[n] skip(s);",
		"elsewhere(s);",
	}
	bodies := slices.Concat(assigns, advances)
	for i, body := range bodies {
		source += fmt.Sprintf("//ispcgen:len s,a n\n//ispcgen:len s.p s.n\nexport void k%d(uniform S s[], uniform float a[], uniform int n) { %s }\n", i, body)
	}
	for _, target := range []string{"sse2-i32x4", "avx2-i32x8", "avx512skx-i32x16"} {
		f := newFixture(t)
		f.write("k.ispc", source)
		f.succeeds("-target", target, "k.ispc", "--", "--woff")
		wrappers := strings.Split(f.read(bindingsFile), "\nfunc K")[1:]
		require.Len(t, wrappers, len(bodies))
		for i, wrapper := range wrappers {
			assert.Equal(t, i < len(assigns), strings.Contains(wrapper, "binding.Assigned("), "%s: %s", target, bodies[i])
		}
	}
}

func TestNoDefinitionCapturesACFunction(t *testing.T) {
	const one, two = "sse2-i32x4", "sse2-i32x4,avx2-i32x8"
	const release = "export void release(uniform int * uniform p) { delete p; }"
	for name, c := range map[string]struct{ targets, a, b, want string }{
		"in another file":        {two, "export void free(uniform int id) {}", release, "a.ispc: free would take the place of C's free, which b.ispc uses"},
		"in its own file":        {two, "export void free(uniform int id) {}" + release, "", "C's free, which a.ispc uses"},
		"with one target":        {one, "export void puts(uniform int id) {}", "", "C's puts, which compiled code may use"},
		"when it is skipped":     {one, "//ispcgen:skip\nexport void free(uniform int id) {}" + release, "", "C's free"},
		"that assert uses":       {two, "export uniform int abort(uniform int job) { return job; }", "export void a(uniform int n) { assert(n > 0); }", "C's abort"},
		"from the maths library": {two, "export void erff() {}", `extern "C" uniform float erff(uniform float); export uniform float e(uniform float x) { return erff(x); }`, "C's erff, which b.ispc uses"},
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

func TestVariableDoesNotCaptureACFunction(t *testing.T) {
	compiling(t)
	f := newFixture(t)
	f.write("a.ispc", "uniform int free; export void reset() { free = 0; }")
	f.write("b.ispc", "export void release(uniform int &x) { delete &x; }")
	if status, messages := f.run("a.ispc", "b.ispc"); status != 0 {
		assert.Contains(t, messages, "a.ispc: free would take the place of C's free")
	} else { // the compiler gave the variable another name
		assert.NotContains(t, f.read("ispc_b_linux_amd64.syso"), "_free\x00")
	}
}

func TestExternCReachesAnExportOfAnotherFile(t *testing.T) {
	for _, targets := range []string{"sse2-i32x4", "sse2-i32x4,avx2-i32x8"} {
		t.Run(targets, func(t *testing.T) {
			compiling(t)
			f := newFixture(t)
			f.write("a.ispc", "export uniform int random_seed() { return 4; }")
			f.write("b.ispc", `extern "C" uniform int random_seed(); export uniform int roll() { return random_seed(); }`)
			f.succeeds("-target", targets, "a.ispc", "b.ispc")
			caller := f.read("ispc_b_linux_amd64.syso") + f.outputs()["ispc_b_avx2_linux_amd64.syso"]
			assert.Regexp(t, `\x00ispcgen_[0-9a-f]+_random_seed\x00`, caller)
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

func TestOpaqueStructComesWithItsReason(t *testing.T) {
	compiling(t)
	f := newFixture(t)
	f.write("k.ispc", "struct Rng { varying int state; };\nexport void seed(uniform Rng * uniform r) {}")
	assert.Regexp(t, `^k.ispc:2: note: Rng is opaque, because Rng.state is varying.*\n$`, f.succeeds("k.ispc", "--", "--woff"))
}

func TestStructHasOneFormInAllFiles(t *testing.T) {
	compiling(t)
	f := newFixture(t)
	const types = "struct Session { bool open; }; struct Row { uniform int * uniform cells; int n; };\n"
	f.write("a.ispc", types+"export void close(uniform Session &s) { s.open = false; }\nexport void clear(uniform Row &r) {}")
	f.write("b.ispc", types+"export uniform Session * uniform open() { return NULL; }\n//ispcgen:len r.cells r.n\nexport void fill(uniform Row &r) {}")
	f.fails("a.ispc:3: clear: r.cells is a slice in Go, as it has a length elsewhere", "a.ispc", "b.ispc")
	f.succeeds("-skip", "clear", "a.ispc", "b.ispc")
	assert.Contains(t, f.read(bindingsFile), "type Session struct{ _ cgo.Incomplete }")
}

func TestOnlyAndSkip(t *testing.T) {
	compiling(t)
	f := newFixture(t)
	f.write("k.ispc", "export void sum_rows() {} export void sum_all() {} export void blur() {} export void lanes(varying int v[]) {}")
	for flags, want := range map[string][]string{
		"-skip lanes":                          {"Blur", "SumAll", "SumRows"},
		"-only blur,sum_all":                   {"Blur", "SumAll"},
		"-only sum_* -only blur -skip sum_all": {"Blur", "SumRows"},
	} {
		f.succeeds(append(strings.Fields(flags), "k.ispc")...)
		var got []string
		for _, m := range regexp.MustCompile(`// (\w+) calls the ISPC function`).FindAllStringSubmatch(f.read(stubsFile), -1) {
			got = append(got, m[1])
		}
		assert.ElementsMatch(t, want, got, flags)
		f.fails("stale", "-check", "-only", "blur", "k.ispc")
	}
	f.fails(`no exported function matches "Blur"`, "-only", "Blur", "k.ispc")
}

// Each kernel takes a and b, and leaves a alone.
func TestOverlapIsCheckedUnlessBothArgumentsAreOnlyRead(t *testing.T) {
	compiling(t)
	const helpers = `
		extern "C" void elsewhere(uniform int * uniform);
		uniform int * uniform kept;
		struct Block { int cells[64]; };
		uniform Block block;
		noinline int peek(uniform int p[], int i) { return p[i]; }
		noinline void poke(uniform int p[], int i) { p[i] = 1; }
		noinline uniform int * uniform after(uniform int p[]) { return p + 1; }
		task void work(uniform int p[]) { p[taskIndex] = 1; }
`
	reads := []string{
		"foreach (i = 0 ... n) sum += a[i] * b[i];",
		"foreach (i = 0 ... n) if (a[i] > 0) sum += b[a[i]];",
		"sum = peek(b, a[programIndex]);",
		"block = *((uniform Block * uniform)b);",
		"int * varying p = programIndex < n ? a : b; sum = *p;",
	}
	writes := []string{
		"b[0] = a[0];",
		"foreach (i = 0 ... n) if (a[i] > 0) b[i] = 1;",
		"foreach (i = 0 ... n) b[a[i]] = i;",
		"poke(b, a[programIndex]);",
		"*after(b) = 1;",
		"*((uniform Block * uniform)b) = block;",
		"uniform int * uniform p = n > 0 ? b : kept; *p = 1;",
		"*((uniform int * uniform)((uniform int64)b + n)) = 1;",
		"atomic_add_global(b, 1);",
		"memset(b, 0, n);",
		"packed_store_active(b, a[programIndex]);",
		"streaming_store(b, a[programIndex]);",
		"kept = b;",
		"elsewhere(b);",
		"launch[n] work(b);",
		"\n#if TARGET_WIDTH == 8\nb[0] = 1;\n#endif\n",
	}
	source := helpers
	for i, body := range slices.Concat(reads, writes) {
		source += fmt.Sprintf("//ispcgen:len a,b n\nexport uniform int k%d(uniform int a[], uniform int b[], uniform int n) { int sum = 0; %s return reduce_add(sum); }\n", i, body)
	}
	f := newFixture(t)
	f.write("k.ispc", source)
	f.succeeds("-target", "sse2-i32x4,avx2-i32x8,avx512skx-i32x16", "k.ispc", "--", "--woff")
	wrappers := strings.Split(f.read(bindingsFile), "\nfunc K")[1:]
	require.Len(t, wrappers, len(reads)+len(writes))
	for i, body := range slices.Concat(reads, writes) {
		assert.Equal(t, i >= len(reads), strings.Contains(wrappers[i], "binding.Disjoint"), body)
	}
}

func TestAConstantMayAppearOnlyInAnOutlen(t *testing.T) {
	compiling(t)
	f := newFixture(t)
	f.write("k.ispc", "#define CHANNELS 3\nstruct Row { uniform int * uniform cells; int n; };\n"+
		"//ispcgen:len r.cells r.n\n//ispcgen:outlen r.cells r.n*CHANNELS\nexport void widen(uniform Row &r) { r.n = 0; }")
	f.succeeds("k.ispc")
}
