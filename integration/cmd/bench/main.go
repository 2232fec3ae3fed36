// Bench times Weft beside its peers, and prints medians, spread and ratios.
//
//	go run ./integration/cmd/bench [-suite pool|ispc|gc|refs|vm] [-json]
//
// A ratio is the peer's time over Weft's, so above one Weft is faster. Saved
// -json output from any number of runs becomes a table or a chart:
//
//	go run ./integration/cmd/bench -table pool.json gc.json
//	go run ./integration/cmd/bench -chart pool.json gc.json > ratios.svg
package main

import (
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"example.com/weft.git/integration/internal/bench"
)

func main() {
	bench.ServePeer(suites()...)
	if err := run(); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func run() error {
	var selection bench.Selection
	runner := bench.Runner{Progress: os.Stderr}
	listFlag(&selection.Suites, "suite")
	listFlag(&selection.Cases, "case")
	listFlag(&selection.Peers, "peer")
	flag.Float64Var(&runner.HeapFactor, "heap", 3, "give each collector this `multiple` of the case's live size")
	flag.BoolVar(&runner.Quick, "quick", false, "take few samples: faster, but noisier")
	flag.DurationVar(&runner.Cutoff, "cutoff", 0, "give up on a peer when one sample takes this long (default: the suite's own)")
	flag.StringVar(&runner.Profile, "cpuprofile", "", "write the CPU profile of Weft's last run to this `file`")
	flag.StringVar(&runner.Cache, "cache", "", "build peers in this `folder` (default: weft-bench in the user's cache)")
	flag.BoolFunc("no-huge-pages", "turn huge pages off for all peers, since only some ask for them (Linux)", func(string) error { return bench.DisableHugePages() })
	asJSON := flag.Bool("json", false, "print one JSON object for each case and peer")
	build := flag.Bool("build", false, "only build the peers, and print the Debian packages that are missing")
	table := flag.Bool("table", false, "print the table for the -json output in the files named")
	chart := flag.Bool("chart", false, "print an SVG chart of the ratios in the -json output in the files named")
	flag.Parse()

	switch {
	case *table:
		return render(bench.WriteTable, flag.Args())
	case *chart:
		return render(bench.WriteChart, flag.Args())
	case flag.NArg() > 0:
		return fmt.Errorf("unexpected argument %q; see -help", flag.Arg(0))
	case !(runner.HeapFactor >= 1 && runner.HeapFactor <= 100):
		return errors.New("-heap must be from 1 to 100")
	case runner.Cutoff < 0:
		return errors.New("-cutoff must not be negative")
	}
	selected, err := selection.Apply(suites())
	if err != nil {
		return err
	}
	if runner.Cache == "" {
		cache, err := os.UserCacheDir()
		if err != nil {
			return fmt.Errorf("%w; name a folder with -cache", err)
		}
		runner.Cache = filepath.Join(cache, "weft-bench")
	}
	if *build {
		return buildPeers(&runner, selected)
	}
	return measure(&runner, selected, *asJSON)
}

func listFlag(list *[]string, name string) {
	flag.Func(name, "run only the "+name+"s with these comma-separated `names`", func(value string) error {
		*list = append(*list, strings.Split(value, ",")...)
		return nil
	})
}

func measure(runner *bench.Runner, suites []bench.Suite, asJSON bool) error {
	var errs []error
	for _, s := range suites {
		var all []bench.Result
		err := runner.Run(s, func(results []bench.Result) {
			all = append(all, results...)
			if asJSON {
				for _, r := range results {
					errs = append(errs, json.NewEncoder(os.Stdout).Encode(r))
				}
			}
		})
		errs = append(errs, err)
		if !asJSON {
			errs = append(errs, bench.WriteTable(os.Stdout, all))
		}
	}
	return errors.Join(errs...)
}

func buildPeers(runner *bench.Runner, suites []bench.Suite) error {
	var missing []string
	for _, s := range suites {
		packages, err := runner.Build(s)
		if err != nil {
			return err
		}
		missing = append(missing, packages...)
	}
	slices.Sort(missing)
	for _, pkg := range slices.Compact(missing) {
		fmt.Println(pkg)
	}
	return nil
}

// render writes the results saved in files to standard output.
func render(write func(io.Writer, []bench.Result) error, files []string) error {
	if len(files) == 0 {
		return errors.New("name at least one file of -json output")
	}
	var results []bench.Result
	for _, file := range files {
		data, err := os.ReadFile(file)
		if err != nil {
			return err
		}
		saved, err := bench.ParseResults(data)
		if err != nil {
			return fmt.Errorf("%s: %w", file, err)
		}
		results = append(results, saved...)
	}
	return write(os.Stdout, results)
}
