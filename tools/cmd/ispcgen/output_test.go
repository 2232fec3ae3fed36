package main

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestOutputIsTheSameWhereverAndHoweverTheSourceIsSaved(t *testing.T) {
	compiling(t)
	const source = "#include \"sub dir/check.isph\"\n" + scale
	const include = "export void check(uniform int n) {\n    assert(n > 0);\n}\n"
	clean, messy := newFixture(t), newFixtureIn(t, "my 'größe' 100% module")
	clean.write("k.ispc", source)
	clean.write("inc/sub dir/check.isph", include)
	messy.write("k.ispc", "\ufeff"+strings.ReplaceAll(source, "\n", "\r\n"))
	messy.write("inc/sub dir/check.isph", "\ufeff"+strings.ReplaceAll(include, "\n", "\r\n"))

	clean.succeeds("-target", "sse2-i32x4,avx2-i32x8", "-Iinc", "k.ispc")
	messy.succeeds(filepath.Join(messy.dir, "k.ispc"), "-I", filepath.Join(messy.dir, "inc"), "-target=sse2-i32x4,avx2-i32x8")
	assert.Contains(t, clean.read(bindingsFile), scaleAPI)
	assert.Equal(t, clean.outputs(), messy.outputs())
}

func TestAPreprocessedFileBindsByItsOwnText(t *testing.T) {
	compiling(t)
	f := newFixture(t)
	for _, original := range []string{"a.ispc", "z.ispc"} {
		f.write(original, strings.Replace(scale, "len values n", "name Stale", 1))
	}
	f.write("broken.ispc", "//ispcgen:nonsense\n")
	for _, marker := range []string{`# 1 "a.ispc"`, `#line 1 "./z.ispc"`, `# 1 "missing.ispc" 1`, `# 1 "k.ispc"`, `# 1 "broken.ispc"`, "# 1 \"./\"\n# 1 \"a.ispc\"", "#line 40"} {
		f.write("k.ispc", marker+"\n"+scale)
		f.succeeds("-target", "sse2-i32x4", "k.ispc", "--", "--nocpp")
		assert.Contains(t, f.read(bindingsFile), scaleAPI, marker)
	}
}

func TestAnIncludedFileCountsThoughALineDirectiveNamesIt(t *testing.T) {
	compiling(t)
	f := newFixture(t)
	f.write("inc/inner.isph", scale)
	f.write("inc/outer.isph", "#include <inner.isph>\n")
	f.write("k.ispc", "#if 0\n#line 1 \"inc/inner.isph\"\n#line 1 \"inc/outer.isph\"\n#endif\n#include \"inc/outer.isph\"\n")
	f.succeeds("-target", "sse2-i32x4", "-Iinc", "k.ispc")
	assert.Contains(t, f.read(bindingsFile), scaleAPI)
}

// Each source has a right directive for stereo, and a wrong one where its line number might lead.
func TestLineDirectivesNeverLeadToAnotherFunctionsLength(t *testing.T) {
	compiling(t)
	const (
		body   = "(uniform float v[], uniform int n) { v[0] = n; }\n"
		wrong  = "//ispcgen:len v 111\nexport void stereo" + body
		right  = "//ispcgen:len v 222\nexport void stereo" + body
		chosen = "#ifdef MONO\n" + wrong + "#else\n" + right + "#endif\n"
		macros = "#define FILL(name) export void name" + body + "//ispcgen:len v 111\nFILL(mono)\n//ispcgen:len v 222\nFILL(stereo)\n"
	)
	f := newFixture(t)
	f.write("old.isph", wrong)
	f.write("é/macros.isph", "#ifdef MONO\n"+wrong+"#else\n"+macros+"#endif\n")
	f.write("renumbered.isph", "#line 1\n\n\n\n\n//ispcgen:len v 111\nFILL(third)\n")
	for source, ambiguous := range map[string]bool{
		"\n\n#line 1\n" + chosen:                                                           false,
		"\n#line 1\n" + macros:                                                             false,
		"#line 1 \"k.ispc.in\"\n" + macros:                                                 false,
		"#include \"é/macros.isph\"\n":                                                     false,
		"#line 1 \"src\\\\k.in\"\n" + macros:                                               false,
		"\n" + macros + "#include \"renumbered.isph\"\n":                                   false,
		"#line __LINE__\n" + right:                                                         false,
		"#ifndef GUARD\n#line 1\n" + macros + "#endif\n":                                   false,
		"#line __LINE__ \"old.isph\"\n" + right:                                            true,
		"#if 1\n#line 1\n#endif\n" + macros:                                                true,
		"#define ORIGIN \"old.isph\"\n#line 1 ORIGIN\n" + right:                            true,
		"#if 0\n#include \"old.isph\"\n#else\n#line 1 \"old.isph\"\n" + right + "#endif\n": true,
	} {
		if f.write("k.ispc", source); ambiguous {
			f.fails("has another signature", "-target", "sse2-i32x4", "-only", "stereo", "k.ispc")
			continue
		}
		f.succeeds("-target", "sse2-i32x4", "-only", "stereo", "k.ispc")
		assert.Contains(t, f.read(bindingsFile), "222", source)
	}
}

// The header includes "../inner.isph", and a decoy lies wherever that would lead if links were plain folders.
func TestAnIncludeIsFoundThroughALinkAsTheCompilerFindsIt(t *testing.T) {
	compiling(t)
	for name, c := range map[string]struct {
		from, include string // the package and the -I folder; a leading slash is the module's parent
		recorded      string // the name of the inner header
	}{
		"a linked folder":                 {"/module/a/pkg", "link", "link/../inner.isph"},
		"dots after a link":               {"/module/a/pkg", "link/../inc", "link/../inner.isph"},
		"a linked module":                 {"/via/a/pkg", "link", "link/../inner.isph"},
		"a linked package":                {"/module/pkg", "../real/inc", "../real/inner.isph"},
		"a linked package and folder":     {"/module/pkg", "../up", "../up/../inner.isph"},
		"an absolute folder":              {"/via/a/pkg", "/module/a/real/inc", "../real/inner.isph"},
		"an absolute folder, with a link": {"/module/a/pkg", "/via/a/real/inc", "../real/inner.isph"},
		"an absolute link":                {"/via/a/pkg", "/module/a/pkg/link", "link/../inner.isph"},
		"a link into the module":          {"/module/a/pkg", "/outside/in", "../real/inner.isph"},
		"a link out of the module":        {"/module/a/pkg", "out", "out/../inner.isph"},
		"dots out of a linked module":     {"/outside/via/a/pkg", "../../../outside/inc", "../../../outside/inner.isph"},
	} {
		t.Run(name, func(t *testing.T) {
			root := fixture{t, t.TempDir()}
			root.write("module/go.mod", "module example.com/m\n")
			root.write("module/a/pkg/doc.go", "package kernels\n")
			root.write("module/a/pkg/k.ispc", "#include \"outer.isph\"\n")
			decoy := strings.Replace(scale, "len values n", "name Decoy", 1)
			for dir, text := range map[string]string{
				"module": scale, "module/a/real": scale, "outside": scale, "module/a": decoy, "module/a/pkg": decoy, "module/real": decoy,
			} {
				root.write(dir+"/inc/outer.isph", "#include \"../inner.isph\"\n")
				root.write(dir+"/inner.isph", text)
			}
			for link, target := range map[string]string{
				"via": "module", "outside/via": "../module", "outside/in": "../module/a/real/inc", "module/pkg": "a/pkg",
				"module/a/up": "../inc", "module/a/pkg/link": "../real/inc", "module/a/pkg/out": "../../../outside/inc",
			} {
				require.NoError(t, os.Symlink(target, filepath.Join(root.dir, link)))
			}
			if strings.HasPrefix(c.include, "/") {
				c.include = root.dir + c.include
			}
			f := fixture{t, root.dir + c.from}
			f.succeeds("-I"+c.include, "-I./missing/", "k.ispc")
			bindings := f.read(bindingsFile)
			assert.Contains(t, bindings, scaleAPI)
			assert.NotContains(t, bindings, root.dir)
			assert.Contains(t, bindings, " \""+c.recorded+"\"\n")

			require.NoError(t, os.WriteFile(f.dir+"/"+c.recorded, []byte(decoy), 0o644)) // Join would take out the dots
			f.fails(c.recorded+" changed", "-check", "-I"+c.include, "-I./missing/", "k.ispc")
		})
	}
}

func TestALineDirectiveThroughALinkIsNotTakenForItsNamesake(t *testing.T) {
	compiling(t)
	f := newFixture(t)
	f.write("k.ispc", "#line 1 \"link/../inner.isph\"\n#include \"inner.isph\"\n")
	f.write("inner.isph", scale)
	f.write("real/inner.isph", strings.Replace(scale, "len values n", "len values 1", 1))
	f.write("real/inc/empty.isph", "")
	require.NoError(t, os.Symlink("real/inc", filepath.Join(f.dir, "link")))
	f.succeeds("k.ispc")
	assert.Contains(t, f.read(bindingsFile), `"values", values, binding.Int(n))`)
}

func TestAPrototypeThatMayNotHaveBeenCompiledAddsNoDirective(t *testing.T) {
	compiling(t)
	const prototype = "export void scale(uniform float values[], uniform int n, uniform float k);\n"
	f := newFixture(t)
	f.write("k.ispc", "#define HEADER \"made.isph\"\n#include HEADER\n"+scale)
	f.write("made.isph", "#line 1 \"template.isph\"\n"+prototype)
	f.write("template.isph", "//ispcgen:len values n\n"+prototype)
	f.succeeds("k.ispc")
	f.write("template.isph", "//ispcgen:optional values\n"+prototype)
	f.fails("template.isph:1: ispcgen:optional may not be in force", "k.ispc")
}

func TestAFileWithTwoNamesIsReadOnce(t *testing.T) {
	compiling(t)
	f := newFixture(t)
	f.write("k.ispc", "#include \"head.isph\"\n#include \"link/outer.isph\"\n")
	f.write("real/outer.isph", "#include \"../head.isph\"\n")
	head, _, _ := strings.Cut(scale, "    foreach")
	f.write("head.isph", "#ifndef HEAD\n#define HEAD\n"+head+"#include \"body.isph\"\n}\n#endif\n#define UNGUARDED\n")
	f.write("body.isph", "values[n-1] = k;\n")
	require.NoError(t, os.Symlink("real", filepath.Join(f.dir, "link")))
	f.succeeds("k.ispc")
	assert.Contains(t, f.read(bindingsFile), scaleAPI)
}

func TestALinkToTheModuleDoesNotChangeAPathThatLeavesIt(t *testing.T) {
	compiling(t)
	root := fixture{t, resolved(t.TempDir())}
	root.write("module/go.mod", "module example.com/m\n")
	root.write("module/pkg/doc.go", "package kernels\n")
	root.write("module/pkg/k.ispc", "#include \"scale.isph\"\n")
	root.write("outside/scale.isph", scale)
	require.NoError(t, os.Symlink("module", filepath.Join(root.dir, "via")))
	linked, plain := fixture{t, root.dir + "/via/pkg"}, fixture{t, root.dir + "/module/pkg"}
	linked.succeeds("-I"+linked.dir+"/../../outside", "k.ispc")
	plain.succeeds("-check", "-I"+plain.dir+"/../../outside", "k.ispc")
}

func TestDotsAfterADeepLinkStayInTheModule(t *testing.T) {
	compiling(t)
	f := fixture{t, t.TempDir()}
	f.write("go.mod", "module example.com/m\n")
	f.write("doc.go", "package kernels\n")
	f.write("k.ispc", "#include \"scale.isph\"\n")
	f.write("third/lib/inc/empty.isph", "")
	f.write("third/common/scale.isph", scale)
	require.NoError(t, os.Symlink("third/lib/inc", filepath.Join(f.dir, "link")))
	f.succeeds("-I"+f.dir+"/link/../../common", "k.ispc")
	assert.Contains(t, f.read(bindingsFile), " -I link/../../common")
}

func TestFailureLeavesTheOldOutput(t *testing.T) {
	compiling(t)
	f := newFixture(t)
	f.write("k.ispc", scale)
	f.succeeds("k.ispc")
	before := f.outputs()
	f.write("bad.isph", "\n\nint int;\n")
	for source, want := range map[string]string{
		"#include \"missing.isph\"\n" + scale: "k.ispc:1:10: fatal error: 'missing.isph' file not found",
		scale + "#error stop\n":               "k.ispc:7:2: error: stop",
		scale + "void f() { g(); }":           "k.ispc:7:12: Error: ",
		scale + "#include \"bad.isph\"\n":     "bad.isph:3:",
		scale + "export void scale() {}":      "k.ispc:7:",
		"//ispcgen:len values n\n\n" + scale:  "k.ispc:1: ispcgen:len must stand directly above",
	} {
		f.write("k.ispc", source)
		f.fails(want, "k.ispc", "--", "--woff")
		require.Equal(t, before, f.outputs())
	}
	f.write("k.ispc", scale)
	f.fails("multiple variants", "-target", "avx2-i32x4,avx2-i32x8", "k.ispc")
	assert.Equal(t, before, f.outputs())
}

func TestOnlyItsOwnFilesAreReplaced(t *testing.T) {
	compiling(t)
	f := newFixture(t)
	f.write("old.ispc", scale)
	f.write("New.v2.ispc", scale)
	f.write(stubsFile, "package kernels\n")
	f.fails("ispc_other.go was not written by ispcgen", "old.ispc")
	assert.Equal(t, map[string]string{stubsFile: "package kernels\n"}, f.outputs())

	require.NoError(t, os.Remove(filepath.Join(f.dir, stubsFile)))
	f.write("ispc_mine_linux_amd64.syso", "the user's")
	f.succeeds("-target", "sse4-i32x4", "old.ispc")
	f.write("doc.go", "package renamed\n")
	f.succeeds("New.v2.ispc")
	assert.ElementsMatch(t, []string{bindingsFile, stubsFile, "ispc_new_v2_linux_amd64.syso", "ispc_mine_linux_amd64.syso"},
		slices.Collect(maps.Keys(f.outputs())))
	assert.Contains(t, f.read(stubsFile), "package renamed\n")
}

func TestCheck(t *testing.T) {
	needCompiler(t)
	f := newFixture(t)
	f.write("k.ispc", "#include \"n.isph\"\n"+scale)
	f.write("n.isph", "#define N 1\n")
	f.fails("stale", "-check", "k.ispc")
	assert.Empty(t, f.outputs())
	f.succeeds("k.ispc")
	fresh := f.outputs()
	f.succeeds("-check", "k.ispc")

	// Only generating again can notice this one.
	f.write(stubsFile, fresh[stubsFile]+"// edited\n")
	f.fails("ispc_other.go would change", "-check", "k.ispc")
	f.write(stubsFile, fresh[stubsFile])

	t.Setenv("ISPC", filepath.Join(f.dir, "no-such-compiler"))
	f.fails("no ispc compiler", "k.ispc")
	t.Setenv("ISPCGEN_CHECK", "1")
	f.succeeds("k.ispc")
	f.fails("stale", "-O3", "k.ispc")
	for _, name := range []string{"k.ispc", "n.isph", bindingsFile, "ispc_k_linux_amd64.syso"} {
		old := f.read(name)
		f.write(name, "\n"+old)
		f.fails("stale", "k.ispc")
		f.write(name, old)
	}
	assert.Equal(t, fresh, f.outputs())

	for _, name := range []string{"k.ispc", bindingsFile, stubsFile} { // as git checks them out on Windows
		f.write(name, strings.ReplaceAll(f.read(name), "\n", "\r\n"))
	}
	f.succeeds("k.ispc")
}

func TestPlatformsAddUp(t *testing.T) {
	compiling(t)
	f := newFixture(t)
	f.write("k.ispc", scale)
	f.succeeds("k.ispc")
	// Stand in for a machine whose compiler makes objects for macOS.
	f.write("ispc_darwin_arm64.go", strings.ReplaceAll(f.read(bindingsFile), "_linux_amd64", "_darwin_arm64"))
	f.write("ispc_k_darwin_arm64.syso", f.read("ispc_k_linux_amd64.syso"))
	assert.Empty(t, f.succeeds("k.ispc"))
	assert.Contains(t, f.read(stubsFile), "//go:build !cgo || !((darwin && arm64) || (linux && amd64))\n")

	f.write("k.ispc", scale+"// changed\n")
	assert.Contains(t, f.succeeds("k.ispc"), "k.ispc changed after generating for darwin/arm64")
	f.fails("darwin/arm64", "-check", "k.ispc")
	assert.Contains(t, f.outputs(), "ispc_k_darwin_arm64.syso")
}

func TestFlagsReachTheCompiler(t *testing.T) {
	compiling(t)
	f := newFixture(t)
	f.write("k.ispc", "export uniform float NAME(uniform size_t n) { return sin((uniform float)n); }")
	f.succeeds("-DNAME=wave", "-O1", "-g", "-instrument", "-math-lib", "system", "-addressing", "32", "k.ispc")
	assert.Contains(t, f.read(bindingsFile), "func Wave(n uint32) float32")
	assert.Contains(t, f.read(bindingsFile), "weft_run_as(")
	for _, want := range []string{".debug_info", "\x00ISPCInstrument\x00", "\x00sinf\x00"} {
		assert.Contains(t, f.read("ispc_k_linux_amd64.syso"), want)
	}
}

func TestMistakesOnTheCommandLine(t *testing.T) {
	f := newFixture(t)
	f.write("k.ispc", scale)
	for args, want := range map[string]string{
		"":                          "name at least one ISPC file",
		"missing.ispc":              "missing.ispc: ",
		".":                         ". is not a file",
		"k.ispc ./k.ispc":           "k.ispc is listed twice",
		"-O7 k.ispc":                "-O is 0, 1, 2 or 3",
		"-addressing 16 k.ispc":     "-addressing is 32 or 64",
		"-goarch wasm k.ispc":       "cannot generate for linux/wasm",
		"-target host k.ispc":       "would tie the objects to this machine",
		"k.ispc -- --addressing=32": "use ispcgen's -addressing",
		"k.ispc -- --quiet":         "drop --quiet",
		"k.ispc --opt=disable-fma":  "go after --",
	} {
		f.fails(want, strings.Fields(args)...)
	}
	f.fails("a generic target cannot be chosen at run time", "-target", "avx2-i32x8,generic-i32x4", "k.ispc")

	f.write("doc.go", "package kernels\n\n//go:generate go tool ispcgen k.ispc\n//go:generate go tool ispcgen other.ispc\n")
	f.fails("doc.go:4: a package has one set of bindings", "k.ispc")
	assert.Empty(t, f.outputs())
}
