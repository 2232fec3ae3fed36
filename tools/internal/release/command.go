package release

import (
	"bytes"
	"context"
	"fmt"
	"os/exec"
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

// lines splits a program's output, which may be empty, at newlines and at the NULs of git's -z.
func lines(out string) []string {
	return strings.FieldsFunc(out, func(r rune) bool { return r == '\n' || r == 0 })
}
