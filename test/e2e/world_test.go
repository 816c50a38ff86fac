//go:build e2e

// Package e2e runs the real binary in the sandbox.
package e2e

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"refplat.org/bootstrap/internal/report"
	"refplat.org/bootstrap/test/sandbox"
)

// shared holds the binary, and one cache of Terraform's provider for all tests.
var shared string

func TestMain(m *testing.M) {
	var err error
	if shared, err = os.MkdirTemp("", "bootstrap-e2e-"); err != nil {
		panic(err)
	}
	status := 1
	if out, err := exec.Command("go", "build", "-o", shared, "refplat.org/bootstrap/cmd/bootstrap").CombinedOutput(); err != nil {
		fmt.Fprintf(os.Stderr, "build: %v\n%s", err, out)
	} else {
		status = m.Run()
	}
	os.RemoveAll(shared)
	os.Exit(status)
}

// world is a sandbox with a working folder, for one test.
type world struct {
	*sandbox.Sandbox
	t   *testing.T
	dir string
	env []string // laid over the sandbox's
}

// newWorld starts a sandbox, and makes the test parallel.
func newWorld(t *testing.T) *world {
	t.Helper()
	t.Parallel()
	sb, err := sandbox.Start(t.Context(), t.TempDir())
	must(t, err)
	t.Cleanup(sb.Close)
	return &world{Sandbox: sb, t: t, dir: t.TempDir(), env: []string{
		"XDG_CACHE_HOME=" + filepath.Join(shared, "cache"),
		"TF_CLI_CONFIG_FILE=" + sharedTerraformConfig(t, sb),
		"TMPDIR=" + shortTempDir(t),
	}}
}

// sharedTerraformConfig gives all worlds one path, which the cache is keyed by.
func sharedTerraformConfig(t *testing.T, sb *sandbox.Sandbox) string {
	path := filepath.Join(shared, "terraformrc")
	for _, pair := range sb.Env() {
		if own, ok := strings.CutPrefix(pair, "TF_CLI_CONFIG_FILE="); ok {
			if err := os.Link(own, path); !errors.Is(err, os.ErrExist) {
				must(t, err)
			}
		}
	}
	return path
}

// shortTempDir is short enough for the sockets of Terraform's plugins.
func shortTempDir(t *testing.T) string {
	dir, err := os.MkdirTemp(shared, "")
	must(t, err)
	return dir
}

// in returns the world for use in a subtest.
func (w *world) in(t *testing.T) *world {
	sub := *w
	sub.t = t
	return &sub
}

// long marks a test that takes minutes, and that only `make test-all` runs.
func long(t *testing.T) {
	t.Helper()
	if testing.Short() {
		t.Skip("a long test")
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// write puts a file in the working folder, and returns its path.
func (w *world) write(name, content string) string {
	w.t.Helper()
	path := filepath.Join(w.dir, name)
	must(w.t, os.MkdirAll(filepath.Dir(path), 0o700))
	must(w.t, os.WriteFile(path, []byte(content), 0o600))
	return path
}

// configure writes platform.yaml.
func (w *world) configure(content string) string { return w.write("platform.yaml", content) }

// process is a program that was started in the world.
type process struct {
	*exec.Cmd
	t              *testing.T
	stdout, stderr bytes.Buffer
}

// start runs bootstrap, one of the sandbox's tools, or the program at a path.
func (w *world) start(program string, args ...string) *process {
	w.t.Helper()
	path := filepath.Join(w.Tools, "bin", program)
	if program == "bootstrap" {
		path = filepath.Join(shared, program)
	} else if filepath.IsAbs(program) {
		path = program
	}
	p := &process{Cmd: exec.CommandContext(w.t.Context(), path, args...), t: w.t}
	p.Dir, p.Env, p.Stdout, p.Stderr = w.dir, slices.Concat(w.Env(), w.env), &p.stdout, &p.stderr
	must(w.t, p.Start())
	return p
}

// wait fails the test unless the process ends with this status (-1 if killed)
// and has printed no credential.
func (p *process) wait(status int) *process {
	p.t.Helper()
	if err := p.Wait(); p.ProcessState == nil || p.ProcessState.ExitCode() != status {
		p.t.Fatalf("%v: %v, want exit status %d\n%s", p.Args[1:], err, status, p.output())
	}
	if strings.Contains(p.output(), sandbox.SecretMarker) {
		p.t.Fatalf("%v printed a credential:\n%s", p.Args[1:], p.output())
	}
	return p
}

func (p *process) output() string { return p.stderr.String() + p.stdout.String() }

// says fails the test unless the process printed each of these.
func (p *process) says(texts ...string) *process {
	p.t.Helper()
	for _, text := range texts {
		if !strings.Contains(p.output(), text) {
			p.t.Fatalf("%v did not say %q:\n%s", p.Args[1:], text, p.output())
		}
	}
	return p
}

// report reads the output of -o json.
func (p *process) report() report.Report {
	p.t.Helper()
	var r report.Report
	if err := json.Unmarshal(p.stdout.Bytes(), &r); err != nil {
		p.t.Fatalf("%v: %v\n%s", p.Args[1:], err, p.output())
	}
	return r
}

// bootstrap runs the binary, and expects this exit status.
func (w *world) bootstrap(status int, args ...string) *process {
	w.t.Helper()
	return w.start("bootstrap", args...).wait(status)
}

// awsWrites returns the calls since the last reset that changed something,
// leaving out the test's own.
func (w *world) awsWrites() []sandbox.Call {
	return slices.DeleteFunc(w.AWS.Calls(), func(c sandbox.Call) bool { return !c.Write || strings.HasSuffix(c.Principal, "user/test") })
}

// wroteNothing fails the test if awsWrites has any. Who names what has run since the last reset.
func (w *world) wroteNothing(who string) {
	w.t.Helper()
	if writes := w.awsWrites(); len(writes) > 0 {
		w.t.Errorf("%s wrote: %v", who, writes)
	}
}
