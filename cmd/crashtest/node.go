package main

import (
	"bufio"
	"context"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/go-json-experiment/json"
)

const (
	restartDelay = 300 * time.Millisecond
	// stopLimit is how long a process may take to heed SIGTERM.
	stopLimit = 30 * time.Second
)

// node is a place for one api or worker process, with its own network links
// and a supervisor that starts another whenever it ends.
type node struct {
	name, role string
	env        []string
	database   *link
	// traffic carries an API's clients, or a worker's calls to the provider.
	traffic *link
	// turn lets one fault at a time strike the node.
	turn sync.Mutex
	// up is nil while no process has finished starting.
	up atomic.Pointer[process]
}

// process is one life of a node.
type process struct {
	*os.Process
	// id is what a worker calls itself in the database.
	id     string
	doomed atomic.Bool
	exited chan struct{}
	// err is how it exited.
	err error
}

// supervise keeps a process running until ctx ends. One that fails to start is
// only started again, since the database may be down.
func (c *cluster) supervise(ctx context.Context, n *node) {
	log, err := os.Create(filepath.Join(c.dir, n.name+".log"))
	if err != nil {
		c.journal.fail("cannot open the log of %s: %v", n.name, err)
		return
	}
	defer log.Close()
	for {
		cmd := exec.CommandContext(ctx, c.binary, n.role)
		cmd.Env, cmd.SysProcAttr = n.env, childAttributes()
		output, err := cmd.StderrPipe()
		if err == nil {
			cmd.Stdout = cmd.Stderr
			err = cmd.Start()
		}
		if err != nil {
			if ctx.Err() == nil {
				c.journal.fail("cannot start %s: %v", n.name, err)
			}
			return
		}
		p := &process{Process: cmd.Process, exited: make(chan struct{})}
		n.follow(p, output, log)
		p.err = cmd.Wait()
		wasUp := n.up.Swap(nil) != nil
		if n.role == roleAPI {
			n.traffic.target.Store(nil)
		}
		close(p.exited)
		switch {
		case ctx.Err() != nil || p.doomed.Load():
		case wasUp:
			c.journal.fail("%s exited by itself: %v", n.name, cmd.ProcessState)
		default:
			c.journal.note("%s did not start: %v", n.name, cmd.ProcessState)
		}
		if !sleep(ctx, restartDelay) {
			return
		}
	}
}

// follow copies a process's output to its log, and learns from it when it is up.
func (n *node) follow(p *process, output io.Reader, log io.Writer) {
	output = io.TeeReader(output, log)
	for lines := bufio.NewScanner(output); n.up.Load() == nil && lines.Scan(); {
		var line struct {
			Message string `json:"msg"`
			Addr    string `json:"addr"`
			Process string `json:"process"`
		}
		_ = json.Unmarshal(lines.Bytes(), &line) // Not every line is JSON.
		switch line.Message {
		case "API listening":
			n.traffic.target.Store(&line.Addr)
			n.up.Store(p)
		case "worker started":
			p.id = line.Process
			n.up.Store(p)
		}
	}
	_, _ = io.Copy(io.Discard, output)
}

// await returns the node's process once it is up, or nil if ctx ends first.
func (n *node) await(ctx context.Context) *process {
	for {
		if p := n.up.Load(); p != nil || !sleep(ctx, 20*time.Millisecond) {
			return p
		}
	}
}

// end signals a process and reports whether it exited in time. If not, it is killed.
func (p *process) end(signal syscall.Signal) bool {
	p.doomed.Store(true)
	_ = p.Signal(signal) // Its supervisor reports one that has already exited.
	overdue := time.AfterFunc(stopLimit, func() { _ = p.Kill() })
	<-p.exited
	return overdue.Stop()
}

// sleep reports whether d passed before ctx ended.
func sleep(ctx context.Context, d time.Duration) bool {
	select {
	case <-time.After(d):
		return true
	case <-ctx.Done():
		return false
	}
}
