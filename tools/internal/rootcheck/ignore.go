package rootcheck

import (
	"go/ast"
	"go/token"

	"golang.org/x/tools/go/analysis"
)

// An ignore is a //rootcheck:ignore comment, and the lines that it covers.
type ignore struct {
	pos         token.Pos
	file        *token.File
	first, last int
	used        bool
}

// findIgnores reports the comments that are malformed, and returns the others.
func findIgnores(pass *analysis.Pass) []*ignore {
	var ignores []*ignore
	for _, file := range pass.Files {
		for _, group := range file.Comments {
			for _, comment := range group.List {
				d, ok := ast.ParseDirective(comment.Pos(), comment.Text)
				switch {
				case !ok || d.Tool != "rootcheck":
				case d.Name != "ignore" || d.Args == "":
					pass.Reportf(d.Pos(), "write //rootcheck:ignore and then the reason")
				default:
					ignores = append(ignores, newIgnore(pass.Fset.File(d.Pos()), file, group, d.Pos()))
				}
			}
		}
	}
	return ignores
}

func (r *reporter) excuses(d analysis.Diagnostic) (excused bool) {
	for _, ig := range r.ignores {
		if ig.file == r.pass.Fset.File(d.Pos) && ig.first <= ig.file.Line(d.Pos) && ig.file.Line(d.Pos) <= ig.last {
			ig.used, excused = true, true
		}
	}
	return excused
}

// newIgnore covers the comment's line if code comes first there. Otherwise it
// covers the function that the comment documents, or else the next line.
func newIgnore(lines *token.File, file *ast.File, group *ast.CommentGroup, pos token.Pos) *ignore {
	first := lines.Line(group.End()) + 1
	last := first
	for n := range ast.Preorder(file) {
		switch n := n.(type) {
		case *ast.Comment, *ast.CommentGroup:
		case *ast.FuncDecl:
			if n.Doc == group {
				last = lines.Line(n.End())
			}
		default:
			if n.End() <= pos && lines.Line(n.End()) == lines.Line(pos) {
				first, last = lines.Line(pos), lines.Line(pos)
			}
		}
	}
	return &ignore{pos: pos, file: lines, first: first, last: last}
}
