//go:build e2e

package e2e

import (
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/iam"

	"refplat.org/bootstrap/test/sandbox"
)

func TestOrgVendsGuardsAndAnchorsFromASavedPlan(t *testing.T) {
	w := newWorld(t)
	tools := w.orgAddMember("tools", "")
	must(t, w.AWS.AddProfile("default", tools))
	must(t, w.AWS.AddRole(sandbox.ManagementAccount, "vending", tools))
	w.Web.PublishIssuer("https://oidc.example.com/k3s")
	w.configure(orgHead + fmt.Sprintf(`
organization: {role: "arn:aws:iam::123456789012:role/vending"}
state: {account: tools}
accounts: {tools: {id: %q}, %s, %s}
clusters: {k3s: {account: fast, issuer: "https://oidc.example.com/k3s"}}
projects: {shop: {}}
`, tools, orgEntry("fast"), orgEntry("slow")))
	picked := []string{"--only", "accounts,anchors", "--account", "fast,slow"}
	w.bootstrap(0, append([]string{"plan", "--out", "plan.json"}, picked...)...).says("deployer-acme-shop")

	// The slow account's request is turned away until the fast one has its deployer.
	var anchored atomic.Bool
	w.AWS.Intercept(func(c sandbox.Call) *sandbox.Fault {
		if c.Action == "CreateRole" {
			anchored.Store(true)
		}
		if c.Action == "CreateAccount" && c.Resource == "slow" && !anchored.Load() {
			return &sandbox.Fault{Code: "ConcurrentModificationException"}
		}
		if c.Service == "iam" && c.Write {
			a, _ := w.AWS.Org.Account(c.Account)
			guardrails := 0
			for _, p := range w.AWS.Org.Snapshot().Policies {
				if !p.AWSManaged && slices.Contains(p.Targets, "account:"+a.Email) {
					guardrails++
				}
			}
			if a.OU != "Workloads" || guardrails != 2 {
				t.Errorf("%s while the account lay in /%s under %d guardrails", c, a.OU, guardrails)
			}
		}
		return nil
	})
	w.bootstrap(0, "apply", "plan.json")
	w.orgRequested("fast", "slow")
	w.bootstrap(0, append([]string{"drift"}, picked...)...)

	var states []string
	for _, c := range w.awsWrites() {
		if c.Service == "organizations" && !strings.Contains(c.Principal, "assumed-role/vending/") || c.Service == "s3" && c.Account != tools {
			t.Errorf("%s was called as %s", c, c.Principal)
		}
		if strings.HasSuffix(c.Resource, ".tfstate") && !slices.Contains(states, c.Resource) {
			states = append(states, c.Resource)
		}
	}
	in := "tfstate-acme-" + tools + "/accounts/"
	orgSame(t, "states", []string{in + orgID("fast") + ".tfstate", in + orgID("slow") + ".tfstate"}, states)

	w.AWS.ResetCalls()
	w.bootstrap(0, "apply", "plan.json")
	w.wroteNothing("applying the plan again")
}

func TestOrgBesideAnotherAccountFactory(t *testing.T) {
	w := newWorld(t)
	w.orgAddMember("prod", "Elsewhere")
	w.configure(strings.Replace(orgConfig(orgEntry("prod"), orgEntry("absent")), "{}", "{vending: false}", 1))
	run := w.bootstrap(1, "apply", "--auto-approve", "-o", "json").says("create it with your account factory", "move it with your account factory")
	orgSame(t, "statuses", []string{"absent error", "prod differs"}, orgStatuses(run.report()))
	w.orgUntouched()
	w.bootstrap(0, "drift", "--only", "anchors", "--account", "prod")
}

func TestOrgShardsCoverEachAccountOnce(t *testing.T) {
	w := newWorld(t)
	var entries, want, got []string
	for _, name := range []string{"a", "b", "c", "d"} {
		w.orgAddMember(name, "")
		entries, want = append(entries, orgEntry(name)), append(want, name+" error")
	}
	w.configure(orgConfig(append(entries, orgEntry("new"))...))
	w.orgApply(1, "--shard", "1/3").says("never writes to Organizations")

	// No account is in its place yet, so none may get any trust.
	for shard := range 3 {
		run := w.bootstrap(1, "apply", "--auto-approve", "--shard", fmt.Sprintf("%d/3", shard), "-o", "json").says("--only accounts")
		got = append(got, orgStatuses(run.report())...)
	}
	orgSame(t, "statuses", append(want, "new error"), got)
	w.wroteNothing("a shard, with no account in its place,")

	w.orgApply(0)
	w.AWS.ResetCalls()
	run := w.bootstrap(0, "apply", "--auto-approve", "--shard", "5/5", "-o", "json")
	orgSame(t, "statuses", []string{"new ok"}, orgStatuses(run.report()))
	w.orgUntouched()
	for _, c := range w.awsWrites() {
		if c.Service == "iam" && c.Account != orgID("new") {
			t.Errorf("%s in another shard's account, %s", c, c.Account)
		}
	}
}

func TestOrgClustersNeedOnlyTheMembersCredentials(t *testing.T) {
	w := newWorld(t)
	cluster, err := w.StartCluster(t.Context(), sandbox.ClusterOptions{Name: "k3s"})
	must(t, err)
	id := w.orgAddMember("prod", "Workloads")
	must(t, w.AWS.AddProfile("default", id))
	w.configure(orgHead + fmt.Sprintf(`
organization: {role: "arn:aws:iam::123456789012:role/vending", readRole: reader}
accounts: {%s}
clusters: {k3s: {account: prod, issuer: %q}}
projects: {shop: {}}
`, orgEntry("prod"), cluster.Issuer))
	w.bootstrap(1, "plan", "--only", "clusters").says("isn't anchored for these clusters")

	_, err = iam.NewFromConfig(w.AWS.Config(id)).CreateOpenIDConnectProvider(t.Context(), &iam.CreateOpenIDConnectProviderInput{
		Url: &cluster.Issuer, ClientIDList: []string{"sts.amazonaws.com"}, ThumbprintList: []string{strings.Repeat("a", 40)},
	})
	must(t, err)
	w.bootstrap(2, "plan", "--only", "clusters", "--detailed-exitcode", "-o", "json").says("release-missing")
	for _, c := range w.AWS.Calls() {
		if c.Account != id {
			t.Errorf("%s was called as %s", c, c.Principal)
		}
	}
}
