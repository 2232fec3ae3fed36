// Pyramid turns a PNG or JPEG into a Deep Zoom tile pyramid.
//
//	pyramid [-out DIR] [-heap SIZE] [IMAGE]
//
// It writes DIR/NAME.dzi and DIR/NAME_files/LEVEL/COL_ROW.png. With no image it
// draws the Mandelbrot set.
//
// It is also a tour of Weft. ISPC kernels fill the tiles, which live in a
// collected heap behind soft references, and kernels and collector share one pool.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/signal"
	"slices"
	"syscall"

	"github.com/mattn/go-isatty"

	"example.com/weft.git/gccore"
	"example.com/weft.git/integration/cmd/pyramid/internal/kernels"
	"example.com/weft.git/integration/internal/sizeflag"
	"example.com/weft.git/taskpool"
)

// defaultLimit holds half of the Mandelbrot set's largest level.
const defaultLimit sizeflag.Size = 32 << 20

func main() {
	limit := defaultLimit
	out := flag.String("out", "out", "the `folder` to write to")
	flag.Var(&limit, "heap", "the `size` that the tiles in memory stay under, such as 8MiB")
	flag.Usage = func() {
		fmt.Fprintln(os.Stderr, "usage: pyramid [-out DIR] [-heap SIZE] [IMAGE]")
		flag.PrintDefaults()
	}
	if flag.Parse(); flag.NArg() > 1 || slices.Contains(flag.Args(), "") {
		fmt.Fprintln(os.Stderr, "pyramid: give one image, after any flags")
		os.Exit(2)
	}
	if err := run(os.Stdout, flag.Arg(0), *out, limit); err != nil {
		fmt.Fprintln(os.Stderr, "pyramid:", err)
		os.Exit(1)
	}
}

func run(report io.Writer, image, out string, limit sizeflag.Size) (err error) {
	pool := taskpool.Default() // where the bridge runs launches unless told otherwise
	timed := &stopwatch{twin: kernels.Go(pool)}
	set := timed.twin
	if kernels.Target().Available() {
		set = timed.around(kernels.ISPC())
	}

	src := mandelbrot(4096, set)
	if image != "" {
		if src, err = openImage(image); err != nil {
			return err
		}
	}
	tooSmall := fmt.Errorf("-heap %v is too small for the tiles in use at once: this image needs up to %v",
		limit, sizeflag.Size(src.workingSet()))
	if limit < gccore.MinLimit {
		return tooSmall
	}
	cache, err := newCache(src, set, gccore.Options{Limit: int(limit), Tasks: pool})
	if err != nil {
		return err
	}
	defer cache.close()

	ctx, stop := untilSignal()
	defer stop()
	w := &writer{cache: cache, progress: io.Discard}
	if isatty.IsTerminal(os.Stderr.Fd()) {
		w.progress = os.Stderr
	}
	picture, err := w.publish(ctx, out)
	if errors.Is(err, gccore.ErrOutOfMemory) {
		return tooSmall
	} else if err != nil {
		return err
	}

	stats := cache.m.Heap().Stats()
	fmt.Fprintf(report, "tiles       %d in %d levels, computed %d times\n", w.written, src.top()+1, cache.computed)
	fmt.Fprintf(report, "kernels     %v\n", timed)
	fmt.Fprintf(report, "collections %d under %v, pausing %v in all and %v at most\n", stats.Collections, limit, round(stats.TotalPause), round(stats.MaxPause))
	fmt.Fprintf(report, "references  %d soft references cleared\n", cache.cleared())
	fmt.Fprintf(report, "open        %s\n", picture)
	return nil
}

// untilSignal returns a context that ends with Ctrl-C, kill or a closed terminal.
// What the parent ignores, as nohup does, stays ignored.
func untilSignal() (context.Context, context.CancelFunc) {
	signals := []os.Signal{os.Interrupt, syscall.SIGTERM, syscall.SIGHUP}
	return signal.NotifyContext(context.Background(), slices.DeleteFunc(signals, signal.Ignored)...)
}
