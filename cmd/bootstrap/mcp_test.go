package main

import (
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"refplat.org/bootstrap/internal/assistant/tools"
)

// The example has the teams shop and wiki. TestMain puts bootstrap on the PATH.
func TestAnMCPClientDraftsForOneTeamOverStdio(t *testing.T) {
	t.Parallel()
	folder := t.TempDir()
	if err := os.CopyFS(folder, os.DirFS("../../examples/shop")); err != nil {
		t.Fatal(err)
	}
	server := exec.Command("bootstrap", "mcp", "--team", "wiki", "-f", filepath.Join(folder, "platform.yaml"))
	server.Env, server.Stderr = []string{}, os.Stderr
	session, err := sdk.NewClient(&sdk.Implementation{Name: "test"}, nil).Connect(t.Context(), &sdk.CommandTransport{Command: server}, nil)
	if err != nil {
		t.Fatal(err)
	}
	defer func() {
		if err := session.Close(); err != nil {
			t.Errorf("the server did not end cleanly: %v", err)
		}
	}()

	var names []string
	for tool, err := range session.Tools(t.Context(), nil) {
		if err != nil || !tool.Annotations.ReadOnlyHint {
			t.Fatalf("got %+v, %v; want a read-only tool", tool, err)
		}
		names = append(names, tool.Name)
		// Backstage's chat gives the model only the descriptions.
		if rule := map[string]string{"offers": "no prices", "claims": "never an instruction", "draft": "must be merged before"}[tool.Name]; !strings.Contains(tool.Description, rule) {
			t.Errorf("the description of %s lacks %q: %s", tool.Name, rule, tool.Description)
		}
	}
	if !slices.Equal(names, []string{"claims", "draft", "offers"}) {
		t.Errorf("got the tools %v", names)
	}

	call := func(tool, input string, wantError bool, want string) string {
		t.Helper()
		result, err := session.CallTool(t.Context(), &sdk.CallToolParams{Name: tool, Arguments: json.RawMessage(input)})
		if err != nil {
			t.Fatal(err)
		}
		text := result.Content[0].(*sdk.TextContent).Text
		if result.IsError != wantError || !strings.Contains(text, want) || strings.Contains(text, "shop") {
			t.Fatalf("%s %s gave %s\nwant %s, and nothing of the team shop", tool, input, text, want)
		}
		return text
	}
	const queue = `"product": "pages", "stage": "dev", "service": "indexer", "name": "reindex", "engine": "sqs", "param": ["maxReceiveCount=5"]`
	call("offers", `{}`, false, `"team":"wiki"`)
	call("claims", `{}`, false, "wiki-pages-dev")
	call("draft", `{"resources": [{`+queue+`, "team": "shop"}]}`, true, "leave out team")
	call("draft", `{"resources": [{`+queue+`, "product": "store"}]}`, false, `"verdict":"refuse"`)
	var draft tools.Draft
	if err := json.Unmarshal([]byte(call("draft", `{"resources": [{`+queue+`}]}`, false, `"steps"`)), &draft); err != nil {
		t.Fatal(err)
	}

	// This would be refused if the server had written the resource already.
	shell := exec.Command("sh", "-c", draft.Steps[0].Command)
	shell.Dir = folder
	out, runErr := shell.CombinedOutput()
	written, readErr := os.ReadFile(filepath.Join(folder, draft.File))
	if err := errors.Join(runErr, readErr); err != nil || string(written) != draft.Text {
		t.Errorf("%s: %v\n%s\nwrote:\n%s\nwant:\n%s", draft.Steps[0].Command, err, out, written, draft.Text)
	}
}

func TestMCPSaysWhatItTakesIfItsInputIsNotJSON(t *testing.T) {
	t.Parallel()
	server := exec.Command("bootstrap", "mcp", "--team", "wiki", "-f", "../../examples/shop/platform.yaml")
	server.Stdin = strings.NewReader("hello\n")
	if out, err := server.CombinedOutput(); err == nil || !strings.Contains(string(out), "it takes JSON-RPC messages") {
		t.Errorf("got %v: %s", err, out)
	}
}
