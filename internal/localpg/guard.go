package localpg

import (
	"errors"
	"os"
	"os/exec"
	"syscall"
)

// guard is a shell that runs a script once every holder of its lifeline has
// closed it or died. It cleans up after a panic or a kill -9, when no deferred
// function can.
type guard struct {
	shell    *exec.Cmd
	lifeline *os.File
}

// startGuard arms script, which sees arg as $1.
func startGuard(script, arg string) (*guard, error) {
	stdin, lifeline, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer stdin.Close()

	shell := exec.Command("/bin/sh", "-c", "read -r _; "+script, "payonce-postgres-guard", arg) //nolint:noctx // It must outlive every context.
	shell.Stdin = stdin
	shell.SysProcAttr = &syscall.SysProcAttr{Setsid: true} // out of reach of Ctrl-C
	if err := shell.Start(); err != nil {
		return nil, errors.Join(err, lifeline.Close())
	}
	return &guard{shell: shell, lifeline: lifeline}, nil
}

// fire lets go of the lifeline and waits for the script.
func (g *guard) fire() error {
	return errors.Join(g.lifeline.Close(), g.shell.Wait())
}

// disarm ends the guard without running its script.
func (g *guard) disarm() {
	_ = g.shell.Process.Kill()
	_ = g.fire() // reports the kill
}
