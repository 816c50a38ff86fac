//go:build e2e

package e2e

import (
	"bufio"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"
)

// readmeCommands returns the words of each command in the README's shell blocks.
func readmeCommands(t *testing.T) (commands [][]string) {
	text, err := os.ReadFile("../../README.md")
	must(t, err)
	for _, block := range regexp.MustCompile("(?s)```sh\n(.*?)```").FindAllSubmatch(text, -1) {
		for line := range strings.Lines(strings.ReplaceAll(string(block[1]), "\\\n", "")) {
			if line, _, _ = strings.Cut(line, "#"); strings.TrimSpace(line) != "" {
				commands = append(commands, strings.Fields(line))
			}
		}
	}
	return commands
}

// followReadme runs the README's main job with a binary, in an empty folder.
func followReadme(w *world, binary string) {
	for _, words := range readmeCommands(w.t) {
		switch {
		case words[0] == "kubectl":
			w.start("kubectl", words[1:]...).wait(0)
		case words[0] != "bootstrap":
		case slices.Contains(words, "|"):
			w.start("/bin/bash", "-o", "pipefail", "-c", binary+" "+strings.Join(words[1:], " ")).wait(0)
		case words[1] == "apply":
			approveInTerminal(w, binary, words[1:]...)
		case words[1] == "prove":
			w.hurryRepairs()
			session := w.inTerminal(binary, words[1:]...)
			session.Await("Type yes:")
			session.Type("yes\n")
			if rest := session.Wait(0); !strings.Contains(rest, "0 failed, 4 not run.") { // Four need a second project.
				w.t.Fatalf("prove printed:\n%s", rest)
			}
		default:
			w.start(binary, words[1:]...).wait(0)
			if words[1] == "init" {
				must(w.t, w.Provision(w.t.Context(), filepath.Join(w.dir, "platform.yaml")))
			}
		}
	}
	w.start(binary, "status").wait(0).says("BackupStore/dumps: Ready")
}

// approveInTerminal answers the question as a person would, and expects live progress.
func approveInTerminal(w *world, binary string, args ...string) {
	session := w.inTerminal(binary, args...)
	session.Await("Type yes:")
	w.wroteNothing("apply, before it was approved,")
	session.Type("yes\n")
	rest := session.Wait(0)
	if !strings.Contains(rest, "Applied:") || !regexp.MustCompile(`\x1b\[\d*[AFJK]`).MatchString(rest) {
		w.t.Fatalf("no live progress, or no result:\n%q", rest)
	}
}

// buildCommands are the README's other commands. TestInstalled runs them, but for the last, which runs this.
var buildCommands = []string{"go install ./cmd/bootstrap", "make dist", "make demo", "make sandbox", "make test"}

func TestReadme(t *testing.T) {
	for _, words := range readmeCommands(t) {
		if words[0] != "bootstrap" && words[0] != "kubectl" && !slices.Contains(buildCommands, strings.Join(words, " ")) {
			t.Errorf("no test runs %v", words)
		}
	}
	w := newWorld(t)
	followReadme(w, filepath.Join(shared, "bootstrap"))
	driftAsInTheReadme(w)
}

// A clone is a fresh copy of what is committed.
type clone struct {
	t   *testing.T
	dir string
}

func newClone(t *testing.T) clone {
	source, err := filepath.Abs("../..")
	must(t, err)
	c := clone{t, t.TempDir()}
	c.run("git clone --quiet file://" + source + " .")
	return c
}

func (c clone) command(line string, env ...string) *exec.Cmd {
	words := strings.Fields(line)
	cmd := exec.CommandContext(c.t.Context(), words[0], words[1:]...)
	// A make in the clone must not take itself for a part of the one that runs the tests.
	cmd.Dir, cmd.Env = c.dir, slices.Concat(os.Environ(), []string{"MAKELEVEL=", "MAKEFLAGS="}, env)
	return cmd
}

func (c clone) run(line string, env ...string) string {
	c.t.Helper()
	out, err := c.command(line, env...).CombinedOutput()
	if err != nil {
		c.t.Fatalf("%s: %v\n%s", line, err, out)
	}
	return string(out)
}

func TestInstalled(t *testing.T) {
	long(t)
	for name, install := range map[string]func(c clone, into string){
		"from a clone": func(c clone, into string) { c.run(buildCommands[0], "GOBIN="+into) },
		"from an archive": func(c clone, into string) {
			c.run(buildCommands[1])
			archives, _ := filepath.Glob(filepath.Join(c.dir, "dist", "*.tar.gz")) // The pattern is valid.
			if len(archives) != 1 {
				c.t.Fatalf("the archives are %v", archives)
			}
			c.run("tar -xzf " + archives[0] + " -C " + into + " bootstrap")
		},
	} {
		t.Run(name, func(t *testing.T) {
			w, c, into := newWorld(t), newClone(t), t.TempDir()
			install(c, into)
			must(t, os.RemoveAll(c.dir))
			followReadme(w, filepath.Join(into, "bootstrap"))
		})
	}
	t.Run("the demo and the sandbox", func(t *testing.T) {
		t.Parallel()
		c := newClone(t)
		// As for a newcomer, who lacks the providers' schemas.
		if out := c.run(buildCommands[2], "PROVIDER_CRDS="); !strings.HasSuffix(out, " held, 0 failed, 0 not run.\n") {
			t.Errorf("the demo doesn't end with a whole proof:\n%s", out)
		}
		sandbox := c.command(buildCommands[3])
		sandbox.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
		out, err := sandbox.StdoutPipe()
		must(t, err)
		must(t, sandbox.Start())
		lines, exported := bufio.NewScanner(out), false
		for !exported && lines.Scan() {
			exported = strings.HasPrefix(lines.Text(), "export KUBECONFIG=")
		}
		must(t, syscall.Kill(-sandbox.Process.Pid, syscall.SIGINT))
		_, _ = io.Copy(io.Discard, out)
		if err := sandbox.Wait(); !exported { // make itself reports the interrupt.
			t.Errorf("the sandbox printed no variables: %v", err)
		}
	})
}
