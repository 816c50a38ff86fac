package sandbox

import "syscall"

// childAttributes makes a child die with its parent, and not with the terminal's
// Ctrl-C: an interrupted command still needs the sandbox to release its locks.
func childAttributes() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGKILL}
}
