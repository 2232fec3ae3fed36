package compiler

import (
	"errors"
	"os"
	"path/filepath"
	"strconv"
	"strings"
)

const separator = string(filepath.Separator)

// Path returns where the file is that a compiler in dir calls name. It is not cleaned,
// since ".." after a symbolic link leads elsewhere.
func Path(dir, name string) string {
	if filepath.IsAbs(name) || dir == "" {
		return name
	}
	return dir + separator + name
}

// Clean is [filepath.Clean] for a name in dir, except that ".." stays after a symbolic link.
// No link is resolved, so the result is the same wherever dir lies.
func Clean(dir, name string) string {
	parts := strings.Split(filepath.FromSlash(name), separator)
	for i, part := range parts {
		if part != ".." {
			continue
		}
		head := filepath.Clean(strings.Join(parts[:i], separator))
		if _, err := os.Readlink(Path(dir, head)); err == nil {
			head = Path(head, "..")
			if tail := Clean(Path(dir, head), "./"+strings.Join(parts[i+1:], separator)); tail != "." {
				return Path(head, tail)
			}
			return head
		}
	}
	return filepath.Clean(name)
}

// includeFolders returns those of a command line. One -I can give a list.
func includeFolders(flags []string) (folders []string) {
	for i, flag := range flags {
		if list, ok := strings.CutPrefix(flag, "-I"); ok {
			if list == "" && i+1 < len(flags) {
				list = flags[i+1]
			}
			folders = append(folders, filepath.SplitList(list)...)
		}
	}
	return folders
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
