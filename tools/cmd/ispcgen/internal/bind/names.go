package bind

import (
	"go/token"
	"go/types"
	"regexp"
	"slices"
	"strings"
)

var initialisms = []string{"ASCII", "CPU", "ID", "JSON", "RGB", "RGBA", "URL", "UTF8", "UUID"}

func words(name string) []string {
	return strings.FieldsFunc(name, func(r rune) bool { return r == '_' })
}

// exported turns blend_rgb_rows into BlendRGBRows.
func exported(name string) string {
	if name = joinTitles(words(name)); !token.IsExported(name) {
		return "X" + name
	}
	return name
}

// constant turns both BLEND_ADD and blendAdd into BlendAdd.
func constant(name string) string {
	if name == strings.ToUpper(name) {
		name = strings.ToLower(name)
	}
	return unreserved(exported(name))
}

// local turns row_count into rowCount.
func local(name string) string {
	parts := words(name)
	if len(parts) == 0 || !token.IsExported(joinTitles(parts)) {
		return "x" + joinTitles(parts)
	}
	first := parts[0]
	if first == strings.ToUpper(first) {
		first = strings.ToLower(first)
	}
	return strings.ToLower(first[:1]) + first[1:] + joinTitles(parts[1:])
}

func joinTitles(parts []string) string {
	var b strings.Builder
	for _, part := range parts {
		if upper := strings.ToUpper(part); slices.Contains(initialisms, upper) {
			b.WriteString(upper)
		} else {
			b.WriteString(upper[:1] + part[1:])
		}
	}
	return b.String()
}

// generatedNames are the imports, variables and functions that generated code uses.
var generatedNames = regexp.MustCompile(`^(_|C|Target|binding|cgo|ispcbridge|runtime|unsafe|ispcTarget|threadCount|fn|call|pins|ret|nil|panic|len|make|append|at\d+|ispc_\w+)$`)

// reserved says whether this name would break generated code.
func reserved(name string) bool {
	_, isType := types.Universe.Lookup(name).(*types.TypeName)
	return isType || token.IsKeyword(name) || generatedNames.MatchString(name)
}

func unreserved(name string) string {
	if reserved(name) {
		return name + "_"
	}
	return name
}

// A scope hands out names that differ from each other.
type scope map[string]bool

func (s scope) unique(name string) string {
	for s[name] {
		name += "_"
	}
	s[name] = true
	return name
}
