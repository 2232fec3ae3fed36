package source

import (
	"maps"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"example.com/weft.git/tools/cmd/ispcgen/internal/lex"
)

var includeLine = regexp.MustCompile(`^#` + space + `(?:include|include_next|import)\b` + space + `("[^"]*"|<[^>]*>)?`)

// An inclusion is an #include line. Equal ones lead to the same file, unless a macro names it.
type inclusion struct {
	folder string // of the file that has the line
	quoted string // the path with its quotes or brackets; empty for a macro
}

func (i inclusion) mayName(name string) bool {
	return i.quoted == "" || endsIn(name, i.quoted[1:len(i.quoted)-1])
}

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
		folder, _ := filepath.Split(name)
		for _, t := range lex.Scan(lex.Normalize(text)) {
			if t.Kind != lex.Directive {
				continue
			}
			if m, ok := readMarker(t); ok && clean(m.file) != name {
				origins[clean(m.file)] = true
			} else if match := includeLine.FindStringSubmatch(t.Text); match != nil {
				inclusions[name] = append(inclusions[name], inclusion{folder, match[1]})
			}
		}
	}
	delete(origins, clean(main))
	names := slices.Sorted(maps.Keys(texts))
	certain := slices.DeleteFunc(slices.Clone(names), func(name string) bool { return origins[name] })

	// Something included each certain file. If only one inclusion can have, then it included nothing else.
	all, explained := slices.Concat(slices.Collect(maps.Values(inclusions))...), map[inclusion]bool{}
	for _, name := range certain {
		leads := slices.Compact(slices.DeleteFunc(slices.Clone(all), func(i inclusion) bool { return !i.mayName(name) }))
		if name != clean(main) && len(leads) == 1 && leads[0].quoted != "" {
			explained[leads[0]] = true
		}
	}

	// An origin may have been compiled too, if any other inclusion can mean it.
	for pending := certain; len(pending) > 0; pending = pending[1:] {
		for _, i := range inclusions[pending[0]] {
			for _, name := range names {
				if origins[name] && !explained[i] && i.mayName(name) {
					origins[name], pending = false, append(pending, name)
				}
			}
		}
	}
	return slices.DeleteFunc(names, func(name string) bool { return origins[name] })
}
