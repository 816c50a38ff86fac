//go:build e2e

package e2e

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	sdk "github.com/aws/aws-sdk-go-v2/service/organizations"
	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"refplat.org/bootstrap/internal/report"
	"refplat.org/bootstrap/test/sandbox"
	"refplat.org/bootstrap/test/sandbox/organizations"
)

const orgHead = "version: 1\nprefix: acme\nregion: us-east-1\n"

// orgConfig is an organization with these lines under accounts.
func orgConfig(accounts ...string) string {
	return orgHead + "organization: {}\naccounts:\n  " + strings.Join(accounts, "\n  ") + "\n"
}

func orgEmail(name string) string { return "aws+" + name + "@example.com" }

// orgEntry is the line that vends an account.
func orgEntry(name string) string {
	return fmt.Sprintf("%s: {email: %s, ou: Workloads}", name, orgEmail(name))
}

// orgID is the id that an orgEntry's account gets.
func orgID(name string) string { return organizations.AccountID(orgEmail(name)) }

var orgApplyArgs = []string{"apply", "--only", "accounts", "--auto-approve", "-o", "json"}

func (w *world) orgApply(status int, more ...string) *process {
	w.t.Helper()
	return w.bootstrap(status, slices.Concat(orgApplyArgs, more)...)
}

// orgRead runs plan or drift on the accounts alone.
func (w *world) orgRead(status int, command string, more ...string) *process {
	w.t.Helper()
	return w.bootstrap(status, slices.Concat([]string{command, "--only", "accounts", "-o", "json"}, more)...)
}

func (w *world) orgAPI() *sdk.Client {
	return sdk.NewFromConfig(w.AWS.Config(sandbox.ManagementAccount))
}

// orgAddMember adds an account that someone else made, with the usual way in.
func (w *world) orgAddMember(name, ou string) string {
	w.t.Helper()
	must(w.t, w.AWS.Org.AddAccount(organizations.Account{ID: orgID(name), Name: name, Email: orgEmail(name), OU: ou}))
	must(w.t, w.AWS.AddRole(orgID(name), organizations.DefaultAccessRole))
	return orgID(name)
}

// orgRequested fails unless AWS accepted exactly one request for each name.
func (w *world) orgRequested(names ...string) {
	w.t.Helper()
	var got []string
	for _, c := range w.AWS.Org.Creations() {
		got = append(got, c.Name)
	}
	orgSame(w.t, "accounts requested", names, got)
}

// orgUntouched fails if bootstrap wrote to Organizations since the last reset.
func (w *world) orgUntouched() {
	w.t.Helper()
	for _, c := range w.awsWrites() {
		if c.Service == "organizations" {
			w.t.Errorf("wrote to Organizations: %s", c)
		}
	}
}

// orgGuarded fails unless exactly these accounts are under both guardrails.
func (w *world) orgGuarded(names ...string) {
	w.t.Helper()
	var want, got []string
	for _, name := range names {
		want = append(want, "guardrail-acme-anchors account:"+orgEmail(name), "guardrail-acme-data account:"+orgEmail(name))
	}
	for _, p := range w.AWS.Org.Snapshot().Policies {
		for _, target := range p.Targets {
			if !p.AWSManaged {
				got = append(got, p.Name+" "+target)
			}
		}
	}
	orgSame(w.t, "attachments", want, got)
}

// orgAwait waits for something that a running process is to bring about.
func (w *world) orgAwait(what string, holds func() bool) {
	w.t.Helper()
	for deadline := time.Now().Add(3 * time.Minute); !holds(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			w.t.Fatalf("gave up waiting for %s", what)
		}
	}
}

// orgSame compares two lists in any order.
func orgSame(t *testing.T, what string, want, got []string) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.SortSlices(strings.Compare), cmpopts.EquateEmpty()); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

// orgFindings returns "target code" for each finding outside the state.
func orgFindings(r report.Report) (found []string) {
	for _, t := range r.Targets {
		for _, f := range t.Findings {
			if t.Kind != report.State {
				found = append(found, t.Name+" "+string(f.Code))
			}
		}
	}
	return found
}

// orgStatuses returns "name status" for each account.
func orgStatuses(r report.Report) (statuses []string) {
	for _, t := range r.Targets {
		if t.Kind == report.Account {
			statuses = append(statuses, t.Name+" "+string(t.Status))
		}
	}
	return statuses
}
