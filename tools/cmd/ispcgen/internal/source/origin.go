package source

import (
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"example.com/weft.git/tools/cmd/ispcgen/internal/lex"
)

var includeLine = regexp.MustCompile(`^#` + space + `(?:include|include_next|import)\b` + space + `(?:"([^"]*)"|<([^>]*)>)?`)

// An inclusion is the path in an #include line. It is empty if a macro names the file.
type inclusion string

func (i inclusion) mayName(name string) bool { return i == "" || endsIn(name, string(i)) }

// endsIn says whether some folder joined with tail gives name.
func endsIn(name, tail string) bool {
	rooted := func(p string) string { return path.Clean("/" + strings.ReplaceAll(p, `\`, "/")) } // without any leading ".."
	return strings.HasSuffix(rooted(name), rooted(tail))
}

// Compiled returns, in order, the names of those texts that may have been compiled as part of main.
// The compiler's list also has origins, the files that #line merely names, and does not say which they are.
// They may say something else by now. One that stays for doubt cannot mislead, since a function that two
// texts define differently is refused. Clean spells a name as the keys of texts do.
func Compiled(main string, texts map[string][]byte, clean func(string) string) []string {
	origins, inclusions := map[string]bool{}, map[string][]inclusion{}
	for name, text := range texts {
		for _, t := range lex.Scan(lex.Normalize(text)) {
			if t.Kind != lex.Directive {
				continue
			}
			if m, ok := readMarker(t); ok && clean(m.file) != name {
				origins[clean(m.file)] = true
			} else if match := includeLine.FindStringSubmatch(t.Text); match != nil {
				inclusions[name] = append(inclusions[name], inclusion(match[1]+match[2]))
			}
		}
	}
	delete(origins, clean(main))
	names := slices.Sorted(maps.Keys(texts))
	certain := slices.DeleteFunc(slices.Clone(names), func(name string) bool { return origins[name] })

	// An origin may have been compiled too, if an inclusion can mean it and is not explained otherwise.
	for pending := slices.Clone(certain); len(pending) > 0; pending = pending[1:] {
		for _, i := range inclusions[pending[0]] {
			explained := i != "" && slices.ContainsFunc(certain, func(name string) bool { return name != pending[0] && i.mayName(name) })
			for _, name := range names {
				if !explained && origins[name] && i.mayName(name) {
					origins[name], pending = false, append(pending, name)
				}
			}
		}
	}
	return slices.DeleteFunc(names, func(name string) bool { return origins[name] })
}
