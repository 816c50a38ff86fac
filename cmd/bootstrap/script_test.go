package main

import (
	"errors"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

func TestMain(m *testing.M) { testscript.Main(m, map[string]func(){"bootstrap": main}) }

// TestScripts runs the commands that need no cloud. A script inherits no
// credentials, home or kubeconfig, and any request that it makes fails the test.
func TestScripts(t *testing.T) {
	trap := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		t.Errorf("an offline command sent %s %s", r.Method, r.Host)
		w.WriteHeader(http.StatusForbidden)
	}))
	t.Cleanup(trap.Close)
	example, err := filepath.Abs("../../examples/platform.yaml")
	if err != nil {
		t.Fatal(err)
	}
	testscript.Run(t, testscript.Params{
		Dir: "testdata", RequireExplicitExec: true,
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"exits": exits},
		Setup: func(env *testscript.Env) error {
			env.Vars = append(env.Vars, "EXAMPLE="+example, "EXAMPLES="+filepath.Dir(example), "KUBECONFIG="+filepath.Join(env.WorkDir, "no-kubeconfig"),
				"AWS_EC2_METADATA_DISABLED=true", "AWS_ENDPOINT_URL="+trap.URL, "HTTP_PROXY="+trap.URL, "HTTPS_PROXY="+trap.URL)
			return nil
		},
	})
}

// exits is `! exec` for one status, so that a panic can't pass for a refusal.
func exits(ts *testscript.TestScript, negated bool, args []string) {
	if negated || len(args) < 2 {
		ts.Fatalf("usage: exits STATUS PROGRAM [ARG...]")
	}
	err := ts.Exec(args[1], args[2:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); !ok || strconv.Itoa(exit.ExitCode()) != args[0] {
		ts.Fatalf("got %v, want exit status %s", err, args[0])
	}
}
