package compiler

import (
	"errors"
	"os"
	"path/filepath"
	"strconv"
	"strings"
)

// Path returns where the file is that a compiler in dir calls name. It is not cleaned,
// since ".." after a symbolic link leads elsewhere.
func Path(dir, name string) string {
	if filepath.IsAbs(name) || dir == "" {
		return name
	}
	return dir + string(filepath.Separator) + name
}

// Clean returns the shortest spelling of name, or name itself if that would lead a compiler
// in dir to another file. No link is resolved, so the result is the same wherever dir lies.
func Clean(dir, name string) string {
	short := filepath.Clean(name)
	file, err := os.Stat(Path(dir, name))
	other, _ := os.Stat(Path(dir, short)) // on an error it is nil, for which SameFile is false
	if err == nil && !os.SameFile(file, other) {
		return name
	}
	return short
}

// unescape returns a file's name, which the compiler passes on as its preprocessor wrote it.
func unescape(name string) string {
	if plain, err := strconv.Unquote(`"` + name + `"`); err == nil {
		return plain
	}
	return name
}

// dependencies reads the list that -MMM writes, and returns names as [Clean] does.
func (c *Compiler) dependencies(list []byte) ([]string, error) {
	var files []string
	for line := range strings.Lines(string(list)) {
		name := unescape(strings.TrimRight(line, "\r\n"))
		info, err := os.Stat(Path(c.dir, name))
		if errors.Is(err, os.ErrNotExist) || err == nil && info.IsDir() {
			continue // built into the compiler, or only named by #line
		}
		files = append(files, Clean(c.dir, name))
	}
	return files, nil
}
