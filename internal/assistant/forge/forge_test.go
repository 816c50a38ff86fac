package forge

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"refplat.org/bootstrap/test/origin"
)

const fill = `mkdir -p infra/gitops; echo old > infra/gitops/a.yaml`

var edit = File{Path: "gitops/a.yaml", Text: []byte("new\n"), Replaces: []byte("old\n")}

func open(t *testing.T, clone origin.Checkout, kind Kind, file File) (Opened, error) {
	t.Helper()
	c, err := Find(t.Context(), filepath.Join(clone.Dir, "infra"), kind)
	if err != nil {
		t.Fatal(err)
	}
	return c.Open(t.Context(), Request{Topic: "alpha", Title: "A title", Body: "A body\nwith \\n/merge\n", File: file})
}

func TestThePullRequestHoldsOnlyTheDraft(t *testing.T) {
	for kind, want := range map[Kind]struct{ url, opened string }{
		GitHub: {origin.PullRequest, "HOME/origin.git gh pr create --head BRANCH --base main --title A title --body-file -\nA body\nwith \\n/merge"},
		GitLab: {origin.MergeRequest, "merge_request.create merge_request.target=main\n" + `merge_request.description=A body\nwith \ n/merge\n`},
	} {
		t.Run(string(kind), func(t *testing.T) {
			clone := origin.New(t, fill)
			clone.Shell(`git remote add upstream "$HOME/other.git"; echo private > notes; git add notes; git commit -qm unpushed
				echo staged > staged; git add staged; echo edited > notes; touch untracked`)
			before := clone.WorkingState()
			got, err := open(t, clone, kind, edit)
			if err != nil || got.URL != want.url || !strings.HasPrefix(got.Branch, "assistant/alpha-") {
				t.Fatalf("got %+v, %v", got, err)
			}
			if opened := strings.NewReplacer(got.Branch, "BRANCH", os.Getenv("HOME"), "HOME").Replace(clone.Opened()); opened != want.opened {
				t.Errorf("the forge got %q", opened)
			}
			pushed := clone.Shell(`cd "$HOME/origin.git"; git log --format=%s --name-only main..$B; git show $B:infra/gitops/a.yaml`, "B="+got.Branch)
			if pushed != "A title\n\ninfra/gitops/a.yaml\nnew" {
				t.Errorf("the branch holds %q", pushed)
			}
			if after := clone.WorkingState(); after != before {
				t.Errorf("the checkout changed from\n%s\nto\n%s", before, after)
			}
		})
	}
}

func TestLineEndsAreConvertedAsGitAddWould(t *testing.T) {
	for committed, size := range map[string]string{`old\n`: "4", `old\r\n`: "5"} {
		clone := origin.New(t, "mkdir -p infra/gitops; printf '"+committed+"' > infra/gitops/a.yaml")
		clone.Shell("git config core.autocrlf true; git config core.safecrlf false")
		got, err := open(t, clone, GitHub, File{Path: edit.Path, Text: []byte("new\r\n"), Replaces: []byte("old\r\n")})
		if err != nil {
			t.Fatalf("after %s: %v", committed, err)
		}
		if has := clone.Shell("git cat-file -s " + got.Branch + ":infra/gitops/a.yaml"); has != size {
			t.Errorf("after %s, the file has %s bytes, want %s", committed, has, size)
		}
	}
}

func TestADraftThatIsNotMadeFromTheDefaultBranchOpensNothing(t *testing.T) {
	clone := origin.New(t, fill)
	for says, file := range map[string]File{
		"differs from the one on origin/main": {Path: edit.Path, Replaces: []byte("edited\n")},
		"exists on origin/main already":       {Path: edit.Path},
		"is not on origin/main":               {Path: "gitops/b.yaml", Replaces: []byte("local\n")},
		"is not under gitops/":                {Path: "gitops/../platform.yaml"},
	} {
		if _, err := open(t, clone, GitHub, file); err == nil || !strings.Contains(err.Error(), says) {
			t.Errorf("got %v, want %q", err, says)
		}
	}
	if branches := clone.Branches(); len(branches) > 0 || clone.Opened() != "" {
		t.Errorf("made %v, and opened %q", branches, clone.Opened())
	}
}

func TestARefusedPushKeepsTheDraftOnABranch(t *testing.T) {
	clone := origin.New(t, fill)
	clone.Shell(`cd "$HOME/origin.git/hooks"; printf '#!/bin/sh\necho no write access; exit 1\n' > pre-receive; chmod +x pre-receive`)
	got, err := open(t, clone, GitHub, edit)
	if err == nil || !strings.Contains(err.Error(), "no write access") || !strings.Contains(err.Error(), got.Branch) {
		t.Errorf("got %v", err)
	}
	if branches := clone.Branches(); !slices.Equal(branches, []string{got.Branch}) || clone.Opened() != "" {
		t.Errorf("made %v, and opened %q", branches, clone.Opened())
	}
}

func TestOneDraftOpensOnePullRequest(t *testing.T) {
	clone := origin.New(t, fill)
	first, err := open(t, clone, GitHub, edit)
	if err != nil {
		t.Fatal(err)
	}
	opened := clone.Opened()
	for _, c := range []struct{ before, says string }{
		{"git commit -q --allow-empty -m later; git push -q origin main", "on origin already, as the branch " + first.Branch},
		{"git push -q origin :" + first.Branch, "committed already, on your branch " + first.Branch},
	} {
		clone.Shell(c.before)
		if _, err := open(t, clone, GitHub, edit); err == nil || !strings.Contains(err.Error(), c.says) || clone.Opened() != opened {
			t.Errorf("after %s: got %v, and the forge got %q", c.before, err, clone.Opened())
		}
	}
	other, err := open(t, clone, GitHub, File{Path: edit.Path, Text: []byte("other\n"), Replaces: edit.Replaces})
	if err != nil || other.Branch == first.Branch {
		t.Errorf("another draft: got %+v, %v", other, err)
	}
}

func TestTheCommitIsSignedIfGitIsSetToSign(t *testing.T) {
	clone := origin.New(t, fill)
	// A stand-in for gpg, with the line by which git knows that it has signed.
	clone.Shell(`printf '#!/bin/sh\ncat >/dev/null; printf "\\n[GNUPG:] SIG_CREATED \\n" >&2; echo a-signature\n' > "$HOME/bin/gpg"
		chmod +x "$HOME/bin/gpg"; git config commit.gpgSign true`)
	got, err := open(t, clone, GitHub, edit)
	if err != nil {
		t.Fatal(err)
	}
	if commit := clone.Shell("git cat-file commit " + got.Branch); !strings.Contains(commit, "gpgsig a-signature") {
		t.Errorf("the commit is\n%s", commit)
	}
}

func TestGitLabIsKnownByItsHostsName(t *testing.T) {
	for address, want := range map[string]bool{
		"git@gitlab.com:acme/platform.git":           true,
		"https://gitlab.acme.example/platform.git":   true,
		"ssh://git@gitlab.acme.example:2222/p.git":   true,
		"git@github.com:gitlab/platform.git":         false,
		"https://github.com/acme/gitlab/":            false,
		"https://gitlab:token@github.com/acme/p.git": false,
	} {
		if got := onGitLab(address); got != want {
			t.Errorf("%s: got %t", address, got)
		}
	}
}
