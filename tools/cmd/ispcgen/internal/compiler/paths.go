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

// unescape returns a file's name, which the compiler passes on as its preprocessor wrote it.
func unescape(name string) string {
	if plain, err := strconv.Unquote(`"` + name + `"`); err == nil {
		return plain
	}
	return name
}

// dependencies reads the list that -MMM writes, and returns clean names.
func (c *Compiler) dependencies(list []byte) ([]string, error) {
	var files []string
	for line := range strings.Lines(string(list)) {
		name := unescape(strings.TrimRight(line, "\r\n"))
		info, err := os.Stat(Path(c.dir, name))
		if errors.Is(err, os.ErrNotExist) || err == nil && info.IsDir() {
			continue // built into the compiler, or only named by #line
		}
		clean, _ := os.Stat(filepath.Clean(Path(c.dir, name))) // on an error it is nil, for which SameFile is false
		if !os.SameFile(info, clean) {
			if name, err = filepath.EvalSymlinks(Path(c.dir, name)); err != nil {
				return nil, err
			}
		}
		files = append(files, filepath.Clean(name))
	}
	return files, nil
}
