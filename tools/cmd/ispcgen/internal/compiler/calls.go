package compiler

import (
	"regexp"
	"strings"
)

var (
	irGlobal   = regexp.MustCompile(`@("[^"]*"|[-\w.$]+)`)
	irIndirect = regexp.MustCompile(`\b(call|invoke) [^@]*%("[^"]*"|[-\w.$]+)\(`)
	// harmless matches what the compiler itself calls in LLVM and the C library.
	harmless = regexp.MustCompile(`^(llvm\..*|` + cLibrary + `)$`)
)

// selfContained returns the functions in LLVM IR that can reach neither the
// task system nor code from elsewhere, which might launch tasks or call Go.
func selfContained(ir string) map[string]bool { return avoiding(ir, nil, harmless) }

// avoiding returns the functions in LLVM IR that can reach none of leaks, and no
// code from elsewhere but what is allowed.
func avoiding(ir string, leaks []string, allowed *regexp.Regexp) map[string]bool {
	contained := map[string]bool{}
	users := map[string][]string{} // the functions that mention each global
	current := ""
	for line := range strings.Lines(ir) {
		if strings.HasPrefix(line, "}") {
			current = ""
		}
		if current != "" && strings.Contains(line, "(") && irIndirect.MatchString(line) {
			leaks = append(leaks, current)
		}
		for i, m := range irGlobal.FindAllStringSubmatch(line, -1) {
			switch name := m[1]; {
			case i == 0 && strings.HasPrefix(line, "define "):
				current, contained[name] = name, true
			case i == 0 && strings.HasPrefix(line, "declare ") && !allowed.MatchString(name):
				leaks = append(leaks, name)
			case current != "":
				users[name] = append(users[name], current)
			}
		}
	}
	for ; len(leaks) > 0; leaks = leaks[1:] {
		delete(contained, leaks[0])
		leaks = append(leaks, users[leaks[0]]...)
		delete(users, leaks[0])
	}
	return contained
}
