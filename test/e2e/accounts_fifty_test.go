//go:build e2e

package e2e

import (
	"fmt"
	"sync"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/organizations/types"

	"refplat.org/bootstrap/test/sandbox"
	"refplat.org/bootstrap/test/sandbox/organizations"
)

// At AWS's pace this takes over eight idle minutes. So its file sorts first, and
// the run starts before the test queues for its turn.
func TestOrgVendsFiftyAccountsUnderFaults(t *testing.T) {
	long(t)
	sb, err := sandbox.Start(t.Context(), t.TempDir())
	must(t, err)
	t.Cleanup(sb.Close)
	w := &world{Sandbox: sb, t: t, dir: t.TempDir()}

	var names, entries []string
	for i := range 50 {
		name := fmt.Sprintf("team%02d", i)
		names, entries = append(names, name), append(entries, fmt.Sprintf("%s: {email: %s, ou: Workloads/Group%d}", name, orgEmail(name), i%3))
	}
	w.configure(orgConfig(entries...))

	var requests int
	var failed string
	w.AWS.Org.Configure(organizations.Settings{
		Throttle: true, PageSize: 7, EmptyPages: true, EnableTime: 2 * time.Second, RoleDelay: 15 * time.Second,
		CreationTimeFor: func(email string) time.Duration { return time.Duration(email[len("aws+team0")]-'0') * 3 * time.Second },
		FailCreation: func(email string) types.CreateAccountFailureReason {
			if requests++; requests != 7 {
				return ""
			}
			failed = email
			return types.CreateAccountFailureReasonInternalFailure
		},
	})
	var mu sync.Mutex
	seen := map[string]int{}
	w.AWS.Intercept(func(c sandbox.Call) *sandbox.Fault {
		mu.Lock()
		defer mu.Unlock()
		seen[c.Action]++
		switch n := seen[c.Action]; {
		case c.Service != "organizations":
		case c.Write && n%20 == 2:
			return &sandbox.Fault{LoseReply: true}
		case c.Write && n == 11:
			return &sandbox.Fault{Code: "ConcurrentModificationException"}
		case !c.Write && n%9 == 0:
			return &sandbox.Fault{Code: "TooManyRequestsException"}
		}
		return nil
	})
	run := w.start("bootstrap", orgApplyArgs...)
	t.Parallel()
	run.wait(0).says("waiting until the account can be entered")

	w.orgGuarded(names...)
	for i, name := range names {
		if a, _ := w.AWS.Org.Account(orgID(name)); a.OU != fmt.Sprintf("Workloads/Group%d", i%3) {
			t.Errorf("%s lies in /%s", name, a.OU)
		}
		if orgEmail(name) == failed {
			names = append(names, name) // The only one that may be asked for again.
		}
	}
	w.orgRequested(names...)
	w.orgRead(0, "drift")
}
