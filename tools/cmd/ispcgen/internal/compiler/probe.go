package compiler

import (
	"context"
	"fmt"
	"net/url"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"

	"example.com/weft.git/tools/cmd/ispcgen/internal/source"
)

// Answers are what the compiler says about a source file for one target.
type Answers struct {
	// Values holds each expression that came out as a constant.
	Values map[string]int64
	// Exports holds where the body of each exported function starts. Files
	// have absolute names.
	Exports map[string]source.Pos
	// SelfContained holds the exports that can neither launch tasks nor call Go.
	SelfContained map[string]bool
	// IgnoresIndex holds the exports whose tasks certainly do not read threadIndex, as far as
	// the file itself goes, and FileIgnoresIndex says that the same holds of all its functions.
	IgnoresIndex     map[string]bool
	FileIgnoresIndex bool
	// OnlyRead says of each parameter of each export whether it is certain that
	// nothing is written through it.
	OnlyRead map[string][]bool
	// OnlyAssigns holds the exports that certainly advance no pointer in memory.
	OnlyAssigns map[string]bool
	// Externs are the undefined functions through which the code may reach Go.
	Externs []Extern
	// BeyondGo are the undefined functions that Go could not define, because of their types.
	BeyondGo []string
}

// Probe has the compiler evaluate integer expressions, as if they and the
// declarations stood at the end of a source file. The answers are in the order
// of the file's [Unit.Variants].
//
// They are read from optimised LLVM IR and its debug information. Nothing is
// run, so a probe works for any target on any machine.
func (c *Compiler) Probe(ctx context.Context, file, declarations string, expressions []string) ([]Answers, error) {
	file = Path(c.dir, file)
	var text strings.Builder
	opening, closing := `"`, `"`
	if strings.Contains(file, `"`) {
		opening, closing = "<", ">"
	}
	fmt.Fprintf(&text, "#include %s%s%s\n#line 1 \"ispcgen\"\n%s\n", opening, filepath.ToSlash(file), closing, declarations)
	for i, e := range expressions {
		fmt.Fprintf(&text, "export uniform int64 ispcgen_probe%d_() { return (uniform int64)(%s); }\n", i, e)
	}
	path, remove, err := scratch(text.String())
	if err != nil {
		return nil, err
	}
	defer remove()
	stem := filepath.Join(filepath.Dir(path), "out")
	if _, err := c.run(ctx, path, c.Flags(), "-O1", "-g", "--woff", "--emit-llvm-text", "-o", stem+".ll"); err != nil {
		return nil, err
	}
	isas, err := suffixes(filepath.Dir(path), ".ll")
	all := make([]Answers, len(isas))
	for i, isa := range isas {
		parse := func(ir []byte) (Answers, error) { return readIR(string(ir), inSymbols(isa), expressions), nil }
		if all[i], err = read(variantName(stem, isa)+".ll", parse); err != nil {
			break
		}
	}
	return all, err
}

var (
	irProbe    = regexp.MustCompile(`^define .*@ispcgen_probe(\d+)_`)
	irReturn   = regexp.MustCompile(`^\s+ret i64 (-?\d+)\b`)
	irFile     = regexp.MustCompile(`^(!\d+) = !DIFile\(filename: "([^"]*)", directory: "([^"]*)"`)
	irFunction = regexp.MustCompile(`!DISubprogram\(name: "(\w+)",(?: linkageName: "(\w+)",)? scope: !\d+, file: (!\d+), line: (\d+)`)
)

func readIR(ir, isa string, expressions []string) Answers {
	a := Answers{
		Values: map[string]int64{}, Exports: map[string]source.Pos{}, SelfContained: map[string]bool{}, IgnoresIndex: map[string]bool{},
		OnlyRead: map[string][]bool{}, OnlyAssigns: map[string]bool{},
	}
	a.Externs, a.BeyondGo = externs(ir)
	files := map[string]string{}
	probe := len(expressions) // the one whose function is being read
	for line := range strings.Lines(ir) {
		switch {
		case strings.HasPrefix(line, "define "):
			probe = len(expressions)
			if m := irProbe.FindStringSubmatch(line); m != nil {
				probe, _ = strconv.Atoi(m[1])
			}
		case strings.Contains(line, "!DIFile("):
			if m := irFile.FindStringSubmatch(line); m != nil {
				dir := irString(m[3])
				if filepath.Separator != '\\' { // it begins with the working directory, which is not escaped
					dir = unescape(dir)
				}
				files[m[1]] = Path(dir, unescape(irString(m[2])))
			}
		case strings.Contains(line, "!DISubprogram("):
			// Only an export is linked under its plain name.
			if m := irFunction.FindStringSubmatch(line); m != nil && (m[2] == "" || m[2] == m[1] || m[2] == variantName(m[1], isa)) {
				n, _ := strconv.Atoi(m[4])
				a.Exports[m[1]] = source.Pos{File: m[3], Line: n}
			}
		case probe < len(expressions):
			if m := irReturn.FindStringSubmatch(line); m != nil {
				a.Values[expressions[probe]], _ = strconv.ParseInt(m[1], 10, 64)
			}
		}
	}
	flow := readFlow(ir)
	contained, read, assigns := selfContained(ir), flow.onlyRead(), flow.onlyAssigns(ir)
	ignoring := ignoringIndex(ir, a.Externs)
	a.FileIgnoresIndex = len(ignoring) == len(flow.defined)
	for name, pos := range a.Exports {
		a.IgnoresIndex[name] = ignoring[variantName(name, isa)]
		if contained[variantName(name, isa)] {
			a.SelfContained[name] = true
		}
		a.OnlyAssigns[name] = assigns[variantName(name, isa)]
		a.OnlyRead[name] = read[variantName(name, isa)]
		a.Exports[name] = source.Pos{File: files[pos.File], Line: pos.Line}
	}
	return a
}

// LLVM escapes a byte as \XX. irEscapes turns that into a URL's %XX, for url to decode.
var irEscapes = strings.NewReplacer("%", "%25", `\\`, "%5C", `\`, "%")

func irString(s string) string {
	plain, _ := url.PathUnescape(irEscapes.Replace(s))
	return plain
}
