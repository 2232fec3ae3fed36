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
		clean, _ := os.Stat(Path(c.dir, filepath.Clean(name))) // on an error it is nil, for which SameFile is false
		if !os.SameFile(info, clean) {
			if name, err = c.resolve(name); err != nil {
				return nil, err
			}
		}
		files = append(files, filepath.Clean(name))
	}
	return files, nil
}

// resolve returns a name with no symbolic link in it. A relative one stays so, whichever way the
// compiler's folder was reached.
func (c *Compiler) resolve(name string) (string, error) {
	file, err := filepath.EvalSymlinks(Path(c.dir, name))
	if err != nil || filepath.IsAbs(name) {
		return file, err
	}
	dir, err := filepath.EvalSymlinks(c.dir)
	if err != nil {
		return "", err
	}
	return filepath.Rel(dir, file)
}
