package source

import (
	"maps"
	"path/filepath"
	"regexp"
	"slices"

	"example.com/weft.git/tools/cmd/ispcgen/internal/lex"
)

var includeLine = regexp.MustCompile(`^#` + space + `(include|include_next|import)\b` + space + `(?:"([^"]*)"|<([^>]*)>)?`)

// A Listing is the compiler's list of the files that a source depends on. It also has origins, the files
// that #line merely names, and does not say which they are. They may say something else by now.
type Listing struct {
	Texts    map[string][]byte
	Includes []string                   // the -I folders
	Find     func(path string) []string // returns the names in Texts of the file at path
}

// Compiled returns, in order, the names of the texts that were compiled as part of main. An origin is among
// them only if an #include leads to it. If a macro names the file of an #include, the other origins are doubtful.
func (l Listing) Compiled(main string) (compiled, doubtful []string) {
	origins, included, byMacro := map[string]bool{}, map[string][]string{}, map[string]bool{}
	for name, text := range l.Texts {
		for _, t := range lex.Scan(lex.Normalize(text)) {
			if t.Kind != lex.Directive {
				continue
			}
			if m, ok := readMarker(t); ok {
				if named := l.Find(m.file); !slices.Contains(named, name) {
					for _, origin := range named {
						origins[origin] = true
					}
				}
			} else if match := includeLine.FindStringSubmatch(t.Text); match != nil && match[2]+match[3] == "" {
				byMacro[name] = true
			} else if match != nil {
				included[name] = append(included[name], l.search(name, match[1], match[2], match[3])...)
			}
		}
	}
	for _, name := range l.Find(main) {
		delete(origins, name)
	}
	compiled = slices.DeleteFunc(slices.Collect(maps.Keys(l.Texts)), func(name string) bool { return origins[name] })
	for i := 0; i < len(compiled); i++ {
		for _, name := range included[compiled[i]] {
			if origins[name] {
				delete(origins, name)
				compiled = append(compiled, name)
			}
		}
	}
	if slices.ContainsFunc(compiled, func(name string) bool { return byMacro[name] }) {
		doubtful = slices.Sorted(maps.Keys(origins))
	}
	slices.Sort(compiled)
	return compiled, doubtful
}

// search returns the texts that a line of the includer may lead to, by the preprocessor's rules.
func (l Listing) search(includer, verb, quoted, bracketed string) (found []string) {
	path, folders := quoted+bracketed, l.Includes
	if filepath.IsAbs(path) {
		return l.Find(path)
	}
	if quoted != "" {
		own, _ := filepath.Split(includer) // Dir and Join would take out ".." after a link
		folders = slices.Concat([]string{own + "."}, folders)
	}
	for _, folder := range folders {
		if found = append(found, l.Find(folder+"/"+path)...); len(found) > 0 && verb != "include_next" {
			break
		}
	}
	return found
}
