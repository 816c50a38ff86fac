//go:build e2e

package e2e

import (
	"flag"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"refplat.org/bootstrap/internal/model"
	"refplat.org/bootstrap/internal/report"
	"refplat.org/bootstrap/test/fleet"
	"refplat.org/bootstrap/test/respell"
)

var driftSeed = flag.Uint64("drift-seed", 1, "decides which anchor gets which change")

// A spot is an anchor that nothing has changed yet.
type spot[Anchor any] struct {
	hand   tamperer
	arn    string
	anchor Anchor
}

// tamperings gathers what drift must then find.
type tamperings struct {
	random *rand.Rand
	lines  []string
	says   map[string]string // by resource
}

// tamperAtRandom makes each change to an anchor of its own, and returns the other anchors.
func tamperAtRandom[Anchor any](all *tamperings, spots []spot[Anchor], kinds []tampering[Anchor]) []spot[Anchor] {
	all.random.Shuffle(len(spots), func(i, j int) { spots[i], spots[j] = spots[j], spots[i] })
	for i, kind := range kinds {
		kind.do(spots[i].hand, spots[i].anchor)
		all.lines, all.says[spots[i].arn] = append(all.lines, driftLine(spots[i].arn, kind.code, kind.severity)), kind.says
	}
	return spots[len(kinds):]
}

func TestDriftFindsEveryChangeAndApplyRepairsIt(t *testing.T) {
	w := newWorld(t)
	t.Logf("-drift-seed %d", *driftSeed)
	// Two issuers to an account, so that a trust policy can lose one.
	f := w.anchoredFleet(regexp.MustCompile(`issuer: "(.*?)"`).ReplaceAllString(fleet.Shape{Accounts: 5, Projects: 5}.Config(),
		`$0, additionalIssuers: ["${1}-next"], thumbprints: [`+strings.Repeat("AB", 20)+`]`))
	w.driftOfAnchors(0)

	all := &tamperings{random: rand.New(rand.NewPCG(*driftSeed, 0)), says: map[string]string{}}
	accounts := slices.Clone(f.Accounts)
	all.random.Shuffle(len(accounts), func(i, j int) { accounts[i], accounts[j] = accounts[j], accounts[i] })
	changed, respelled := accounts[:3], accounts[3] // The last is left as it is.

	var (
		roles                []spot[model.Role]
		policies, boundaries []spot[model.Policy]
		providers            []spot[model.OIDCProvider]
		changedIDs           []string
	)
	for _, a := range changed {
		hand := newTamperer(t, f, a)
		changedIDs = append(changedIDs, a.Scope.Account)
		for _, r := range a.Roles {
			roles = append(roles, spot[model.Role]{hand, r.ARN, r})
		}
		for _, p := range a.Policies {
			if p.Name == a.Scope.Boundary() {
				boundaries = append(boundaries, spot[model.Policy]{hand, p.ARN, p})
			} else {
				policies = append(policies, spot[model.Policy]{hand, p.ARN, p})
			}
		}
		for _, p := range a.Providers {
			providers = append(providers, spot[model.OIDCProvider]{hand, p.ARN, p})
		}
	}
	slices.Sort(changedIDs)
	tamperAtRandom(all, providers, providerTamperings)
	for _, s := range tamperAtRandom(all, roles, roleTamperings) {
		s.hand.setTrust(s.anchor, respell.Policy(all.random, s.anchor.Trust))
	}
	for _, s := range slices.Concat(tamperAtRandom(all, policies, deployerPolicyTamperings), tamperAtRandom(all, boundaries, boundaryTamperings)) {
		s.hand.setDocument(s.anchor, respell.Policy(all.random, s.anchor.Document))
	}
	hand := newTamperer(t, f, respelled)
	for _, r := range respelled.Roles {
		hand.setTrust(r, respell.Policy(all.random, r.Trust))
	}
	for _, p := range respelled.Policies {
		hand.setDocument(p, respell.Policy(all.random, p.Document))
	}

	found := w.driftOfAnchors(2).report()
	expectDrift(t, found, all.lines)
	found.Any(func(f report.Finding) bool {
		if !strings.Contains(f.Message, all.says[f.Resource]) {
			t.Errorf("%s: %q does not say %q", f.Resource, f.Message, all.says[f.Resource])
		}
		return false
	})

	w.bootstrap(0, "apply", "--only", "anchors", "--auto-approve", "--parallel", "2")
	if diff := cmp.Diff(changedIDs, w.terraformedAccounts()); diff != "" {
		t.Errorf("accounts that Terraform ran in (-want +got):\n%s", diff)
	}
	expectDrift(t, w.driftOfAnchors(0).report(), nil)
}
