//go:build e2e

package e2e

import (
	"os/exec"
	"slices"

	"refplat.org/bootstrap/test/console"
)

// inTerminal starts a program in the world, on a pseudo-terminal.
func (w *world) inTerminal(binary string, args ...string) *console.Session {
	w.t.Helper()
	cmd := exec.CommandContext(w.t.Context(), binary, args...)
	cmd.Dir, cmd.Env = w.dir, slices.Concat(w.Env(), w.env, []string{"TERM=xterm"})
	return console.Start(w.t, cmd)
}
