package main

import "syscall"

// childAttributes keep Ctrl-C from a child, and end it with us even if it is frozen.
func childAttributes() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGKILL}
}
