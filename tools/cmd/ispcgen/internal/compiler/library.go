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

// declarable matches more of the C library: the parts of ISO C and POSIX that a
// source might declare for itself.
const declarable = `(a?(sin|cos|tan)h?|atan2|exp(2|m1)?|log(10|1p|2|b)?|pow|sqrt|cbrt|hypot|erfc?|[lt]gamma|ceil|floor|trunc|` +
	`l{0,2}r(ound|int)|nearbyint|fabs|fdim|fma|fmax|fmin|fmod|modf|frexp|ldexp|ilogb|scalbl?n|rem(ainder|quo)|copysign|nextafter|nan)[fl]?|` +
	`l{0,2}(abs|div)|s?rand(om)?|rand_r|[delmnjs]rand48|(m|c|re|aligned_)alloc|qsort|bsearch|ato(f|i|ll?)|strto([dfk]|ld|u?ll?)|` +
	`mem(chr|cmp)|str(n?(cat|cmp|cpy|dup|len)|r?chr|c?spn|str|error)|to(lower|upper)|` +
	`is(alnum|alpha|blank|cntrl|digit|graph|lower|print|punct|space|upper|xdigit)|` +
	`v?(f|s|sn)?(printf|scanf)|f?(getc|putc|gets)|(get|put)char|f?(open|close|read|write)|[fl]seek|ftell|rewind|perror|remove|rename|stdin|stderr|` +
	`_?exit|atexit|getenv|system|raise|signal|time|clock(_gettime)?|gettimeofday|(u|nano)?sleep|getpid|m(un)?map|sched_yield|pthread_\w+`

var (
	implicit = regexp.MustCompile(`^(` + cLibrary + `|ISPC(Alloc|Launch|Sync|Instrument))$`)
	standard = regexp.MustCompile(implicit.String() + `|^(` + declarable + `)$`)
)

// CheckCapture reports a definition that would receive calls meant for a C
// function of the same name, whether or not it is bound.
//
// An undefined symbol with an export's name is taken to mean the C library's
// function, if there is one. Otherwise the file has declared the export as
// extern "C", and is linked to it. With one target, the compiler resolves its own
// calls to an export of the same name and leaves no undefined symbol, so there
// every name that it might call is refused.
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
			for _, name := range user.Needs() {
				if standard.MatchString(name) && u.exports(name) || u != user && implicit.MatchString(name) && u.Entry.Defines(name) {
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

// HasSymbol says whether any of a unit's objects defines a symbol.
func (u *Unit) HasSymbol(name string) bool {
	return u.Entry.Defines(name) || slices.ContainsFunc(u.Variants, func(v Variant) bool { return v.Object != nil && v.Object.Defines(name) })
}

// Needs lists the undefined symbols of a unit's objects.
func (u *Unit) Needs() []string {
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
