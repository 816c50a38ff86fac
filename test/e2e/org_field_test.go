//go:build e2e

package e2e

import (
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/organizations/types"

	"refplat.org/bootstrap/test/sandbox"
	"refplat.org/bootstrap/test/sandbox/organizations"
)

// These are the ways in which other account factories have failed in the field.

func TestOrgOutlastsConcurrentModification(t *testing.T) {
	w := newWorld(t)
	w.configure(orgConfig(orgEntry("prod"), `management: {id: "123456789012"}`))
	var mu sync.Mutex
	tries := map[string]int{}
	w.AWS.Intercept(func(c sandbox.Call) *sandbox.Fault {
		mu.Lock()
		defer mu.Unlock()
		if tries[c.String()]++; c.Service == "organizations" && c.Write && tries[c.String()] <= 3 {
			return &sandbox.Fault{Code: "ConcurrentModificationException"}
		}
		return nil
	})
	w.orgApply(0)
	w.orgRequested("prod")
	w.orgGuarded("prod")
	w.orgRead(0, "drift")
}

func TestOrgFindsTheAccountAfterALostReply(t *testing.T) {
	w := newWorld(t)
	w.configure(orgConfig(orgEntry("prod")))
	w.AWS.Org.Configure(organizations.Settings{CreationTime: 2 * time.Second})
	var locks atomic.Int32
	w.AWS.Intercept(func(c sandbox.Call) *sandbox.Fault {
		// The write of the lock loses its reply too.
		if c.Action == "CreateAccount" || c.Action == "PutObject" && locks.Add(1) == 1 {
			return &sandbox.Fault{LoseReply: true}
		}
		return nil
	})
	w.orgApply(0)
	w.orgRequested("prod")
	w.orgGuarded("prod")
	w.bootstrap(0, "unlock").says("Released 0 locks")
}

func TestOrgRecoversFromAKillDuringCreation(t *testing.T) {
	w := newWorld(t)
	w.configure(orgConfig(orgEntry("prod")))
	w.AWS.Org.Configure(organizations.Settings{CreationTime: 25 * time.Second})
	run := w.start("bootstrap", orgApplyArgs...)
	w.orgAwait("the request", func() bool { return len(w.AWS.Org.Creations()) > 0 })
	must(t, run.Process.Kill())
	run.wait(-1)

	w.orgApply(1).says("state-locked", "bootstrap unlock")
	w.bootstrap(0, "unlock", "--auto-approve").says("Released 1 lock")
	w.orgApply(0)
	w.orgRequested("prod")
	w.orgGuarded("prod")
	w.orgRead(0, "drift")
}

func TestOrgLetsOneOfTwoRunsWrite(t *testing.T) {
	w := newWorld(t)
	w.configure(orgConfig(orgEntry("prod"), orgEntry("test")))
	// Both have planned before either takes the lock, and the winner holds it
	// until the loser has seen who does.
	var locking atomic.Int32
	var taken, seen atomic.Bool
	hold := func(until func() bool) {
		for deadline := time.Now().Add(time.Minute); !until() && time.Now().Before(deadline); {
			time.Sleep(20 * time.Millisecond)
		}
	}
	w.AWS.Intercept(func(c sandbox.Call) *sandbox.Fault {
		switch c.Action {
		case "PutObject":
			if locking.Add(1) == 1 {
				hold(func() bool { return locking.Load() > 1 })
			} else {
				hold(taken.Load) // The stand-in's conditional write may not be atomic, as S3's is.
			}
		case "ListCreateAccountStatus":
			taken.Store(true)
		case "GetObject":
			seen.Store(true)
		case "MoveAccount":
			hold(seen.Load)
		}
		return nil
	})
	var outcomes []string
	for _, run := range []*process{w.start("bootstrap", orgApplyArgs...), w.start("bootstrap", orgApplyArgs...)} {
		if run.Wait() != nil {
			run.says("state-locked")
		}
		outcomes = append(outcomes, run.ProcessState.String()+": "+strings.Join(orgStatuses(run.report()), ", "))
	}
	orgSame(t, "outcomes", []string{"exit status 0: prod ok, test ok", "exit status 1: prod skipped, test skipped"}, outcomes)
	w.orgRequested("prod", "test")
	w.orgApply(0)
}

func TestOrgWaitsForALateRoleUntilTheDeadline(t *testing.T) {
	w := newWorld(t)
	w.configure(orgConfig(orgEntry("prod")))
	var refusals atomic.Int32
	refusals.Store(1 << 20)
	w.AWS.Intercept(func(c sandbox.Call) *sandbox.Fault {
		if c.Action == "AssumeRole" && refusals.Add(-1) >= 0 {
			return &sandbox.Fault{Code: "AccessDenied", Status: 403}
		}
		return nil
	})
	run := w.orgApply(1, "--timeout", "20s")
	if want := orgID("prod") + ":role/OrganizationAccountAccessRole"; !strings.Contains(run.stdout.String(), want) {
		t.Errorf("the report does not name %s:\n%s", want, run.output())
	}
	refusals.Store(3)
	w.orgApply(0).says("waiting until the account can be entered")
	w.orgRequested("prod")
	w.orgRead(0, "drift")
}

func TestOrgFinishesTheOthersWhenCreationsFail(t *testing.T) {
	w := newWorld(t)
	w.configure(orgConfig(orgEntry("good"), orgEntry("taken"), orgEntry("unpaid")))
	w.AWS.Org.Configure(organizations.Settings{
		TakenEmails: []string{orgEmail("taken")},
		FailCreation: func(email string) types.CreateAccountFailureReason {
			return map[string]types.CreateAccountFailureReason{orgEmail("unpaid"): types.CreateAccountFailureReasonMissingPaymentInstrument}[email]
		},
	})
	run := w.orgApply(1)
	orgSame(t, "statuses", []string{"good ok", "taken error", "unpaid error"}, orgStatuses(run.report()))
	for _, reason := range []string{"EMAIL_ALREADY_EXISTS", "MISSING_PAYMENT_INSTRUMENT"} {
		if !strings.Contains(run.stdout.String(), reason) {
			t.Errorf("the report lacks %s:\n%s", reason, run.output())
		}
	}
	w.orgRequested("good", "taken", "unpaid")
	w.orgGuarded("good")
}

func TestOrgGoesOnPastAClosedAccount(t *testing.T) {
	w := newWorld(t)
	gone := w.orgAddMember("gone", "")
	must(t, w.AWS.Org.SetState(gone, types.AccountStateClosed))
	w.configure(orgConfig(orgEntry("gone"), orgEntry("prod")))
	orgSame(t, "statuses", []string{"gone skipped", "prod ok"}, orgStatuses(w.orgApply(0).says("account-suspended").report()))
	w.orgRequested("prod")
	orgSame(t, "drift", []string{"gone account-suspended"}, orgFindings(w.orgRead(2, "drift").report()))
	for _, c := range w.AWS.Calls() {
		if c.Action == "AssumeRole" && strings.Contains(c.Resource, gone) {
			t.Errorf("tried to enter the closed account: %s", c)
		}
	}
	// A run that leaves the organization alone learns it from being turned away.
	w.bootstrap(2, "drift", "--only", "anchors", "--account", "gone").says("is CLOSED")
}

func TestOrgIsNeverCleanUnseen(t *testing.T) {
	w := newWorld(t)
	w.configure(orgConfig(orgEntry("prod")))
	w.AWS.Intercept(func(c sandbox.Call) *sandbox.Fault {
		if c.Action == "ListAccounts" {
			return &sandbox.Fault{Code: "AccessDeniedException"}
		}
		return nil
	})
	orgSame(t, "statuses", []string{"prod error"}, orgStatuses(w.orgRead(1, "drift").report()))
	w.orgApply(1)
	w.orgRequested()
}

func TestOrgAppliesOnlyWhatWasReviewed(t *testing.T) {
	w := newWorld(t)
	old := w.orgAddMember("old", "Workloads")
	w.configure(orgConfig(orgEntry("old"), orgEntry("prod")))
	w.bootstrap(1, "apply", "--only", "accounts").says("no terminal")
	w.orgRead(0, "plan", "--out", "plan.json").says("account-missing")

	w.orgMoveToRoot(old)
	w.bootstrap(1, "apply", "plan.json").says("has changed since the plan was made")
	w.configure(orgConfig(orgEntry("old"), orgEntry("prod"), orgEntry("more")))
	w.bootstrap(1, "apply", "plan.json").says("stale")
	w.wroteNothing("a stale plan")
}
