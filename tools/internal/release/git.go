package release

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// A command says how to run a program.
type command struct {
	dir   string
	env   []string // added to this process's
	input string
}

// run returns the program's output, without its last newline.
func (c command) run(ctx context.Context, name string, args ...string) (string, error) {
	out, err := c.output(ctx, name, args...)
	return strings.TrimSuffix(string(out), "\n"), err
}

func (c command) output(ctx context.Context, name string, args ...string) ([]byte, error) {
	var stdout, stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, name, args...)
	cmd.Dir = c.dir
	cmd.Env = append(cmd.Environ(), c.env...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(c.input), &stdout, &stderr
	if err := cmd.Run(); err != nil {
		said := strings.TrimSpace(stderr.String() + stdout.String())
		return nil, fmt.Errorf("%s %s: %w\n%s", name, args[0], err, said)
	}
	return stdout.Bytes(), nil
}

func (r *Repo) git(ctx context.Context, args ...string) (string, error) {
	return r.gitWithInput(ctx, "", args...)
}

func (r *Repo) gitWithInput(ctx context.Context, input string, args ...string) (string, error) {
	return command{dir: r.root, input: input}.run(ctx, "git", args...)
}

// fileAt returns the exact bytes of a file in a revision.
func (r *Repo) fileAt(ctx context.Context, revision, name string) ([]byte, error) {
	return command{dir: r.root}.output(ctx, "git", "cat-file", "blob", revision+":"+name)
}

// gitAside runs git commands on an index of their own, which starts as the given
// revision, and returns the output of the last.
func (r *Repo) gitAside(ctx context.Context, revision string, commands ...[]string) (out string, err error) {
	index := filepath.Join(r.scratch, "index")
	defer os.Remove(index)
	aside := command{dir: r.root, env: []string{"GIT_INDEX_FILE=" + index}}
	for _, args := range append([][]string{{"read-tree", revision}}, commands...) {
		if out, err = aside.run(ctx, "git", args...); err != nil {
			return "", err
		}
	}
	return out, nil
}

// snapshot returns a git tree of the working tree, with some files replaced.
func (r *Repo) snapshot(ctx context.Context, replaced map[string]string) (string, error) {
	commands := [][]string{{"add", "--all"}}
	for name, text := range replaced {
		blob, err := r.gitWithInput(ctx, text, "hash-object", "-w", "--stdin", "--path", name)
		if err != nil {
			return "", err
		}
		commands = append(commands, []string{"update-index", "--add", "--cacheinfo", "100644," + blob + "," + name})
	}
	return r.gitAside(ctx, "HEAD", append(commands, []string{"write-tree"})...)
}

// export writes the files of a revision to a temporary folder.
func (r *Repo) export(ctx context.Context, revision string) (string, error) {
	dir, err := os.MkdirTemp(r.scratch, "export-")
	if err != nil {
		return "", err
	}
	_, err = r.gitAside(ctx, revision, []string{"checkout-index", "--all", "--prefix", dir + "/"})
	return dir, err
}

func (r *Repo) requireClean(ctx context.Context) error {
	changes, err := r.git(ctx, "status", "--porcelain", "--untracked-files=normal")
	if err == nil && changes != "" {
		err = fmt.Errorf("the working tree is dirty; commit or stash these first:\n%s", changes)
	}
	return err
}

// lines splits a program's output, which may be empty.
func lines(out string) []string {
	return strings.FieldsFunc(out, func(r rune) bool { return r == '\n' || r == 0 })
}
