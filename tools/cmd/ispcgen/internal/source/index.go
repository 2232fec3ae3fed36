package source

import (
	"strconv"

	"example.com/weft.git/tools/cmd/ispcgen/internal/lex"
)

// A variable is one of a function's, by its name or by its position as a parameter.
type variable struct{ function, name string }

func parameterAt(function string, i int) variable { return variable{function, strconv.Itoa(i)} }

// pointerUses is what a file's text does with its variables, whatever their types.
type pointerUses struct {
	indexed map[variable]bool       // given an index other than 0, or advanced
	copies  map[variable][]variable // by a call, a launch or an assignment
}

// readPointerUses does not count braces, which need not balance before preprocessing.
// Each token belongs to the last function whose signature it follows.
func readPointerUses(code lex.Tokens) pointerUses {
	u := pointerUses{map[variable]bool{}, map[variable][]variable{}}
	function := ""
	for i := 0; i < len(code); i++ {
		t, before, next := code[i], code.At(i-1), code.At(i+1)
		v := variable{function, t.Text}
		switch {
		case t.Kind != lex.Ident || before.Text == "." || before.Text == ">" && code.At(i-2).Text == "-":
		case next.Text == "(":
			rest := code[i+1:]
			list := rest.Group()
			head := rest.At(0).Text == "{" && (before.Kind == lex.Ident && !before.Is("else", "do") || before.Is("*", "&", ">")) && !t.Is("if", "cif")
			if head {
				function, i = t.Text, len(code)-len(rest)
			}
			for n := 0; len(list) > 0; n++ {
				if item, param := list.Cut(","), parameterAt(t.Text, n); head {
					u.copies[param] = append(u.copies[param], variable{function, parameter(item.Cut("=")).Name})
				} else if len(item) == 1 {
					arg := variable{function, item[0].Text}
					u.copies[arg] = append(u.copies[arg], param)
				}
			}
		case next.Text == "[" && (code.At(i+2).Text != "0" || code.At(i+3).Text != "]"), next.Text == "+",
			before.Text == "+" && code.At(i-2).Text == "+" && !next.Is("-", ".", "["):
			u.indexed[v] = true
		case before.Text == "=" && code.At(i-2).Kind == lex.Ident && next.Is(";", ","):
			u.copies[v] = append(u.copies[v], variable{function, code[i-2].Text})
		}
	}
	return u
}

// Indexes says whether a function plainly reaches beyond the first element of its ith
// parameter: itself, or in a function or task of these files that it passes that to.
func Indexes(files []*File, function string, i int) bool {
	seen := map[variable]bool{}
	for queue := []variable{parameterAt(function, i)}; len(queue) > 0; queue = queue[1:] {
		if v := queue[0]; !seen[v] {
			seen[v] = true
			for _, f := range files {
				if f.uses.indexed[v] {
					return true
				}
				queue = append(queue, f.uses.copies[v]...)
			}
		}
	}
	return false
}
