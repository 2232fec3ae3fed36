package output

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
)

// ErrStale says that generating again would change something.
var ErrStale = errors.New("the generated files are stale; run go generate")

// A Record says what a platform's files were made from. It ends the platform's
// Go file, and lets them be checked without the compiler that made them.
type Record struct {
	Compiler string
	Settings string // all else that the output depends on

	digests map[string]string // of sources, objects and the Go file, by name
}

const (
	recordHead   = "\n// What this was made from, for ispcgen -check.\n//\n"
	compilerLine = "//ispcgen:compiler %q\n"
	settingsLine = "//ispcgen:settings %q\n"
	digestLine   = "//ispcgen:file %s %q\n"
)

func digest(data []byte) string { return fmt.Sprintf("%.12x", sha256.Sum256(data)) }

// Seal adds a record to the platform's Go file. It covers the given sources and
// all the files.
func (d Dir) Seal(p Platform, files Files, r Record, sources []string) error {
	digests := map[string]string{}
	for _, name := range sources {
		data, err := d.read(name)
		if err != nil {
			return err
		}
		digests[filepath.ToSlash(name)] = digest(data)
	}
	for name, data := range files {
		digests[name] = digest(data)
	}
	text := fmt.Appendf(files[p.BindingsName()], recordHead+compilerLine+settingsLine, r.Compiler, r.Settings)
	for _, name := range slices.Sorted(maps.Keys(digests)) {
		text = fmt.Appendf(text, digestLine, digests[name], name)
	}
	files[p.BindingsName()] = text
	return nil
}

// Verify returns the record of a platform's files, if none of them and none of
// their sources has changed since.
func (d Dir) Verify(p Platform) (Record, error) {
	data, err := d.read(p.BindingsName())
	code, r, ok := cutRecord(data)
	if err != nil || !ok {
		return r, fmt.Errorf("%w: %s is missing or damaged", ErrStale, p.BindingsName())
	}
	var changed []string
	for _, name := range slices.Sorted(maps.Keys(r.digests)) {
		data, err := d.read(filepath.FromSlash(name))
		if name == p.BindingsName() {
			data = code
		}
		if err != nil || digest(data) != r.digests[name] {
			changed = append(changed, name)
		}
	}
	if !d.Generated(StubsName) {
		changed = append(changed, StubsName)
	}
	if changed != nil {
		return r, fmt.Errorf("%w: %s changed after generating for %s", ErrStale, strings.Join(changed, ", "), p)
	}
	return r, nil
}

// cutRecord splits a Go file into its code and its record.
func cutRecord(data []byte) (code []byte, r Record, ok bool) {
	at := bytes.LastIndex(data, []byte(recordHead))
	if at < 0 {
		return nil, r, false
	}
	rest := bytes.NewReader(data[at+len(recordHead):])
	_, err := fmt.Fscanf(rest, compilerLine+settingsLine, &r.Compiler, &r.Settings)
	r.digests = map[string]string{}
	for err == nil && rest.Len() > 0 {
		var sum, name string
		_, err = fmt.Fscanf(rest, digestLine, &sum, &name)
		r.digests[name] = sum
	}
	return data[:at], r, err == nil && len(r.digests) > 0
}
