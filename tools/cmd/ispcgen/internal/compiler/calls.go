package compiler

import (
	"regexp"
	"slices"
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

// ignoringIndex returns the functions in LLVM IR that certainly launch no task of this file that
// reads threadIndex, at any depth. Calls of other files' ISPC code are left for the caller to judge.
// A kernel that one of the externs calls is a call in its own right.
func ignoringIndex(ir string, externs []Extern) map[string]bool {
	allowed := standard.String() + `|^llvm\.|___`
	for _, e := range externs {
		allowed += `|^` + e.Name + `$`
	}
	var readers []string
	function, index := "", ""
	for line := range strings.Lines(ir) {
		name, args := callOf(line)
		switch {
		case strings.HasPrefix(line, "define "):
			function, index = name, indexParameter(args)
		case strings.HasPrefix(name, "llvm.dbg."), !irInstruction.MatchString(line):
		case name == "ISPCLaunch" && len(args) > 1 && !strings.Contains(args[1], "@"), // it could be any task
			index != "" && slices.Contains(irLocal.FindAllString(line, -1), index):
			readers = append(readers, function)
		}
	}
	return notReaching(ir, readers, regexp.MustCompile(allowed))
}

// indexParameter returns the name of threadIndex, if these are the parameters of a task.
func indexParameter(params []string) string {
	const taskParams = 11 // a pointer and ten counts
	if len(params) != taskParams || slices.ContainsFunc(params[1:], func(p string) bool { return !strings.HasPrefix(p, " i32 ") }) {
		return ""
	}
	return irLocal.FindString(params[1])
}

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
