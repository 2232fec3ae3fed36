// Release publishes the repository's modules, each at its own version.
// See docs/releasing.md, or run it with no arguments.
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

	"example.com/weft.git/tools/internal/release"
)

const usage = `usage:
  release status [MODULE...]       show what changed, and the version that it calls for
  release check [FLAGS] [SPEC...]  build and test a release as a consumer would (default: all)
  release tag [FLAGS] SPEC...      check, update requirements and changelogs, commit and tag
  release rehome PATH              move the modules under PATH, such as github.com/you/weft

A SPEC is MODULE or MODULE@VERSION; the module "all" is every one that has changed.

flags:
  -dry-run     with tag: show the changes and the tags, and make neither
  -skip-tests  compile the tests, but do not run them
  -zips DIR    keep the module zips in DIR, laid out for GOPROXY`

var errUsage = errors.New("wrong arguments")

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := run(ctx, ".", os.Args[1:], os.Stdout)
	stop()
	switch {
	case errors.Is(err, flag.ErrHelp):
		fmt.Println(usage)
	case errors.Is(err, errUsage):
		fmt.Fprintf(os.Stderr, "release: %v\n%s\n", err, usage)
		os.Exit(2)
	case err != nil:
		fmt.Fprintln(os.Stderr, "release:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, dir string, args []string, out io.Writer) error {
	words, opts, err := parse(args)
	if err != nil {
		return err
	}
	var act func(*release.Repo) error
	switch verb, operands := words[0], words[1:]; {
	case verb == "status" && opts == release.Options{}:
		act = func(r *release.Repo) error { return r.Status(ctx, operands) }
	case verb == "check":
		if len(operands) == 0 {
			operands = []string{"all"}
		}
		act = func(r *release.Repo) error { return r.Check(ctx, operands, opts) }
	case verb == "tag" && len(operands) > 0:
		act = func(r *release.Repo) error { return r.Tag(ctx, operands, opts) }
	case verb == "rehome" && len(operands) == 1 && opts == release.Options{}:
		act = func(r *release.Repo) error { return r.Rehome(ctx, operands[0]) }
	default:
		return fmt.Errorf("%w for %q", errUsage, verb)
	}
	repo, err := release.Open(ctx, dir, out)
	if err != nil {
		return err
	}
	return errors.Join(act(repo), repo.Close())
}

// parse takes flags wherever they stand, so that a trailing -dry-run counts.
// It returns at least one word.
func parse(args []string) (words []string, opts release.Options, err error) {
	flags := flag.NewFlagSet("release", flag.ContinueOnError)
	flags.SetOutput(io.Discard)
	flags.BoolVar(&opts.DryRun, "dry-run", false, "")
	flags.BoolVar(&opts.SkipTests, "skip-tests", false, "")
	flags.StringVar(&opts.Zips, "zips", "", "")
	for ; len(args) > 0; args = flags.Args()[1:] {
		if err := flags.Parse(args); err != nil {
			return nil, opts, fmt.Errorf("%w: %w", errUsage, err)
		}
		if flags.NArg() == 0 {
			break
		}
		words = append(words, flags.Arg(0))
	}
	if words == nil {
		return nil, opts, fmt.Errorf("%w: no command", errUsage)
	}
	return words, opts, nil
}
