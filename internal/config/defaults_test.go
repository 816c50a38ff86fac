package config

import (
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestDefaults(t *testing.T) {
	cfg := mustParse(t, clean)
	k3s := cfg.Clusters["k3s"]
	want := []any{"platform.refplat.org", "home", "us-east-1", "k3s", []string{"gitea"}, []string{"backupstore"}, "crossplane-system"}
	got := []any{cfg.APIGroup, cfg.State.Account, cfg.Accounts["home"].Region, k3s.Context, k3s.Projects, k3s.APIs, k3s.Crossplane.Namespace}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestClusterValuesLieOverSharedOnes(t *testing.T) {
	cfg := mustParse(t, inCluster("crossplane: {values: {a: {own: x}, list: [x]}}")+"crossplane: {values: {a: {shared: z}, list: [z]}}\n")
	want := []HelmValues{
		{"a": map[string]any{"shared": "z"}, "list": []any{"z"}},
		{"a": map[string]any{"shared": "z", "own": "x"}, "list": []any{"x"}},
	}
	if diff := cmp.Diff(want, []HelmValues{cfg.Crossplane.Values, cfg.Clusters["k3s"].Crossplane.Values}); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestHashFollowsMeaningOnly(t *testing.T) {
	hash := func(text string) string {
		sum, err := mustParse(t, text).Hash()
		if err != nil {
			t.Fatal(err)
		}
		return sum
	}
	if hash(clean) != hash("# A comment.\n"+inCluster("context: k3s")) {
		t.Error("a comment or a spelled-out default changed the hash")
	}
	if hash(clean) == hash(inCluster("context: other")) {
		t.Error("another context left the hash as it was")
	}
}
