package release

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
)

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

// gitOnTempIndex runs git commands on a temporary index, which starts as the given
// revision, and returns the output of the last. The user's index is left alone.
func (r *Repo) gitOnTempIndex(ctx context.Context, revision string, commands ...[]string) (out string, err error) {
	index := filepath.Join(r.scratch, "index")
	defer os.Remove(index)
	temp := command{dir: r.root, env: []string{"GIT_INDEX_FILE=" + index}}
	for _, args := range append([][]string{{"read-tree", revision}}, commands...) {
		if out, err = temp.run(ctx, "git", args...); err != nil {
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
	return r.gitOnTempIndex(ctx, "HEAD", append(commands, []string{"write-tree"})...)
}

// extract writes the files of a revision to a temporary folder.
func (r *Repo) extract(ctx context.Context, revision string) (string, error) {
	dir, err := os.MkdirTemp(r.scratch, "revision-")
	if err != nil {
		return "", err
	}
	_, err = r.gitOnTempIndex(ctx, revision, []string{"checkout-index", "--all", "--prefix", dir + "/"})
	return dir, err
}

func (r *Repo) requireClean(ctx context.Context) error {
	changes, err := r.git(ctx, "status", "--porcelain", "--untracked-files=normal")
	if err == nil && changes != "" {
		err = fmt.Errorf("the working tree is dirty; commit or stash these first:\n%s", changes)
	}
	return err
}
