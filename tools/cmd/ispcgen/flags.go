package main

import (
	"errors"
	"flag"
	"fmt"
	"go/build"
	"io"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"example.com/weft.git/tools/cmd/ispcgen/internal/bind"
	"example.com/weft.git/tools/cmd/ispcgen/internal/compiler"
)

// A command is a parsed command line.
type command struct {
	compiler.Options
	sources []string
	filter  bind.Filter
	check   bool
	// defaultPlatform says that neither -goos nor -goarch was given.
	defaultPlatform bool
}

const usage = `usage: ispcgen [flags] FILE.ispc... [-- ISPC-FLAGS]

Ispcgen compiles the files into objects and Go bindings for the package in the
current directory. It runs the compiler named by $ISPC, or else ispc on PATH.
The compiler's own flags go after --.

`

// joined matches flags written as compilers take them, such as -O3 and -DN=4.
var joined = regexp.MustCompile(`^(-[DIO])([^=].*)$`)

// parseCommand reports its own errors to stderr.
func parseCommand(args []string, stderr io.Writer) (command, error) {
	var c command
	check, _ := strconv.ParseBool(os.Getenv("ISPCGEN_CHECK"))
	flags := flag.NewFlagSet("ispcgen", flag.ContinueOnError)
	flags.SetOutput(stderr)
	flags.Usage = func() {
		fmt.Fprint(stderr, usage)
		flags.PrintDefaults()
	}
	flags.Func("target", "compile for this `list` of ISPC targets, such as sse4-i32x4,avx2-i32x8\n(default: one for each common instruction set)", appendList(&c.Targets))
	flags.Func("only", "bind only the exports in this `list` of names or patterns, such as blur,sum_*", appendList(&c.filter.Only))
	flags.Func("skip", "bind none of the exports in this `list` of names or patterns", appendList(&c.filter.Skip))
	flags.Func("nocallback", "call the extern \"C\" functions in this `list` of names or patterns directly, as they never call Go or launch tasks", appendList(&c.filter.NoCallback))
	flags.Func("D", "define a macro, as `name[=value]`; may be repeated", appendTo(&c.Defines))
	flags.Func("I", "search `dir` for includes; may be repeated", appendTo(&c.Includes))
	flags.IntVar(&c.Level, "O", 2, "optimisation `level`, from 0 to 3")
	flags.BoolVar(&c.Debug, "g", false, "include debug information")
	flags.StringVar(&c.MathLib, "math-lib", "", "math `library`: default, fast, svml or system")
	flags.BoolVar(&c.Instrument, "instrument", false, "count active lanes, for ispcbridge.Lanes")
	flags.IntVar(&c.Addressing, "addressing", 64, "`bits` of address arithmetic; with 32, slices of 2 GiB or more panic")
	flags.StringVar(&c.GOOS, "goos", build.Default.GOOS, "operating `system` to generate for")
	flags.StringVar(&c.GOARCH, "goarch", build.Default.GOARCH, "`architecture` to generate for")
	flags.BoolVar(&c.check, "check", check, "write nothing, and fail if the output is stale; also set by ISPCGEN_CHECK=1")

	if i := slices.Index(args, "--"); i >= 0 {
		args, c.Extra = args[:i], args[i+1:]
	}
	args = slices.Clone(args)
	for i, arg := range args {
		args[i] = joined.ReplaceAllString(arg, "$1=$2")
	}
	for len(args) > 0 { // flags may follow files
		if err := flags.Parse(args); err != nil {
			return c, err
		}
		if args = flags.Args(); len(args) > 0 {
			c.sources, args = append(c.sources, args[0]), args[1:]
		}
	}
	c.defaultPlatform = true
	flags.Visit(func(f *flag.Flag) { c.defaultPlatform = c.defaultPlatform && f.Name != "goos" && f.Name != "goarch" })
	err := c.Validate()
	if len(c.sources) == 0 {
		err = errors.New("name at least one ISPC file; -h lists the flags")
	}
	if err != nil {
		fmt.Fprintln(stderr, "ispcgen:", err)
	}
	return c, err
}

func appendList(list *[]string) func(string) error {
	return func(values string) error {
		*list = append(*list, strings.Split(values, ",")...)
		return nil
	}
}

func appendTo(list *[]string) func(string) error {
	return func(value string) error {
		if value == "" {
			return errors.New("it is empty")
		}
		*list = append(*list, value)
		return nil
	}
}
