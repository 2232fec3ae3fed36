// Command scheme runs Scheme programs on a gccore heap. It is the reference for
// binding a language to gccore and refproc; README.md says where to start reading.
//
// Usage:
//
//	scheme [-heap SIZE] [-plan NAME] [-enqueue slots|objects] [-stats] FILE...
package main

import (
	"bufio"
	"cmp"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"time"

	"github.com/mattn/go-isatty"

	"example.com/weft.git/gccore"
	"example.com/weft.git/integration/internal/sizeflag"
)

func main() { os.Exit(command(os.Args[1:], os.Stdout, os.Stderr)) }

// command returns the exit status.
func command(args []string, stdout, stderr io.Writer) int {
	flags := flag.NewFlagSet("scheme", flag.ContinueOnError)
	flags.SetOutput(stderr)
	flags.Usage = func() {
		fmt.Fprintln(stderr, "usage: scheme [-heap SIZE] [-plan NAME] [-enqueue slots|objects] [-stats] FILE...")
		flags.PrintDefaults()
	}
	limit, plan, style := sizeflag.Size(1<<30), gccore.GenImmix, bySlots
	flags.Var(&limit, "heap", "the heap's limit, a `size` such as 8MiB, or 0 for none")
	flags.TextVar(&plan, "plan", plan, "the collector's `name`: genimmix, immix, marksweep, semispace or nogc")
	flags.Func("enqueue", "the `style` in which the collector finds children: slots or objects (default slots)", func(name string) error {
		if style = enqueuing(name); style != bySlots && style != byObjects {
			return errors.New("want slots or objects")
		}
		return nil
	})
	stats := flags.Bool("stats", false, "report the share of time spent collecting")
	switch err := flags.Parse(args); {
	case errors.Is(err, flag.ErrHelp):
		return 0
	case err != nil:
		return 2
	case flags.NArg() == 0:
		flags.Usage()
		return 2
	}

	report := io.Discard
	if *stats {
		report = stderr
	}
	if err := runFiles(gccore.Options{Plan: plan, Limit: int(limit)}, style, flags.Args(), stdout, report); err != nil {
		fmt.Fprintln(stderr, "scheme:", err)
		return 1
	}
	return 0
}

func runFiles(options gccore.Options, style enqueuing, names []string, stdout, report io.Writer) error {
	heap, err := gccore.New(options)
	if err != nil {
		return err
	}
	defer heap.Close()

	start, buffer := time.Now(), bufio.NewWriter(stdout)
	if file, ok := stdout.(*os.File); !ok || !isatty.IsTerminal(file.Fd()) {
		stdout = buffer // nobody is watching, so output can wait
	}
	err = interpret(heap, options.Limit, style, stdout, names)
	err = cmp.Or(buffer.Flush(), err)

	elapsed, s := time.Since(start), heap.Stats()
	fmt.Fprintf(report, "%v in all, %.1f%% collecting: %d collections (%d full), longest %v, %v allocated\n",
		elapsed.Round(time.Millisecond), 100*s.TotalPause.Seconds()/elapsed.Seconds(),
		s.Collections, s.FullCollections, s.MaxPause.Round(time.Microsecond), sizeflag.Size(s.Allocated))
	return err
}
