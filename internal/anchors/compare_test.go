package anchors

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"refplat.org/bootstrap/internal/model"
	"refplat.org/bootstrap/internal/names"
	"refplat.org/bootstrap/internal/policy"
	"refplat.org/bootstrap/internal/report"
	"refplat.org/bootstrap/test/respell"
)

// A trial changes an account at random, and notes what Compare must then find.
type trial struct {
	*rapid.T
	random *rand.Rand
	want   []string
}

// changes decides whether to make a change, and if so expects its finding.
func (t *trial) changes(arn string, code report.Code, severity report.Severity) bool {
	yes := rapid.IntRange(0, 7).Draw(t.T, string(code)) == 7
	if yes {
		t.want = append(t.want, line(arn, code, severity))
	}
	return yes
}

// document always respells, so that no change hides behind a spelling.
func (t *trial) document(arn string, code report.Code, d policy.Document) document {
	extra := policy.Statement{Effect: policy.Allow, Action: policy.Values{"ec2:RunInstances"}, Resource: policy.Values{"*"}}
	if code == report.TrustChanged {
		extra = policy.Statement{Effect: policy.Allow, Action: policy.Values{"sts:AssumeRole"}, Principal: policy.Principals{"AWS": {"999999999999"}}}
	}
	statements := slices.Clone(d.Statement)
	i := rapid.IntRange(0, len(statements)-1).Draw(t.T, "statement")
	switch {
	case t.changes(arn, code, report.Critical):
		statements = append(statements, extra)
	case len(statements) > 1 && t.changes(arn, code, report.CriticalIf(statements[i].Effect == policy.Deny)):
		statements = slices.Delete(statements, i, i+1)
	case len(statements[i].Condition) > 0 && t.changes(arn, code, report.CriticalIf(statements[i].Effect == policy.Allow)):
		statements[i].Condition = nil
	}
	return encoded(respell.Policy(t.random, policy.New(statements...)))
}

func (t *trial) provider(s *Snapshot, want model.OIDCProvider) {
	p := s.providers[want.ARN]
	delete(s.providers, want.ARN)
	if t.changes(p.arn, report.AnchorMissing, report.Warning) {
		return
	}
	if t.changes(p.arn, report.AudiencesChanged, report.Warning) {
		p.audiences = nil
	}
	if t.changes(p.arn, report.AudiencesChanged, report.Critical) {
		p.audiences = append(p.audiences, "other")
	}
	if t.changes(p.arn, report.ThumbprintsChanged, report.Critical) {
		p.thumbprints = append(p.thumbprints, strings.Repeat("b", 40))
	}
	if t.changes(p.arn, report.TagsChanged, report.Warning) {
		p.tags["team"] = "ops"
	}
	s.providers[p.arn] = p
}

func (t *trial) policy(s *Snapshot, want model.Policy) {
	p := s.policies[want.Name]
	if t.changes(p.arn, report.NameTaken, report.Critical) {
		delete(p.tags, names.OwnerTag)
		return
	}
	p.document = t.document(p.arn, report.PolicyChanged, want.Document)
	if t.changes(p.arn, report.TagsChanged, report.Warning) {
		p.tags["team"] = "ops"
	}
	s.policies[p.name] = p
}

func (t *trial) role(s *Snapshot, want model.Role) {
	r := s.roles[want.Name]
	if t.changes(r.arn, report.NameTaken, report.Critical) {
		delete(r.tags, names.OwnerTag)
		return
	}
	r.trust = t.document(r.arn, report.TrustChanged, want.Trust)
	if t.changes(r.arn, report.TagsChanged, report.CriticalIf(want.Tags[names.ProjectTag] != "")) {
		r.tags[names.ProjectTag] = "other"
	}
	if t.changes(r.arn, report.PolicyAttached, report.Critical) {
		r.attached = append(r.attached, "arn:aws:iam::aws:policy/AdministratorAccess")
	}
	if t.changes(r.arn, report.PolicyDetached, report.CriticalIf(len(r.attached) > 1)) {
		r.attached = r.attached[1:]
	}
	t.random.Shuffle(len(r.attached), func(i, j int) { r.attached[i], r.attached[j] = r.attached[j], r.attached[i] })
	if t.changes(r.arn, report.InlinePolicyAdded, report.Critical) {
		r.inline = []string{"debug"}
	}
	if t.changes(r.arn, report.BoundaryAdded, report.Warning) {
		r.boundary = "arn:aws:iam::aws:policy/ReadOnlyAccess"
	}
	if t.changes(r.arn, report.SessionChanged, report.Critical) {
		r.sessionSeconds++
	}
	s.roles[r.name] = r
}

func TestCompareFindsEachChangeAndNoRespelling(t *testing.T) {
	account := modelAccount(t)
	rapid.Check(t, func(rt *rapid.T) {
		trial, got := &trial{T: rt, random: rand.New(rand.NewPCG(rapid.Uint64().Draw(rt, "spelling"), 0))}, anchored(account)
		for _, p := range account.Providers {
			trial.provider(got, p)
		}
		for _, p := range account.Policies {
			trial.policy(got, p)
		}
		for _, r := range account.Roles {
			trial.role(got, r)
		}
		slices.Sort(trial.want)
		if diff := cmp.Diff(trial.want, lines(Compare(account, got))); diff != "" {
			rt.Fatalf("findings (-want +got):\n%s", diff)
		}
	})
}
