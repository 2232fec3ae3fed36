package compiler

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// Options say how to compile.
type Options struct {
	GOOS, GOARCH string
	Targets      []string // if empty, a set that covers the architecture
	Level        int      // of optimisation
	Addressing   int      // 32 or 64
	MathLib      string
	Debug        bool
	Instrument   bool
	Defines      []string
	Includes     []string
	Extra        []string // passed to ispc as they are
}

// baseline runs on every amd64 processor.
const baseline = "sse2-i32x4"

var systems = map[string]string{
	"linux": "linux", "darwin": "macos", "windows": "windows", "freebsd": "freebsd",
}

var architectures = map[string]struct {
	name    string
	targets []string
}{
	"amd64": {"x86-64", []string{baseline, "sse4-i32x4", "avx2-i32x8", "avx512skx-i32x16"}},
	"arm64": {"aarch64", []string{"neon-i32x4"}},
}

// ownFlags are the flags of ispc that bindings depend on, with the flag of
// ispcgen that sets each.
var ownFlags = map[string]string{
	"--target": "-target", "--target-os": "-goos", "--arch": "-goarch",
	"--addressing": "-addressing", "--instrument": "-instrument", "-g": "-g",
}

// outputFlags change what the compiler writes, or hide its errors.
var outputFlags = regexp.MustCompile(`^(-[ohE]$|-M|@|--(outfile|header-outfile|emit-|quiet|colored-output|help|version|(dev|host)-stub))`)

// Validate reports options that cannot give working bindings.
func (o Options) Validate() error {
	switch {
	case systems[o.GOOS] == "" || architectures[o.GOARCH].name == "":
		return fmt.Errorf("cannot generate for %s/%s: -goos is one of linux, darwin, windows and freebsd, and -goarch is amd64 or arm64", o.GOOS, o.GOARCH)
	case o.Level < 0 || o.Level > 3:
		return fmt.Errorf("-O is 0, 1, 2 or 3, not %d", o.Level)
	case o.Addressing != 32 && o.Addressing != 64:
		return fmt.Errorf("-addressing is 32 or 64, not %d", o.Addressing)
	case slices.Contains(o.Targets, "host"):
		return fmt.Errorf("-target host would tie the objects to this machine; name the targets, such as %s", strings.Join(architectures[o.GOARCH].targets, ","))
	case len(o.Targets) > 1 && slices.ContainsFunc(o.Targets, isGeneric):
		return fmt.Errorf("a generic target cannot be chosen at run time; name it alone, or drop it from %s", strings.Join(o.Targets, ","))
	}
	for _, flag := range o.Extra {
		name, _, _ := strings.Cut(flag, "=")
		if own := ownFlags[name]; own != "" {
			return fmt.Errorf("use ispcgen's %s, before the --, in place of %s", own, flag)
		}
		if outputFlags.MatchString(flag) {
			return fmt.Errorf("drop %s: ispcgen needs the compiler's usual files and messages", flag)
		}
	}
	return nil
}

// Flags returns the compiler's command line, without files.
func (o Options) Flags() []string {
	flags := append(o.platform(o.targets()), fmt.Sprint("--addressing=", o.Addressing), fmt.Sprint("-O", o.Level))
	if o.MathLib != "" {
		flags = append(flags, "--math-lib="+o.MathLib)
	}
	if o.Debug {
		flags = append(flags, "-g")
	}
	if o.Instrument {
		flags = append(flags, "--instrument")
	}
	for _, define := range o.Defines {
		flags = append(flags, "-D"+define)
	}
	for _, dir := range o.Includes {
		flags = append(flags, "-I", dir)
	}
	// Probes need the preprocessor, and must see what the objects were made from.
	return slices.DeleteFunc(append(flags, o.Extra...), func(f string) bool { return f == "--nocpp" })
}

// Relocatable says whether the objects are the same wherever the sources lie.
// Debug information names their directory.
func (o Options) Relocatable() bool {
	return !o.Debug && !slices.ContainsFunc(o.Extra, func(f string) bool { return strings.HasPrefix(f, "--dwarf-version") })
}

// BufferAlign returns the alignment that the code assumes of every buffer.
func (o Options) BufferAlign() int {
	if slices.Contains(o.Extra, "--opt=force-aligned-memory") {
		return 64 // the widest register
	}
	return 1
}

func (o Options) targets() []string {
	if len(o.Targets) > 0 {
		return o.Targets
	}
	return architectures[o.GOARCH].targets
}

func (o Options) platform(targets []string) []string {
	flags := []string{
		"--target-os=" + systems[o.GOOS],
		"--arch=" + architectures[o.GOARCH].name,
		"--target=" + strings.Join(targets, ","),
	}
	if cpu := o.oldestCPU(); cpu != "" {
		flags = append(flags, "--cpu="+cpu)
	}
	if o.GOOS != "windows" {
		flags = append(flags, "--pic")
	}
	return flags
}

// oldestCPU returns the processor to compile for, if the targets do not imply
// one and the user has named none. On an ARM machine ispc would choose the one
// that it runs on, and older ones would die of its instructions.
func (o Options) oldestCPU() string {
	switch {
	case o.GOARCH != "arm64" || slices.ContainsFunc(o.Extra, cpuFlag.MatchString):
		return ""
	case o.GOOS == "darwin":
		return "apple-a14"
	}
	return "cortex-a35"
}

var cpuFlag = regexp.MustCompile(`^--(cpu|device)=`)

// isGeneric says whether a target needs no particular instruction set.
func isGeneric(target string) bool { return isaOf(target) == "generic" }
