// Package length parses the expressions of len directives. They have the
// syntax and precedence of ISPC, which for shifts are not Go's.
package length

import (
	"fmt"
	"strconv"

	"example.com/weft.git/tools/cmd/ispcgen/internal/lex"
)

// An Expr is an operation on X and Y, or else a Name, or else a Value.
type Expr struct {
	Op    string // a method of the bridge's binding.Len
	X, Y  *Expr  // Y is nil for Neg
	Name  string
	Value int64
	// Fields lead from Name to an integer, as in size.w.
	Fields []string
}

// Leaves returns the names and values in e, from left to right.
func (e *Expr) Leaves() []*Expr {
	switch {
	case e == nil:
		return nil
	case e.Op == "":
		return []*Expr{e}
	}
	return append(e.X.Leaves(), e.Y.Leaves()...)
}

const maxTokens = 256

var operators = map[string]struct {
	method     string
	precedence int
}{
	"<<": {"Shl", 1}, ">>": {"Shr", 1},
	"+": {"Add", 2}, "-": {"Sub", 2},
	"*": {"Mul", 3}, "/": {"Div", 3}, "%": {"Rem", 3},
}

var functions = map[string]string{"min": "Min", "max": "Max"}

// Parse parses an expression.
func Parse(ts lex.Tokens) (*Expr, error) {
	if len(ts) > maxTokens {
		return nil, fmt.Errorf("the length has more than %d tokens", maxTokens)
	}
	e, err := binary(&ts, 1)
	if err == nil && len(ts) > 0 {
		return nil, unexpected(ts[0])
	}
	return e, err
}

func binary(ts *lex.Tokens, lowest int) (*Expr, error) {
	x, err := operand(ts)
	for err == nil && operators[ts.At(0).Text].precedence >= lowest {
		op := operators[ts.Next().Text]
		x = &Expr{Op: op.method, X: x}
		x.Y, err = binary(ts, op.precedence+1)
	}
	return x, err
}

func operand(ts *lex.Tokens) (*Expr, error) {
	switch t := ts.Next(); {
	case t.Text == "-":
		x, err := operand(ts)
		return &Expr{Op: "Neg", X: x}, err
	case t.Text == "(":
		return before(ts, ")")
	case functions[t.Text] != "" && ts.Accept("("):
		x, err := before(ts, ",")
		if err != nil {
			return nil, err
		}
		y, err := before(ts, ")")
		return &Expr{Op: functions[t.Text], X: x, Y: y}, err
	case t.Kind == lex.Ident:
		e := &Expr{Name: t.Text}
		for ts.Accept(".") || ts.Accept("-", ">") {
			if ts.At(0).Kind != lex.Ident {
				return nil, unexpected(ts.At(0))
			}
			e.Fields = append(e.Fields, ts.Next().Text)
		}
		return e, nil
	case t.Kind == lex.Number:
		if len(t.Text) > 1 && t.Text[0] == '0' && t.Text[1] <= '9' {
			return nil, fmt.Errorf("%s could be octal or decimal; drop the leading zero", t.Text)
		}
		value, err := strconv.ParseInt(t.Text, 0, 64)
		if err != nil {
			return nil, fmt.Errorf("%s is not a plain integer that fits in 64 bits", t.Text)
		}
		return &Expr{Value: value}, nil
	default:
		return nil, unexpected(t)
	}
}

// before parses an expression and the token that must follow it.
func before(ts *lex.Tokens, closer string) (*Expr, error) {
	e, err := binary(ts, 1)
	if err == nil && !ts.Accept(closer) {
		return nil, unexpected(ts.At(0))
	}
	return e, err
}

func unexpected(t lex.Token) error {
	what := "end"
	if t.Kind != lex.End {
		what = strconv.Quote(t.Text)
	}
	return fmt.Errorf("unexpected %s in the length, which may use names, integers, + - * / %% << >>, min, max and parentheses", what)
}
