//go:build e2e

package e2e

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"
)

// gitHubStandIn answers as gh would about a merged pull request whose plan is an
// artifact, with $CHANGED changed on main since.
const gitHubStandIn = `#!/bin/sh
case "$2" in
download) cp artifact/plan.json "$RUNNER_TEMP"; exit ;;
*/pulls) answer='[{"merged_at": "now", "merge_commit_sha": "merged", "head": {"sha": "reviewed"}}]' ;;
*head_sha=reviewed) answer='{"workflow_runs": [{"id": 1, "head_repository": {"full_name": "acme/platform"}}]}' ;;
*/compare/merged...main) answer='{"behind_by": 0, "files": [{"filename": "'$CHANGED'"}]}' ;;
esac
echo "$answer" | jq -r "$4"
`

type exampleSteps []struct{ If, Run string }

// scriptsOf returns the shell steps of an example workflow or action.
func scriptsOf(t *testing.T, path string) (scripts []string) {
	var file struct {
		Jobs map[string]struct{ Steps exampleSteps }
		Runs struct{ Steps exampleSteps }
	}
	text, err := os.ReadFile("../../examples/github/" + path)
	must(t, err)
	must(t, yaml.Unmarshal(text, &file))
	steps := file.Runs.Steps
	for _, job := range file.Jobs {
		steps = append(steps, job.Steps...)
	}
	for _, step := range steps {
		// The one step that is about missing inputs doesn't apply.
		if step.Run != "" && !strings.HasPrefix(step.If, "inputs.") {
			scripts = append(scripts, "("+step.Run+"\n)")
		}
	}
	return scripts
}

// TestExamplePipeline runs the workflows' scripts as the admin. Their roles have tests of their own.
func TestExamplePipeline(t *testing.T) {
	long(t)
	w := newWorld(t)
	config, err := os.ReadFile("../../examples/organization.yaml")
	must(t, err)
	must(t, w.Provision(t.Context(), w.configure(string(config))))
	must(t, os.CopyFS(filepath.Join(w.dir, "gitops", "backupstores"), os.DirFS("../../examples/gitops/backupstores")))
	must(t, os.Chmod(w.write("bin/gh", gitHubStandIn), 0o700))

	source, paths := newClone(t), filepath.Join(w.dir, "paths")
	source.run("bash -e "+w.write("install.sh", strings.Join(scriptsOf(t, "actions/install-bootstrap/action.yml"), "\n")), "RUNNER_TEMP="+w.dir, "GITHUB_PATH="+paths)
	installed, err := os.ReadFile(paths)
	must(t, err)

	run := func(status int, workflow, temp, changed string) *process {
		t.Helper()
		job := *w
		must(t, os.MkdirAll(filepath.Join(w.dir, temp), 0o700))
		job.env = slices.Concat(w.env, []string{
			"RUNNER_TEMP=" + temp, "GITHUB_STEP_SUMMARY=" + workflow + ".md", "GITHUB_REPOSITORY=acme/platform", "GITHUB_SHA=merged", "CHANGED=" + changed,
		})
		script := "PATH=" + strings.TrimSpace(string(installed)) + ":$PATH\n" + strings.Join(scriptsOf(t, "workflows/"+workflow+".yml"), "\n")
		return job.start("/usr/bin/env", "bash", "-eo", "pipefail", "-c", script).wait(status)
	}
	run(0, "plan", "artifact", "")
	run(1, "apply", "job", "platform.yaml").says("main has moved on")
	w.wroteNothing("the jobs before the apply")
	run(0, "apply", "job", "gitops/a.yaml")
	run(0, "drift", "job", "")
	summary, err := os.ReadFile(filepath.Join(w.dir, "drift.md"))
	if must(t, err); !strings.Contains(string(summary), "No changes.") {
		t.Errorf("drift's summary is:\n%s", summary)
	}
}
