package localpg

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"syscall"
	"time"

	gopsutil "github.com/shirou/gopsutil/v4/process"
)

const (
	// fastShutdown has Postgres drop its clients, write a checkpoint and exit.
	fastShutdown = syscall.SIGINT
	stopTimeout  = time.Minute
	pollInterval = 20 * time.Millisecond
)

var errPortTaken = errors.New("the port is taken")

// process is a running Postgres program with its children.
type process struct {
	cmd *exec.Cmd

	// exited closes when the children are gone too. Until then, output and err
	// must not be read.
	exited chan struct{}
	output tail
	err    error
}

// run starts the command that build returns, given the path by which that
// command can reach cluster.
func (s *Server) run(cluster string, build func(path string) *exec.Cmd) (*process, error) {
	dir, err := os.Open(cluster)
	if err != nil {
		return nil, err
	}
	defer dir.Close()
	if s.user.dropsRoot() && runtime.GOOS == "linux" {
		// The user may be barred from a directory above, such as /root. A path
		// through an inherited descriptor does not pass through those.
		cluster = "/proc/self/fd/3"
	}

	p := &process{cmd: build(cluster), exited: make(chan struct{})}
	p.cmd.ExtraFiles = append([]*os.File{dir}, s.dir.inherited()...)
	p.output.next = s.config.Log
	p.cmd.Stdout, p.cmd.Stderr = &p.output, &p.output
	if err := p.cmd.Start(); err != nil {
		return nil, err
	}
	watchdog, err := startGuard(`kill -INT "$1"`, strconv.Itoa(p.cmd.Process.Pid))
	if err != nil {
		return nil, errors.Join(err, p.cmd.Process.Kill(), p.cmd.Wait())
	}
	go func() {
		defer close(p.exited)
		p.err = p.cmd.Wait()
		watchdog.disarm()
	}()
	return p, nil
}

// wait returns when the program has finished, stopping it if ctx ends first.
func (p *process) wait(ctx context.Context) error {
	select {
	case <-p.exited:
		return p.failure()
	case <-ctx.Done():
		_ = p.stop() // it complains of being interrupted
		return ctx.Err()
	}
}

// awaitReady returns when a postmaster accepts connections. After an error it
// is no longer running.
func (p *process) awaitReady(ctx context.Context, cluster string) error {
	for {
		if _, ready := postmasterStatus(cluster); ready {
			return nil
		}
		select {
		case <-p.exited:
			if bytes.Contains(p.output.last, []byte("Address already in use")) {
				return errors.Join(errPortTaken, p.failure())
			}
			return errors.Join(errors.New("the server exited while starting"), p.failure())
		case <-ctx.Done():
			_ = p.stop() // it may complain of being interrupted
			return ctx.Err()
		case <-time.After(pollInterval):
		}
	}
}

func (p *process) stop() error {
	_ = p.cmd.Process.Signal(fastShutdown) // it may be gone already
	select {
	case <-p.exited:
		return p.failure()
	case <-time.After(stopTimeout):
		return errors.Join(fmt.Errorf("killed Postgres, which had not shut down after %s", stopTimeout), p.kill())
	}
}

// kill sends SIGKILL to the program and each child. Postgres gives every child
// a process group of its own, so they have to be listed.
func (p *process) kill() error {
	var children []*gopsutil.Process
	err := p.cmd.Process.Signal(syscall.SIGSTOP) // no new children from here on
	if err == nil {
		children, err = (&gopsutil.Process{Pid: int32(p.cmd.Process.Pid)}).Children() //nolint:gosec // A pid_t has 32 bits.
	}
	for _, child := range children {
		_ = child.Kill() // it may be gone already
	}
	_ = p.cmd.Process.Kill()
	<-p.exited
	return err
}

func (p *process) failure() error {
	if p.err == nil {
		return nil
	}
	return fmt.Errorf("%s: %w\n%s", filepath.Base(p.cmd.Path), p.err, bytes.TrimSpace(p.output.last))
}

// tail keeps the end of a log for error messages, and passes all of it on.
type tail struct {
	next io.Writer
	last []byte
}

func (t *tail) Write(text []byte) (int, error) {
	const keep = 2048
	t.last = append(t.last, text...)
	t.last = t.last[max(0, len(t.last)-keep):]
	if t.next != nil {
		_, _ = t.next.Write(text) // a broken log must not disturb the server
	}
	return len(text), nil
}
