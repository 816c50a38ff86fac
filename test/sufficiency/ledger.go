package sufficiency

import (
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"sync"

	"refplat.org/bootstrap/internal/model"
	"refplat.org/bootstrap/internal/names"
	"refplat.org/bootstrap/internal/policy"
	"refplat.org/bootstrap/test/sandbox"
	"refplat.org/bootstrap/test/sandbox/organizations"
)

// Ledger follows the sandbox's calls. From those that succeed it learns each
// resource's tags and policies, and so decides each call of a role under what
// was in force at that moment. Administrators' calls are learnt from, not decided.
type Ledger struct {
	scp, rcp [][]policy.Named

	mu       sync.Mutex
	records  map[string]*record // By ARN.
	names    map[string]string  // The ARN of a role or key, by its pathless ARN or its alias's.
	verdicts []Verdict
	used     map[grant]bool
}

// A record is what bears on requests to a resource, or by a role.
type record struct {
	account string
	tags    map[string]string
	policy  string // A role's is its trust policy.

	boundary string
	attached []string
	inline   map[string]string

	key       string // A bucket's KMS key.
	bucketKey bool
}

// Verdict is one call of a role, and what the evaluator says of it.
type Verdict struct {
	Call   sandbox.Call
	Checks []Check
	Err    error // The call is unmapped, or can't be decided.
}

// Check is one of the requests that AWS authorizes for a call.
type Check struct {
	Request  policy.Request
	Policies policy.Policies
	Decision policy.Decision
}

func (c Check) String() string { return fmt.Sprintf("%s: %s", c.Request, c.Decision) }

// Denied returns the checks that would fail the call.
func (v Verdict) Denied() []Check {
	return slices.DeleteFunc(slices.Clone(v.Checks), func(c Check) bool { return c.Decision.Allowed })
}

// Follow starts a ledger of the cloud's calls from now on, with the platform's
// SCP and RCP over every account. The platform must have an organization.
func Follow(cloud *sandbox.AWS, p *model.Platform) *Ledger {
	l := &Ledger{records: map[string]*record{}, names: map[string]string{}, used: map[grant]bool{}}
	for _, g := range p.Organization(organizations.ID).Guardrails {
		named := policy.Named{Name: g.Name, Document: g.Document}
		if g.Type == "SERVICE_CONTROL_POLICY" {
			l.scp = append(l.scp, []policy.Named{policy.FullAWSAccess(), named})
		} else {
			l.rcp = append(l.rcp, []policy.Named{named})
		}
	}
	cloud.Watch(l.note)
	return l
}

// Take returns the verdicts since it was last called.
func (l *Ledger) Take() []Verdict {
	l.mu.Lock()
	defer l.mu.Unlock()
	taken := l.verdicts
	l.verdicts = nil
	return taken
}

func (l *Ledger) note(x sandbox.Exchange) {
	l.mu.Lock()
	defer l.mu.Unlock()
	c := call{x, names.Scope{Partition: "aws", Account: x.Account}}
	m, err := l.interpret(c)
	v := Verdict{Call: x.Call, Err: err}
	_, session, byRole := strings.Cut(x.Principal, ":assumed-role/")
	decide := func(needs []need) {
		for _, n := range needs {
			if byRole && v.Err == nil {
				var check Check
				check, v.Err = l.decide(c, session, n)
				v.Checks = append(v.Checks, check)
			}
		}
	}
	decide(m.needs)
	if x.Status < http.StatusMultipleChoices {
		l.learn(c, m)
		decide(m.needsAfter)
	}
	// An administrator's write that isn't understood would leave the records wrong.
	if byRole || err != nil && x.Write {
		l.verdicts = append(l.verdicts, v)
	}
}

func (l *Ledger) learn(c call, m meaning) {
	if !c.Write || m.subject == "" {
		return
	}
	r := l.records[m.subject]
	if r == nil {
		r = &record{account: c.Account, tags: map[string]string{}, inline: map[string]string{}}
		l.records[m.subject] = r
	}
	maps.Copy(r.tags, m.tags)
	for _, key := range m.untags {
		delete(r.tags, key)
	}
	if m.policy != "" {
		r.policy = m.policy
	}
	if m.effect != nil {
		m.effect(r)
	}
}
