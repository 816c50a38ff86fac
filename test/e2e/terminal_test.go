//go:build e2e

package e2e

import (
	"bufio"
	"io"
	"os/exec"
	"slices"
	"strings"

	"github.com/creack/pty"
)

// inTerminal runs a program up to its question, which ends with a colon, and
// types what answer returns. It returns all that the screen shows from then on.
func (w *world) inTerminal(status int, question string, answer func() string, binary string, args ...string) string {
	w.t.Helper()
	cmd := exec.CommandContext(w.t.Context(), binary, args...)
	cmd.Dir, cmd.Env = w.dir, slices.Concat(w.Env(), w.env, []string{"TERM=xterm"})
	terminal, err := pty.StartWithSize(cmd, &pty.Winsize{Rows: 40, Cols: 100})
	must(w.t, err)
	defer func() { must(w.t, terminal.Close()) }()
	screen := bufio.NewReader(terminal)
	var shown string
	for !strings.HasSuffix(shown, question) {
		more, err := screen.ReadString(':')
		if shown += more; err != nil {
			w.t.Fatalf("%v did not ask %q:\n%s", args, question, shown)
		}
	}
	_, err = io.WriteString(terminal, answer())
	must(w.t, err)
	rest, _ := io.ReadAll(screen) // A terminal ends with an error.
	if err := cmd.Wait(); cmd.ProcessState.ExitCode() != status {
		w.t.Fatalf("%v: %v, want exit status %d\n%s%s", args, err, status, shown, rest)
	}
	return string(rest)
}
