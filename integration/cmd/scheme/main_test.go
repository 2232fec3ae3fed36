package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// save writes a program to a file, and returns its path.
func save(t *testing.T, text string) string {
	path := filepath.Join(t.TempDir(), "my program.scm")
	require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
	return path
}

func scheme(args ...string) (status int, stdout, stderr string) {
	var out, errs strings.Builder
	status = command(args, &out, &errs)
	return status, out.String(), errs.String()
}

func assertPrints(t *testing.T, want, program string, flags ...string) {
	t.Helper()
	status, stdout, stderr := scheme(append(flags, save(t, program))...)
	require.Empty(t, stderr)
	assert.Zero(t, status)
	assert.Equal(t, want, stdout)
}

func TestValuesAreWrittenAndDisplayed(t *testing.T) {
	const data = `'(1 -2.5 "a\"\n" #\a #\space sym |a b| |1| #t () #() #(1 (2 . 3)))`
	for program, want := range map[string]string{
		"(write " + data + ")":                                                     data[1:],
		"(display " + data + ")":                                                   "(1 -2.5 a\"\n a   sym a b 1 #t () #() #(1 (2 . 3)))",
		`(write '(#\null #\tab "\a\t\\|" |[\|"|))`:                                 `(#\x0 #\tab "\x7;\t\\|" |[\|"|)`,
		"(let ((x (list 1))) (write (list x x)))":                                  "((1) (1))",
		"(let ((x (list 1 2))) (set-cdr! (cdr x) x) (write x))":                    "#0=(1 2 . #0#)",
		"(let ((v (vector 1))) (vector-set! v 0 (cons v v)) (display (list v v)))": "(#0=#((#0# . #0#)) #0#)",
		"(define-record-type <p> (p) p?) (write (list (p) car (make-weak-box 1)))": "(#<p> #<procedure> #<weak-box>)",
		`(write-string "a" (current-output-port)) (write-char #\b) (newline)`:      "ab\n",
	} {
		assertPrints(t, want, program)
	}
}

func TestErrorsGiveTheFileAndLine(t *testing.T) {
	for program, want := range map[string]string{
		"(define (f x)\n (car x))\n(f 1)":                                                "2: car: expected a pair, got 1",
		"(define (f)\n (error \"bad:\" \"x\" '(1)))\n(f)":                                `2: bad: "x" (1)`,
		"(define (f)\n (map car '(1)))\n(f)":                                             "2: map: car: expected a pair, got 1",
		"(define (f x) x)\n(define (g) (f))\n(g)":                                        "2: f: expected 1 argument, got 0",
		"(guard (e ((string? e) 1))\n (raise 'up))":                                      "2: uncaught exception: up",
		"(define-record-type p (p) p? (x x))\n(define (f) (x 1))\n(f)":                   "2: x: expected a record of type p, got 1",
		"(list 1\n nothing)":                                                             "2: unbound variable: nothing",
		"\n(define (f) (+ 1 (f)))\n(f)":                                                  "2: out of memory; a larger -heap may help",
		"(define l 0)\n(do () (#f) (guard (e (#t e)) (do () (#f) (set! l (cons 1 l)))))": "2: out of memory; a larger -heap may help",
		"\n(make-list 1000000 0)":                                                        "2: out of memory; a larger -heap may help",
		"\n(raise (make-string 1000 #\\x))":                                              "2: uncaught exception: \"" + strings.Repeat("x", 479) + "...",
		"\n(error \"a\" (let ((x (list 1))) (set-cdr! x x) x))":                          "2: a (" + strings.Repeat("1 ", 248) + "1...",
		"\n(write (do ((i 0 (+ i 1)) (x 0 (list x))) ((= i 16000) x)))":                  "2: out of memory; a larger -heap may help",
		"\n(call-with-current-continuation list)":                                        "2: call/cc: continuations are not supported",

		"(display 1)\n(display (list 2)\n":          "2: this list has no closing )",
		"(display 1)\n)":                            "2: this closing bracket matches nothing",
		"\n\"abc\n":                                 `2: this " is never closed`,
		"\n#| a |#":                                 "2: block comments are not supported; use ; or #;",
		"\n(let ([a 1]) a)":                         "2: cannot read [a here",
		"\n#xff":                                    "2: cannot read #xff here",
		"\n(case-lambda ((a) a))":                   "2: case-lambda: this form is not supported",
		"\n(define-values (a) 1)":                   "2: define-values: this form is not supported",
		"\n'(1 . 2 3)":                              "2: only one datum may follow a dot",
		"\n#\\nothing":                              `2: #\nothing is not a character`,
		"\n(display “a”)":                           `2: “a” has a typographic quote; use ' or "`,
		"\n\"caf\xe9\"":                             "2: this is not UTF-8 text; save the file as UTF-8",
		"\n4611686018427387904":                     "2: 4611686018427387904: fixnum overflow; bignums are not supported",
		"\n\x1b[1m(a)":                              `2: "\x1b[1m" has an invisible or control character; remove it`,
		"\n1/2":                                     "2: 1/2: exact fractions are not supported",
		"(display 1)\n(define-syntax a b)":          "2: define-syntax: macros are not supported",
		"\n(if)":                                    "2: bad if; expected (if test then [else])",
		"(let ((a 1)\n (b)) a)":                     "2: expected a list of 2 items, not 1",
		"\n(lambda (a a) a)":                        "2: a is bound twice",
		"\n(if 1 (define a 1))":                     "2: define: a definition belongs in a body or at the top level",
		"\n" + strings.Repeat("(", 1e6):             "2: nested more than 10000 deep",
		"\n(or" + strings.Repeat(" 1", 2e4) + ")":   "2: this form has more than 10000 parts, with those of the forms around it",
		"\n(list" + strings.Repeat(" 1", 7e4) + ")": "2: a procedure can hold at most 65000 variables and arguments at once",
		"\n\"" + strings.Repeat("x", 3e5) + "\" 1 (display \"" + strings.Repeat("x", 3e5) + "\")": "2: out of memory for this constant; a larger -heap may help",
	} {
		path := save(t, program)
		status, stdout, stderr := scheme("-heap", "1MiB", path)
		assert.Equal(t, "scheme: "+path+":"+want+"\n", stderr)
		assert.Equal(t, 1, status, want)
		assert.Empty(t, stdout, want)
	}
}

func TestFilesRunInOrderAsOneProgram(t *testing.T) {
	first, second := save(t, "(define (f) (g))\n(display 1)"), save(t, "(define (g) 2)\n(display (f))\n(car 3)")
	status, stdout, stderr := scheme(first, second)
	assert.Equal(t, 1, status)
	assert.Equal(t, "12", stdout)
	assert.Contains(t, stderr, second+":3: ")
}

func TestAFileMeansTheSameHoweverItWasSaved(t *testing.T) {
	const program = "; a comment\n(write \"a\nb\")\n"
	utf16 := "\xff\xfe" + strings.Join(strings.Split(program, ""), "\x00") + "\x00"
	for _, text := range []string{
		"\ufeff" + program, utf16, strings.ReplaceAll(program, "\n", "\r\n"), strings.ReplaceAll(program, "\n", "\r"),
	} {
		assertPrints(t, `"a\nb"`, text)
	}
}

func TestBadUsageIsExplained(t *testing.T) {
	path := save(t, "")
	for want, args := range map[string][]string{
		"usage: scheme":         {},
		"such as 8MiB":          {"-heap", "lots", path},
		"limit":                 {"-heap", "1KiB", path},
		"semispace":             {"-plan", "best", path},
		"want slots or objects": {"-enqueue", "edges", path},
		"absent.scm":            {"absent.scm"},
	} {
		status, _, stderr := scheme(args...)
		assert.NotZero(t, status, args)
		assert.Contains(t, stderr, want)
	}
}

func TestStatsReportTheShareOfTimeCollecting(t *testing.T) {
	_, _, stderr := scheme("-stats", "-plan", "semispace", "-enqueue", "objects", save(t, "(collect-garbage)"))
	assert.Regexp(t, `^\S+ in all, [\d.]+% collecting: [1-9]\d* collections`, stderr)
}

type fullDisk struct{}

func (fullDisk) Write([]byte) (int, error) { return 0, errors.New("no space left") }

func TestAFailedWriteStopsTheProgram(t *testing.T) {
	for _, program := range []string{"(display 1)", "(do () (#f) (display 1))"} {
		var stderr strings.Builder
		assert.Equal(t, 1, command([]string{save(t, program)}, fullDisk{}, &stderr))
		assert.Equal(t, "scheme: no space left\n", stderr.String())
	}
}

func TestDepthAndLengthAreBoundedOnlyByTheHeap(t *testing.T) {
	n := "1000000"
	if testing.Short() {
		n = "10000"
	}
	assertPrints(t, "(#t #t #t #t)", `
		(define n `+n+`)
		(define (count-down n) (if (= n 0) '() (cons 1 (count-down (- n 1)))))
		(define (nest n) (if (= n 0) '() (car (map (lambda (n) (list (nest n))) (list (- n 1))))))
		(write (list (= n (apply + (count-down n)))
		             (= n (apply (lambda (a . rest) (+ a (length rest))) (count-down n)))
		             (guard (e (#t #t)) (apply car (count-down n)))
		             (equal? (nest n) (nest n))))`)
	assertPrints(t, strings.Repeat("(", 100_001)+strings.Repeat(")", 100_001),
		"(write (do ((i 0 (+ i 1)) (x '() (list x))) ((= i 100000) x)))")
	assertPrints(t, "9000", "(write "+strings.Repeat("(+ 1 ", 9000)+"0"+strings.Repeat(")", 9001))
	assertPrints(t, "60000", "(define (f n) (if (= n 0) 0 (+"+strings.Repeat(" 1", 20_000)+" (f (- n 1))))) (write (f 3))")
}

func TestEqualEndsOnCyclesInMemoryThatFollowsThem(t *testing.T) {
	assertPrints(t, "(#t #f #t #f)", `
		(define (family n last)
		  (do ((parent (make-vector n last)) (i 1 (+ i 1))) ((= i n) parent)
		    (vector-set! parent (- i 1) (list parent))))
		(define (ring n last) ; each link is there twice
		  (let ((end (vector 0 0 last)))
		    (do ((node end (vector node node 0)) (i 1 (+ i 1)))
		        ((= i n) (vector-set! end 0 node) (vector-set! end 1 node) node))))
		(write (list (equal? (family 1000 0) (family 1000 0)) (equal? (family 1000 0) (family 1000 1))
		             (equal? (ring 10007 0) (ring 10009 0)) (equal? (ring 10007 0) (ring 10009 1))))`, "-heap", "8MiB")
}

// Go would end the process if its stack grew with the product of a form's length and depth.
func TestLongNestedFormsGiveTheirAnswerOrAnError(t *testing.T) {
	for _, form := range [][2]string{{"(and", " 1"}, {"(or", " #f"}, {"(cond", " (#f)"}, {"`(", " 1"}} {
		next := map[string]string{"(cond": " (else ", "`(": " ,"}[form[0]]
		level, end := form[0]+strings.Repeat(form[1], 3000)+" "+next, ")"+strings.Repeat(")", strings.Count(next, "("))
		nested := func(n int) string {
			return "(write (not " + strings.Repeat(level, n) + "1" + strings.Repeat(end, n) + "))"
		}
		assertPrints(t, "#f#f", nested(3)+nested(3))
		status, _, stderr := scheme(save(t, nested(30)))
		assert.Equal(t, 1, status)
		assert.Contains(t, stderr, ":1: this form has more than 10000 parts")
	}

	const n = 15_000
	var bindings, names strings.Builder
	for i := range n {
		fmt.Fprintf(&bindings, "((v%d) (+ v%d 1))", i+1, i)
		fmt.Fprintf(&names, " v%d", i+1)
	}
	assertPrints(t, fmt.Sprint(n*(n+1)/2), fmt.Sprintf("(define v0 0) (write (let*-values (%s) (+%s)))", &bindings, &names))
}

// Each procedure copies the variables of those around it, so its code grows with their product.
func TestNestedProceduresCaptureABoundedNumberOfVariables(t *testing.T) {
	nested := func(n int) string {
		var lambdas, names strings.Builder
		for i := range n {
			fmt.Fprintf(&lambdas, "((lambda (v%d) ", i)
			fmt.Fprintf(&names, " v%d", i)
		}
		return fmt.Sprintf("(write %s(+%s)%s)", &lambdas, &names, strings.Repeat(") 1)", n))
	}
	assertPrints(t, "300", nested(300))
	status, _, stderr := scheme(save(t, nested(1000)))
	assert.Equal(t, 1, status)
	assert.Contains(t, stderr, ":1: a program's procedures can capture at most 250000 variables in all")
}

func TestTheReadmeExampleRuns(t *testing.T) {
	readme, err := os.ReadFile("README.md")
	require.NoError(t, err)
	_, rest, _ := strings.Cut(string(readme), "```scheme\n")
	program, rest, _ := strings.Cut(rest, "```\n")
	_, rest, _ = strings.Cut(rest, "```text\n")
	want, _, found := strings.Cut(rest, "```\n")
	require.True(t, found)
	assertPrints(t, want, program, "-heap", "8MiB")
}
