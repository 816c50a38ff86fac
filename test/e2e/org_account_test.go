//go:build e2e

package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/organizations/types"
	"github.com/google/go-cmp/cmp"

	"refplat.org/bootstrap/test/sandbox/organizations"
)

func TestOrgAccountList(t *testing.T) {
	w := newWorld(t)
	for _, a := range []organizations.Account{
		{ID: "111111111111", Name: "Shop", Email: "shop@example.com", OU: "Workloads/Prod"},
		{ID: "222222222222", Name: "old", Email: "old@example.com", OU: "Workloads", State: types.AccountStateSuspended},
	} {
		must(t, w.AWS.Org.AddAccount(a))
	}
	w.configure(orgConfig("prod: {email: shop@example.com}", `root: {id: "123456789012"}`, orgEntry("coming")))
	want := `/
  root        123456789012  management@example.com  management
  Workloads/
    old       222222222222  old@example.com         unmanaged, SUSPENDED
    Prod/
      prod    111111111111  shop@example.com
`
	if diff := cmp.Diff(want, w.bootstrap(0, "account", "list").stdout.String()); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
	orgSame(t, "statuses", []string{"root ok", "prod ok", "222222222222 skipped"}, orgStatuses(w.bootstrap(0, "account", "list", "-o", "json").report()))
}

func TestOrgClosesAnAccountOnlyWhenTold(t *testing.T) {
	w := newWorld(t)
	const root = `root: {id: "123456789012"}`
	stranger, id := w.orgAddMember("stranger", ""), orgID("prod")
	w.configure(orgConfig(root, orgEntry("prod")))
	w.orgApply(0)
	w.AWS.ResetCalls()
	refused := func(reason string, args ...string) {
		t.Helper()
		w.bootstrap(1, append([]string{"account", "close"}, args...)...).says(reason)
	}
	refused("still uses", "prod", "--confirm", id)
	refused("management account", "root", "--confirm", organizations.ManagementAccount)
	refused("no account is or was", "stranger", "--confirm", stranger)
	w.configure(orgConfig(root, "renamed: {email: aws+prod@example.com}"))
	refused("as renamed", "prod", "--confirm", id)

	w.configure(orgConfig(root))
	w.orgApply(0, "--allow-destroy")
	refused("no terminal", "prod")
	refused("is not the id", "prod", "--confirm", stranger)
	w.orgUntouched()
	w.orgGuarded("prod")

	w.bootstrap(0, "account", "close", "prod", "--confirm", id).says("closing account " + id)
	if a, _ := w.AWS.Org.Account(id); a.Usable() {
		t.Errorf("the account is %s", a.State)
	}
	w.bootstrap(0, "account", "close", "prod", "--confirm", id).says("already")
}

func TestOrgInitFromOrganization(t *testing.T) {
	w := newWorld(t)
	for i, a := range []organizations.Account{
		{Name: "Shop (Prod)", OU: "Workloads/Prod"},
		{Name: "shop prod"},
		{Name: "***", OU: "Padded "},
		{Name: "gone", State: types.AccountStateClosed},
	} {
		a.ID = fmt.Sprintf("%012d", i+1)
		must(t, w.AWS.Org.AddAccount(a))
	}
	w.bootstrap(0, "init", "--prefix", "acme", "--from-organization")
	text, err := os.ReadFile(filepath.Join(w.dir, "platform.yaml"))
	must(t, err)
	want := `accounts:
  "shop-prod": {id: "000000000001", ou: "Workloads/Prod"}
  "shop-prod-000000000002": {id: "000000000002", ou: "/"}
  "000000000003": {id: "000000000003"}
  "management": {id: "123456789012", ou: "/"}
`
	if !strings.Contains(string(text), want) {
		t.Errorf("got:\n%s\nwant it to hold:\n%s", text, want)
	}
	for _, f := range orgFindings(w.orgRead(0, "plan").report()) {
		if !strings.HasSuffix(f, " account-tags-changed") {
			t.Errorf("the first plan does more than tag: %s", f)
		}
	}
	w.orgUntouched()
}
