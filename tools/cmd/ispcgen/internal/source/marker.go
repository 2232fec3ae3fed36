package source

import (
	"math"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"example.com/weft.git/tools/cmd/ispcgen/internal/lex"
)

const space = `(?:\s|\\\n|/\*(?s:.*?)\*/)*` // within a preprocessor line

var markerLine = regexp.MustCompile(`^#` + space + `(?:line\b` + space + `(\d*)|(\d+))` + space + `("(?:[^"\\]|\\.)*"|\w)?`)

// A marker is a #line directive, or the short form that a preprocessor writes. The compiler
// numbers the lines after it anew.
type marker struct {
	from  int    // the first of those lines
	until int    // the last of its branch of an #if, after which it may or may not be in force
	line  int    // the number that from gets, or unknown if a macro gives it
	file  string // empty if it is left out, or a macro gives it
	macro bool   // one may give the file
}

const unknown = -1

func readMarker(t lex.Token) (m marker, ok bool) {
	match := markerLine.FindStringSubmatch(t.Text)
	if match == nil {
		return m, false
	}
	m = marker{from: t.EndLine + 1, until: math.MaxInt, line: unknown}
	if n, err := strconv.Atoi(match[1] + match[2]); err == nil {
		m.line = n
	}
	m.file, _ = strconv.Unquote(match[3])
	m.macro = m.file == "" && match[3] != ""
	return m, true
}

// A numbering is how the compiler numbers the lines of a file.
type numbering struct {
	markers []marker
	lines   int
	opened  []int // how many markers there were as each #if branch that is open began
}

// read takes in a preprocessor line.
func (n *numbering) read(t lex.Token, verb string) {
	if m, ok := readMarker(t); ok {
		n.markers = append(n.markers, m)
	}
	if last := len(n.opened) - 1; last >= 0 && slices.Contains([]string{"elif", "else", "endif"}, verb) {
		for i := n.opened[last]; i < len(n.markers); i++ {
			n.markers[i].until = min(n.markers[i].until, t.Line)
		}
		n.opened = n.opened[:last]
	}
	if slices.Contains([]string{"if", "ifdef", "ifndef", "elif", "else"}, verb) {
		n.opened = append(n.opened, len(n.markers))
	}
}

// Lines returns, in order, every line of the file that the compiler may mean by pos. Named says that pos has
// the file's own name.
func (f *File) Lines(pos Pos, named bool) (lines []int) {
	add := func(line int, later []marker) {
		if !slices.ContainsFunc(later, func(m marker) bool { return m.from <= line && line <= m.until }) {
			lines = append(lines, line)
		}
	}
	markers := f.numbering.markers
	if named {
		add(pos.Line, markers)
	}
	for i, m := range markers {
		names := m.macro || m.file != "" && endsIn(pos.File, m.file)
		// One that gives no name keeps that of the file, or of an earlier marker.
		switch named = named || names; {
		case !names && (m.file != "" || !named):
		case m.line == unknown:
			for line := m.from; line <= f.numbering.lines; line++ {
				add(line, markers[i+1:])
			}
		case pos.Line >= m.line:
			add(m.from+pos.Line-m.line, markers[i+1:])
		}
	}
	slices.Sort(lines)
	return lines
}

// endsIn says whether some folder joined with tail gives name.
func endsIn(name, tail string) bool {
	rooted := func(p string) string { return path.Clean("/" + strings.ReplaceAll(p, `\`, "/")) } // without any leading ".."
	return strings.HasSuffix(rooted(name), rooted(tail))
}
