package config

import (
	"strings"
	"testing"
)

func withGitOps(keys string) string { return clean + "gitops: {" + keys + "}\n" }

func TestGitOpsTakesTheURLsThatHostsGive(t *testing.T) {
	for _, url := range []string{
		"https://github.com/acme/platform.git", "https://git.example.com:8443/a/b/c", "https://dev.azure.com/acme/Our%20Platform/_git/platform",
		"git@github.com:acme/platform.git", "ssh://git@git.example.com:2222/~acme/platform.git",
	} {
		g := mustParse(t, withGitOps(`repository: "`+url+`"`)).GitOps
		if g.Repository != url || g.Revision != "main" || g.Namespace != "argocd" {
			t.Errorf("%s gives %+v", url, g)
		}
	}
}

func TestGitOpsNeverShowsARefusedURL(t *testing.T) {
	for _, url := range []string{
		"https://hunter2@github.com/acme/platform", "https://bot:hunter2@github.com/acme/platform", "ssh://git:hunter2@github.com/acme/platform",
		"https://github.com/acme/platform?token=hunter2", "http://github.com/hunter2/platform", "https://github.com/hunter2/*", "!https://github.com/hunter2/platform",
	} {
		got := problemsOf(t, withGitOps(`repository: "`+url+`"`))
		if len(got) != 1 || !strings.HasPrefix(got[0], "13: gitops.repository: is not a plain") || strings.Contains(got[0], "hunter2") {
			t.Errorf("%s gives %q", url, got)
		}
	}
}

func TestGitOpsFaults(t *testing.T) {
	with := func(key string) string { return withGitOps("repository: https://github.com/acme/platform, " + key) }
	checkFaults(t, []fault{
		{withGitOps("revision: main"), "13: gitops.repository: missing"},
		{with(`revision: "1.*"`), `13: gitops.revision: "1.*" is not valid`},
		{with("namespace: Argo"), `13: gitops.namespace: "Argo" is not valid`},
		{with(`owners: {gitae: ["@acme/git"]}`), `13: gitops.owners.gitae: no project "gitae"`},
		{with("owners: {gitea: []}"), "13: gitops.owners.gitea: is empty"},
		{with("owners: {gitea: [acme/git]}"), `13: gitops.owners.gitea[0]: "acme/git" is not valid`},
		{with(`platformOwners: ["@acme/platform\n* @acme/all"]`), "13: gitops.platformOwners[0]: "},
	})
}
