package report

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestGitHubKeepsEachFindingInOneCommand(t *testing.T) {
	r := New(
		Target{Kind: Claims, Name: "claims", Status: Differs, Findings: []Finding{
			{Code: ClaimInvalid, Severity: Critical, Resource: "gitops/a,line=9::b\n%0A:1:2.yaml:7:3", Message: "100%0A\r\n::notice::fine, really"},
			{Code: NeedsReview, Severity: Warning, Resource: "gitops/prod.yaml:8:3", Message: "spec.stage: it is production"},
		}},
		Target{Kind: Cluster, Name: "k3s", Status: Differs, Findings: []Finding{
			{Code: ObjectChanged, Severity: Critical, Resource: "ClusterRole/a:1:2", Message: "differs", Details: []string{"- rules"}, Applied: true},
		}},
	)
	r.Verdict = Refuse
	var got strings.Builder
	if err := (Printer{Format: GitHub}).Print(&got, r); err != nil {
		t.Fatal(err)
	}
	want := `::notice title=object-changed::cluster k3s: ClusterRole/a:1:2: differs%0A- rules
::error title=claim-invalid,file=gitops/a%2Cline=9%3A%3Ab%0A%250A%3A1%3A2.yaml,line=7,col=3::100%250A %0A::notice::fine, really
::warning title=needs-review,file=gitops/prod.yaml,line=8,col=3::spec.stage: it is production
` + r.Summary() + "\n"
	if diff := cmp.Diff(want, got.String()); diff != "" {
		t.Error(diff)
	}
}
