package source

import (
	"maps"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"example.com/weft.git/tools/cmd/ispcgen/internal/lex"
)

var (
	comments = `(?:\s|\\\n|/\*(?s:.*?)\*/)*`
	// These match a whole preprocessor line. An include that a macro names has no submatch.
	lineMarker = regexp.MustCompile(`^#` + comments + `(?:line` + comments + `)?\d+` + comments + `("(?:[^"\\]|\\.)*")`)
	include    = regexp.MustCompile(`^#` + comments + `(?:include|include_next|import)\b` + comments + `(?:"([^"]*)"|<([^>]*)>)?`)
)

// An inclusion is an #include line. Its path is empty if a macro names the file.
type inclusion struct {
	Pos
	path string
}

// mayName says whether some folder joined with the included path gives name.
func (i inclusion) mayName(name string) bool {
	tail := path.Clean("/" + strings.ReplaceAll(i.path, `\`, "/")) // without any leading ".."
	return strings.HasSuffix("/"+filepath.ToSlash(name), tail)
}

// Compiled returns, in order, the names of those texts that were compiled as part of main. The
// compiler's list also has origins, the files that #line merely names, and does not say which
// they are. They may say something else by now.
func Compiled(main string, texts map[string][]byte) ([]string, error) {
	names := slices.Sorted(maps.Keys(texts))
	origins, inclusions := map[string]bool{}, map[string][]inclusion{}
	for name, text := range texts {
		for _, t := range lex.Scan(lex.Normalize(text)) {
			if t.Kind != lex.Directive {
				continue
			}
			if m := lineMarker.FindStringSubmatch(t.Text); m != nil {
				origin, _ := strconv.Unquote(m[1])
				origins[filepath.Clean(origin)] = true
			} else if m := include.FindStringSubmatch(t.Text); m != nil {
				inclusions[name] = append(inclusions[name], inclusion{Pos{name, t.Line}, m[1] + m[2]})
			}
		}
	}
	compiled := slices.DeleteFunc(slices.Clone(names), func(name string) bool { return origins[name] && name != filepath.Clean(main) })

	// An origin was compiled after all if an inclusion can mean nothing else.
	var byMacro *inclusion
	for next := 0; next < len(compiled); next++ {
		for _, i := range inclusions[compiled[next]] {
			if i.path == "" {
				byMacro = &i
			} else if at := slices.IndexFunc(names, i.mayName); at >= 0 && !slices.ContainsFunc(compiled, i.mayName) {
				compiled = append(compiled, names[at])
			}
		}
	}
	if at := slices.IndexFunc(names, func(name string) bool { return !slices.Contains(compiled, name) }); at >= 0 && byMacro != nil {
		return nil, byMacro.Errorf("cannot tell whether this includes %s, which a #line directive names; write the file's name in place of the macro", names[at])
	}
	slices.Sort(compiled)
	return compiled, nil
}
