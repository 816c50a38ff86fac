// Package origin is a stand-in for a forge: a real git repository in a folder, a hook
// that answers GitLab's push options, and a gh that records its arguments and the repositories that it could choose from.
package origin

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// The addresses that the stand-ins give for what they open.
const (
	PullRequest  = "https://github.example/acme/platform/pull/7"
	MergeRequest = "https://gitlab.example/acme/platform/-/merge_requests/7"
)

const gh = `#!/bin/sh
{ echo "${GH_REPO:-$(git remote | xargs -n1 git remote get-url)} gh $*"; cat; } >> "$HOME/opened"
echo ` + PullRequest + "\n"

const hook = `#!/bin/sh
if [ "$GIT_PUSH_OPTION_0" = merge_request.create ]; then
  printf '%s\n' "$GIT_PUSH_OPTION_0 $GIT_PUSH_OPTION_1" "$GIT_PUSH_OPTION_2" >> "$HOME/opened"
  echo "View merge request: ` + MergeRequest + `"
fi
`

const setUp = `
cd "$HOME"; mkdir bin; touch opened
printf %s "$GH" > bin/gh
git config --global user.name Dev; git config --global user.email dev@example.com
git init -q --bare -b main origin.git; git -C origin.git config receive.advertisePushOptions true
mkdir -p origin.git/hooks; printf %s "$HOOK" > origin.git/hooks/post-receive
chmod +x bin/gh origin.git/hooks/post-receive
cd checkout; git init -q -b main; git remote add origin "$HOME/origin.git"
eval "$FILL"; git add -A; git commit -q -m start; git push -q origin main`

// Checkout is a user's clone. The origin is $HOME/origin.git.
type Checkout struct {
	Dir string
	t   *testing.T
}

// New runs a script to fill a checkout, and pushes that as main. It gives the test a home of its own.
func New(t *testing.T, fill string) Checkout {
	t.Helper()
	home := t.TempDir()
	t.Setenv("HOME", home)
	t.Setenv("XDG_CONFIG_HOME", home)
	t.Setenv("GIT_CONFIG_NOSYSTEM", "1")
	t.Setenv("PATH", filepath.Join(home, "bin")+string(os.PathListSeparator)+os.Getenv("PATH"))
	c := Checkout{Dir: filepath.Join(home, "checkout"), t: t}
	if err := os.Mkdir(c.Dir, 0o755); err != nil {
		t.Fatal(err)
	}
	c.Shell(setUp, "GH="+gh, "HOOK="+hook, "FILL="+fill)
	return c
}

// Shell runs a script in the checkout, and returns what it printed.
func (c Checkout) Shell(script string, env ...string) string {
	c.t.Helper()
	cmd := exec.CommandContext(c.t.Context(), "sh", "-ec", script)
	cmd.Dir, cmd.Env = c.Dir, append(os.Environ(), env...)
	out, err := cmd.CombinedOutput()
	if err != nil {
		c.t.Fatalf("%s: %v\n%s", script, err, out)
	}
	return strings.TrimSpace(string(out))
}

// Opened returns what gh and the hook recorded.
func (c Checkout) Opened() string { return c.Shell(`cat "$HOME/opened"`) }

// Branches returns the names of the branches besides main, in the checkout and then in the origin.
func (c Checkout) Branches() []string {
	return strings.Fields(c.Shell(`for d in . "$HOME/origin.git"; do git -C "$d" branch --format='%(refname:short)' | sed '/^main$/d'; done`))
}

// WorkingState describes the branch that is checked out, the index and the working tree.
func (c Checkout) WorkingState() string {
	return c.Shell(`git symbolic-ref HEAD; git rev-parse HEAD; git ls-files --stage; git status --porcelain --ignored -uall; git diff`)
}
