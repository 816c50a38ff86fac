package run

import (
	"io"
	"testing"

	"github.com/google/go-cmp/cmp"

	"refplat.org/bootstrap/internal/config"
	"refplat.org/bootstrap/internal/model"
	"refplat.org/bootstrap/internal/report"
)

func change(code report.Code, action report.Action, resource string, details ...string) report.Finding {
	return report.Finding{Code: code, Action: action, Resource: resource, Details: details}
}

func TestWhatAPlanCovers(t *testing.T) {
	type plan = []report.Finding
	trust := func(details ...string) report.Finding {
		return change(report.TrustChanged, report.Update, "role", details...)
	}
	create, remove := change(report.AnchorMissing, report.Create, "role"), change(report.AnchorUnwanted, report.Delete, "role")
	toCome := plan{change(report.AccountMissing, report.Create, "account/a"), change(report.AccountNotReady, report.Update, "account/a")}
	for name, c := range map[string]struct {
		planned plan
		fresh   report.Finding
		want    bool
	}{
		"itself":                            {plan{trust("+ a")}, trust("+ a"), true},
		"what is left of it":                {plan{trust("+ a", "- b")}, trust("- b"), true},
		"a further edit":                    {plan{trust("+ a")}, trust("+ a", "- c"), false},
		"another resource":                  {plan{create}, change(report.AnchorMissing, report.Create, "other"), false},
		"another kind of change":            {plan{trust("+ a")}, change(report.PolicyAttached, report.Update, "role"), false},
		"a half-made resource":              {plan{create}, change(report.PolicyDetached, report.Update, "role"), true},
		"a removal instead":                 {plan{create}, remove, false},
		"a change instead of a removal":     {plan{remove}, trust("+ a"), false},
		"what was only reported":            {plan{change(report.TrustChanged, "", "role")}, trust(), false},
		"a placeholder filled in":           {plan{trust("+ " + model.UnknownAccount)}, trust("+ 012345678901"), true},
		"the anchors of an account to come": {toCome, create, true},
		"a removal in it":                   {toCome, remove, false},
		"a stranger's account in its place": {toCome, change(report.AccountTagsChanged, report.Update, "account/a"), false},
		"vending one that was there":        {toCome[1:], toCome[0], false},
	} {
		if got := covers(c.planned, c.fresh); got != c.want {
			t.Errorf("%s: got %t", name, got)
		}
	}
}

const twoAccounts = `{version: 1, prefix: acme, region: us-east-1, state: {account: a}, projects: {p: {}},
accounts: {a: {id: "111111111111"}, b: {id: "222222222222"}}, clusters: {
  a1: {account: a, issuer: "https://a1.example.com", projects: [p]},
  a2: {account: a, issuer: "https://a2.example.com", projects: [p]},
  b1: {account: b, issuer: "https://b1.example.com", projects: [p]}}}`

func newRunner(t *testing.T, opts Options) *Runner {
	t.Helper()
	cfg, err := config.Parse("platform.yaml", []byte(twoAccounts))
	if err != nil {
		t.Fatal(err)
	}
	r, err := New(cfg, opts, report.NewProgress(io.Discard))
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func TestGateHoldsOnlyWhatDependsOnARefusal(t *testing.T) {
	removal := change(report.ObjectUnwanted, report.Delete, "namespace")
	removal.Removes = "project/p"
	for name, c := range map[string]struct {
		in      string
		finding report.Finding
		allow   Allowance
		stopped []string
	}{
		"an unreachable cluster":    {"a1", change(report.Unreadable, "", ""), nil, []string{"a1"}},
		"an unreadable account":     {"a", change(report.Unreadable, "", ""), nil, []string{"a", "a1", "a2"}},
		"live claims":               {"a1", change(report.StillInUse, "", ""), nil, []string{"a", "a1", "a2"}},
		"a removal":                 {"a1", removal, nil, []string{"a", "a1", "a2"}},
		"another removal's consent": {"a1", removal, Allowance{"project/q"}, []string{"a", "a1", "a2"}},
		"an allowed removal":        {"a1", removal, Allowance{"project/p"}, nil},
	} {
		var targets []report.Target
		for target, kind := range map[string]report.Kind{"a": report.Account, "b": report.Account, "a1": report.Cluster, "a2": report.Cluster, "b1": report.Cluster} {
			one := report.Target{Kind: kind, Name: target, Status: report.Differs, Findings: []report.Finding{change(report.AnchorMissing, report.Create, "x")}}
			if target == c.in {
				one.Findings = append(one.Findings, c.finding)
			}
			if target == c.in && c.finding.Refuses() {
				one.Status = report.Error
			}
			targets = append(targets, one)
		}
		var got []string
		for _, target := range newRunner(t, Options{AllowDestroy: c.allow}).Gate(report.New(targets...)).Targets {
			if stopped(target) {
				got = append(got, target.Name)
			}
		}
		if diff := cmp.Diff(c.stopped, got); diff != "" {
			t.Errorf("%s (-want +got):\n%s", name, diff)
		}
	}
}

func TestSelection(t *testing.T) {
	for _, c := range []struct {
		selection Selection
		want      []string
	}{
		{Selection{}, []string{"a", "b", "a1", "a2", "b1"}},
		{Selection{Accounts: []string{"a"}}, []string{"a", "a1", "a2"}},
		{Selection{Clusters: []string{"a2"}}, []string{"a", "a2"}},
		{Selection{Clusters: []string{"a2"}, Only: []string{PartClusters}}, []string{"a2"}},
		{Selection{Only: []string{PartAnchors}}, []string{"a", "b"}},
		{Selection{Shard: "1/2"}, []string{"a", "a1", "a2"}},
		{Selection{Shard: "2/2"}, []string{"b", "b1"}},
		{Selection{Shard: "0/2"}, []string{"b", "b1"}},
	} {
		picked := newRunner(t, Options{Selection: c.selection}).picked
		if diff := cmp.Diff(c.want, append(picked.accounts, picked.clusters...)); diff != "" {
			t.Errorf("%+v (-want +got):\n%s", c.selection, diff)
		}
	}
}
