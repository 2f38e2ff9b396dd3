package main

import (
	"context"
	"fmt"
	"net"
	"os"
	"os/exec"
	"syscall"
	"time"

	"github.com/prometheus/procfs"
)

const megabyte = 1 << 20

type process struct {
	cmd    *exec.Cmd
	exited chan struct{}
	err    error
}

// startProcess returns once the process listens on ready.
func startProcess(ctx context.Context, binary, arg, logPath, ready string, env []string) (*process, error) {
	log, err := os.OpenFile(logPath, os.O_CREATE|os.O_APPEND|os.O_WRONLY, 0o600)
	if err != nil {
		return nil, err
	}
	defer log.Close()
	p := &process{cmd: exec.CommandContext(ctx, binary, arg), exited: make(chan struct{})}
	p.cmd.Env, p.cmd.Stdout, p.cmd.Stderr = env, log, log
	if err := p.cmd.Start(); err != nil {
		return nil, err
	}
	go func() {
		p.err = p.cmd.Wait()
		close(p.exited)
	}()
	return p, until(ctx, arg+" to listen", 20*time.Millisecond, func() (bool, error) {
		select {
		case <-p.exited:
			return false, fmt.Errorf("%s exited; see %s", arg, logPath)
		default:
		}
		conn, err := new(net.Dialer).DialContext(ctx, "tcp", ready)
		return err == nil && conn.Close() == nil, nil
	})
}

func (p *process) stop() error {
	_ = p.cmd.Process.Signal(syscall.SIGTERM) // If it has exited, p.err says how.
	<-p.exited
	return p.err
}

func freeAddrs(ctx context.Context) (first, second string, err error) {
	var addrs [2]string
	for i := range addrs {
		listener, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
		if err != nil {
			return "", "", err
		}
		defer listener.Close()
		addrs[i] = listener.Addr().String()
	}
	return addrs[0], addrs[1], nil
}

// usage is what has been used so far: CPU in seconds, memory in megabytes.
type usage struct {
	// machineCPU is everything; driverCPU the load and the simulator.
	machineCPU, driverCPU float64
	// serviceCPU has an entry for each of the contender's processes.
	serviceCPU []float64
	// memory and peakMemory are those of its largest process.
	memory, peakMemory float64
}

func (s *system) usage() (u usage, err error) {
	fs, err := procfs.NewDefaultFS()
	if err != nil {
		return u, err
	}
	machine, err := fs.Stat()
	if err != nil {
		return u, err
	}
	total := machine.CPUTotal
	u.machineCPU = total.User + total.Nice + total.System + total.IRQ + total.SoftIRQ
	if u.driverCPU, _, err = inspect(os.Getpid()); err != nil {
		return u, err
	}
	for _, p := range s.processes {
		cpu, status, err := inspect(p.cmd.Process.Pid)
		if err != nil {
			return u, err
		}
		u.serviceCPU = append(u.serviceCPU, cpu)
		u.memory, u.peakMemory = max(u.memory, float64(status.VmRSS)/megabyte), max(u.peakMemory, float64(status.VmHWM)/megabyte)
	}
	return u, nil
}

func inspect(pid int) (cpu float64, status procfs.ProcStatus, err error) {
	proc, err := procfs.NewProc(pid)
	if err != nil {
		return 0, status, err
	}
	stat, err := proc.Stat()
	if err != nil {
		return 0, status, err
	}
	status, err = proc.NewStatus()
	return stat.CPUTime(), status, err
}
