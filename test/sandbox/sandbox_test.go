//go:build e2e

package sandbox_test

import (
	"context"
	"errors"
	"log"
	"os"
	"os/exec"
	"testing"

	"github.com/aws/smithy-go"
	"github.com/google/go-cmp/cmp"

	"refplat.org/bootstrap/test/sandbox"
)

// sb is shared: each test keeps to its own accounts and hosts.
var sb *sandbox.Sandbox

func TestMain(m *testing.M) {
	dir, err := os.MkdirTemp("", "sandbox")
	if err != nil {
		log.Fatal(err)
	}
	defer func() { _ = os.RemoveAll(dir) }()
	if sb, err = sandbox.Start(context.Background(), dir); err != nil {
		log.Panic(err)
	}
	defer sb.Close()
	m.Run()
}

// must unwraps a result that the test can't go on without.
func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func equal[T any](t *testing.T, what string, want, got T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

// code returns the AWS error code of a call's result, or "" for success.
func code[T any](_ T, err error) string {
	if apiErr, ok := errors.AsType[smithy.APIError](err); ok {
		return apiErr.ErrorCode()
	}
	if err != nil {
		return err.Error()
	}
	return ""
}

// run runs one of the tools in the sandbox's environment.
func run(t *testing.T, program string, args ...string) string {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), sb.Tools+"/bin/"+program, args...)
	cmd.Env = sb.Env()
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%s %q: %v\n%s", program, args, err, out)
	}
	return string(out)
}
