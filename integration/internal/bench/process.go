package bench

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"time"
)

// errBroken marks a fault of the benchmark itself, as opposed to a peer that
// hangs or runs out of memory, which is a finding.
var errBroken = errors.New("broken")

// A process is a running peer.
type process struct {
	cmd      *exec.Cmd
	requests io.WriteCloser
	answers  *bufio.Reader
	stderr   bytes.Buffer // read only once cmd has been waited for
	cutoff   time.Duration
}

func start(argv, env []string, cutoff time.Duration) (*process, error) {
	p := &process{cmd: exec.Command(argv[0], argv[1:]...), cutoff: cutoff}
	p.cmd.Env = append(os.Environ(), env...)
	p.cmd.Stderr = &p.stderr
	stdout, err := p.cmd.StdoutPipe()
	if err != nil {
		return nil, err
	}
	p.answers = bufio.NewReader(stdout)
	if p.requests, err = p.cmd.StdinPipe(); err != nil {
		return nil, err
	}
	return p, p.cmd.Start()
}

// sample has the peer time n operations.
func (p *process) sample(n int) (sample, error) {
	var s sample
	watchdog := p.killAtCutoff()
	fmt.Fprintln(p.requests, n) // a dead peer shows in the read
	line, err := p.answers.ReadBytes('\n')
	if !watchdog.Stop() {
		return s, fmt.Errorf("cut off after %v", p.cutoff)
	}
	if err != nil {
		p.stop()
		complaint, _, _ := strings.Cut(strings.TrimSpace(p.stderr.String()), "\n")
		return s, errors.New(cmp.Or(complaint, p.cmd.ProcessState.String()))
	}
	if err := json.Unmarshal(line, &s); err != nil {
		return s, fmt.Errorf("%w: answered %q: %w", errBroken, line, err)
	}
	return s, nil
}

// stop ends the process, if it still runs, and returns its peak RSS in bytes.
func (p *process) stop() int {
	if p.cmd.ProcessState == nil {
		defer p.killAtCutoff().Stop()
		p.requests.Close()
		_ = p.cmd.Wait() // samples decide whether the peer worked
	}
	return peakRSS(p.cmd.ProcessState)
}

func (p *process) killAtCutoff() *time.Timer {
	return time.AfterFunc(p.cutoff, func() { _ = p.cmd.Process.Kill() })
}
