//go:build e2e

package e2e

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"refplat.org/bootstrap/internal/report"
	"refplat.org/bootstrap/test/fleet"
	"refplat.org/bootstrap/test/sandbox"
)

// openFleet configures accounts that are empty.
func (w *world) openFleet(config string) *fleet.Fleet {
	w.t.Helper()
	w.configure(config)
	f, err := fleet.Open(w.Sandbox, config)
	must(w.t, err)
	f.PublishIssuers()
	return f
}

// anchoredFleet configures accounts that are as apply would leave them.
func (w *world) anchoredFleet(config string) *fleet.Fleet {
	w.t.Helper()
	f := w.openFleet(config)
	must(w.t, f.Anchor(w.t.Context()))
	must(w.t, f.CreateState(w.t.Context()))
	w.AWS.ResetCalls()
	return f
}

func (w *world) driftOfAnchors(status int, args ...string) *process {
	w.t.Helper()
	return w.bootstrap(status, append([]string{"drift", "--only", "anchors", "-o", "json"}, args...)...)
}

// terraformedAccounts returns those whose IAM Terraform has called since the last reset.
func (w *world) terraformedAccounts() (ids []string) {
	for _, c := range w.AWS.Calls() {
		if c.Service == "iam" && calledByTerraform(c) {
			ids = append(ids, c.Account)
		}
	}
	slices.Sort(ids)
	return slices.Compact(ids)
}

func calledByTerraform(c sandbox.Call) bool {
	return strings.Contains(strings.ToLower(c.UserAgent), "terraform")
}

func driftLine(resource string, code report.Code, severity report.Severity) string {
	return fmt.Sprint(resource, " ", code, " ", severity)
}

// expectDrift compares a report's findings with driftLines, in any order.
func expectDrift(t *testing.T, r report.Report, want []string) {
	t.Helper()
	var got []string
	for _, target := range r.Targets {
		for _, f := range target.Findings {
			got = append(got, driftLine(f.Resource, f.Code, f.Severity))
		}
	}
	if diff := cmp.Diff(want, got, cmpopts.SortSlices(strings.Compare), cmpopts.EquateEmpty()); diff != "" {
		t.Fatalf("findings (-want +got):\n%s", diff)
	}
}

func driftStatuses(r report.Report) map[string]report.Status {
	statuses := map[string]report.Status{}
	for _, target := range r.Targets {
		statuses[target.Name] = target.Status
	}
	return statuses
}
