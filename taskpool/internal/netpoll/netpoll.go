// Package netpoll lets a busy goroutine give way to those that wait for the network.
//
// Go polls the network only on a processor with nothing to run, or else every 10 ms.
// runtime.Gosched does not help, since its caller is still runnable. So the caller
// waits for the poller too, on a pipe that it has just made readable. The poll that
// wakes it also wakes every goroutine whose connection is ready.
package netpoll

import (
	"os"
	"runtime"
	"sync"
	"syscall"
)

// Whoever holds the gate uses the pipe. Others wait for the same poll as its readers,
// or they would keep the processors from ever being idle.
var gate sync.RWMutex

type pipe struct {
	r, w *os.File
	raw  syscall.RawConn // of r
	// These are kept here so that Await allocates nothing.
	signal  func(fd uintptr) (done bool)
	written bool
	err     error
	buffer  [1]byte
}

// shared is nil where there is no pipe to be had, or none that Go can poll.
var shared = sync.OnceValue(func() *pipe {
	if runtime.GOOS == "windows" {
		return nil
	}
	r, w, err := os.Pipe()
	if err != nil {
		return nil
	}
	p := &pipe{r: r, w: w}
	if p.raw, err = r.SyscallConn(); err != nil { // as on Plan 9
		return nil
	}
	p.signal = func(uintptr) bool {
		if p.written {
			return true
		}
		_, p.err = w.Write(p.buffer[:])
		p.written = true
		return p.err != nil
	}
	return p
})

// Await blocks until Go has polled the network, which takes a few microseconds if
// the processor has nothing else to run. It returns at once if it cannot find out.
func Await() {
	if !gate.TryLock() {
		gate.RLock()
		defer gate.RUnlock()
		return
	}
	defer gate.Unlock()
	if p := shared(); p != nil {
		p.written = false
		_ = p.raw.Read(p.signal) // a failure only cuts the wait short
		if p.written && p.err == nil {
			_, _ = p.r.Read(p.buffer[:])
		}
	}
}
