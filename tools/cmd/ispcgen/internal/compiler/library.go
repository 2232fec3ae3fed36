package compiler

import (
	"fmt"
	"regexp"
	"slices"

	"example.com/weft.git/tools/cmd/ispcgen/internal/header"
)

// cLibrary matches what compiled code takes from the C library without the
// source asking for it by name.
const cLibrary = `abort|puts|fputs|fflush|stdout|snprintf|mem(cpy|move|set)|posix_memalign|free|sysconf|` +
	`(a?(sin|cos|tan)|atan2|sincos|exp|log|pow)f?|(ceil|floor|round|trunc|nearbyint|sqrt|fma|fmod|fmin|fmax)f`

var implicit = regexp.MustCompile(`^(` + cLibrary + `|ISPC(Alloc|Launch|Sync|Instrument))$`)

// CheckCapture reports a definition that would receive calls meant for a C
// function of the same name, whether or not it is bound.
//
// ISPC code calls an export by a mangled name, so whatever needs the plain one
// means C's. With one target the compiler itself takes the two for one, and
// leaves no trace of that in the object.
func CheckCapture(units []*Unit) error {
	for _, u := range units {
		for _, v := range u.Variants {
			for _, f := range v.Header.Funcs {
				if v.Object == nil && implicit.MatchString(f.Name) {
					return captured(u, f.Name, "compiled code may use")
				}
			}
		}
		for _, user := range units {
			for _, name := range user.needs() {
				if u.exports(name) || u != user && implicit.MatchString(name) && u.Entry.Defines(name) {
					return captured(u, name, user.Source+" uses")
				}
			}
		}
	}
	return nil
}

func captured(u *Unit, name, user string) error {
	return fmt.Errorf("%s: %s would take the place of C's %[2]s, which %s; rename it, or pass -D%[2]s=NEW_NAME", u.Source, name, user)
}

// needs lists the undefined symbols of a unit's objects.
func (u *Unit) needs() []string {
	names := u.Entry.Needs()
	for _, v := range u.Variants {
		if v.Object != nil {
			names = append(names, v.Object.Needs()...)
		}
	}
	return names
}

// exports says whether the unit defines an exported function for any target.
func (u *Unit) exports(name string) bool {
	return slices.ContainsFunc(u.Variants, func(v Variant) bool {
		return u.Defines(v, name) && slices.ContainsFunc(v.Header.Funcs, func(f header.Func) bool { return f.Name == name })
	})
}
