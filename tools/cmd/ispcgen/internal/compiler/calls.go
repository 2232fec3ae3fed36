package compiler

import (
	"regexp"
	"strings"
)

var (
	irGlobal   = regexp.MustCompile(`@("[^"]*"|[-\w.$]+)`)
	irIndirect = regexp.MustCompile(`\b(call|invoke) [^@]*%("[^"]*"|[-\w.$]+)\(`)
	// compilerCalls matches what the compiler itself calls in LLVM and the C library.
	compilerCalls = regexp.MustCompile(`^(llvm\..*|` + cLibrary + `)$`)
)

// selfContained returns the functions in LLVM IR that can reach neither the
// task system nor code from elsewhere, which might launch tasks or call Go.
func selfContained(ir string) map[string]bool { return notReaching(ir, nil, compilerCalls) }

// notReaching returns the functions in LLVM IR that can reach no excluded function,
// no indirect call, and no undefined function whose name allowed does not match.
func notReaching(ir string, excluded []string, allowed *regexp.Regexp) map[string]bool {
	contained := map[string]bool{}
	users := map[string][]string{} // the functions that mention each global
	current := ""
	for line := range strings.Lines(ir) {
		if strings.HasPrefix(line, "}") {
			current = ""
		}
		if current != "" && strings.Contains(line, "(") && irIndirect.MatchString(line) {
			excluded = append(excluded, current)
		}
		for i, m := range irGlobal.FindAllStringSubmatch(line, -1) {
			switch name := m[1]; {
			case i == 0 && strings.HasPrefix(line, "define "):
				current, contained[name] = name, true
			case i == 0 && strings.HasPrefix(line, "declare ") && !allowed.MatchString(name):
				excluded = append(excluded, name)
			case current != "":
				users[name] = append(users[name], current)
			}
		}
	}
	for ; len(excluded) > 0; excluded = excluded[1:] {
		delete(contained, excluded[0])
		excluded = append(excluded, users[excluded[0]]...)
		delete(users, excluded[0])
	}
	return contained
}
