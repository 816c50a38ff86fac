// Package console lets a test use a program as a person does, on a pseudo-terminal.
package console

import (
	"bufio"
	"io"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/creack/pty"
)

// Session is a running program. Its methods fail the test when it does not do as expected.
type Session struct {
	t      *testing.T
	cmd    *exec.Cmd
	tty    *os.File
	screen *bufio.Reader
	shown  string // up to the last question
}

// Start runs cmd. Its context is what bounds the waits.
func Start(t *testing.T, cmd *exec.Cmd) *Session {
	t.Helper()
	tty, err := pty.StartWithSize(cmd, &pty.Winsize{Rows: 40, Cols: 100})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := tty.Close(); err != nil {
			t.Error(err)
		}
	})
	return &Session{t: t, cmd: cmd, tty: tty, screen: bufio.NewReader(tty)}
}

// Await reads on until the screen ends with the question.
func (s *Session) Await(question string) {
	s.t.Helper()
	for from := len(s.shown); !strings.HasSuffix(s.shown[from:], question); {
		r, _, err := s.screen.ReadRune()
		if err != nil {
			s.t.Fatalf("%v did not ask %q: %v\n%s", s.cmd.Args, question, err, s.shown)
		}
		s.shown += string(r)
	}
}

// Type presses keys.
func (s *Session) Type(keys string) {
	s.t.Helper()
	if _, err := s.tty.WriteString(keys); err != nil {
		s.t.Fatal(err)
	}
}

// Wait expects an exit status, and returns what was shown after the last question.
func (s *Session) Wait(status int) string {
	s.t.Helper()
	rest, _ := io.ReadAll(s.screen) // A terminal ends with an error.
	if err := s.cmd.Wait(); s.cmd.ProcessState.ExitCode() != status {
		s.t.Fatalf("%v: %v, want exit status %d\n%s%s", s.cmd.Args, err, status, s.shown, rest)
	}
	return string(rest)
}
