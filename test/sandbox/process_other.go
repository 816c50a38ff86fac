//go:build !linux

package sandbox

import "syscall"

// childAttributes keeps the terminal's Ctrl-C from a child. Only Linux can tie a
// child's life to its parent's, so here they depend on Close.
func childAttributes() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Setpgid: true}
}
