// Ispcgen compiles ISPC files into objects and safe Go bindings.
//
// Put this line in a Go file of the package that holds them:
//
//	//go:generate go tool ispcgen kernels.ispc
//
// Each exported function becomes a Go function. A directive gives an array its
// length, and makes it a slice that is checked on every call:
//
//	// Scale multiplies the first n values by k.
//	//ispcgen:len values n
//	export void scale(uniform float values[], uniform int n, uniform float k)
//
// Commit the files that it writes: users of the package then need no ispc.
// "ispcgen -h" lists the flags, and docs/ispc.md in the repository is the manual.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/signal"
	"syscall"
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	status := run(ctx, ".", os.Args[1:], os.Stderr)
	stop()
	os.Exit(status)
}

// run does all that the command does in dir, and returns its exit status.
func run(ctx context.Context, dir string, args []string, stderr io.Writer) int {
	cmd, err := parseCommand(args, stderr)
	if errors.Is(err, flag.ErrHelp) {
		return 0
	} else if err != nil {
		return 2
	}
	j, err := newJob(dir, cmd, stderr)
	switch {
	case err != nil:
	case cmd.check:
		err = j.verify(ctx)
	default:
		err = j.update(ctx)
	}
	if err != nil {
		fmt.Fprintln(stderr, err) // with no prefix, so that editors find file:line
		return 1
	}
	return 0
}
