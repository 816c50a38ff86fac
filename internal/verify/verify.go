package verify

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"refplat.org/bootstrap/internal/report"
)

// A guarantee is a sentence with the requests that test it.
type guarantee struct {
	id, sentence string
	dependsOn    []string
	// gap says why AWS can't keep it in an account, if it can't. The requests are
	// tried all the same, so the guarantee holds if some other policy keeps it.
	gap func(*Account) gap
	// Either of these gives the requests.
	ofProject func(*project) []probe
	ofAccount func(*Account) []probe
}

type gap struct {
	reason   string
	severity report.Severity // a warning if the user can close it
}

// What guarantees depend on.
const (
	deployerPolicy = "deployer policy"
	registryPolicy = "registry policy"
	boundary       = "boundary"
	trustPolicy    = "trust policy"
	rolePolicy     = "role's policy"
	keyPolicy      = "key policy"
	storePolicy    = "store's policy"
	scp            = "SCP"
	rcp            = "RCP"
)

func on(dependencies ...string) []string { return dependencies }

func always(reason string) func(*Account) gap {
	return func(*Account) gap { return gap{reason, report.Info} }
}

func unlessGuarded(a *Account) gap {
	switch {
	case a.Guarded:
		return gap{}
	case a.Organization == "":
		return gap{"AWS enforces no SCP or RCP outside an organization", report.Warning}
	}
	return gap{"the account has no guardrails; set guardrails: true, unless it is the management account, where AWS enforces none", report.Warning}
}

var guarantees = slices.Concat(deployerGuarantees, appGuarantees, keyGuarantees, registryGuarantees, guardrailGuarantees, limits)

// mostDetails is how many requests a finding spells out.
const mostDetails = 5

// Run decides every guarantee's requests.
func (a *Account) Run(ctx context.Context) (results []report.Guarantee, findings report.Findings, err error) {
	projects := a.projects()
	for _, g := range guarantees {
		if err := context.Cause(ctx); err != nil {
			return nil, nil, err
		}
		result, found := a.test(g, projects)
		results, findings = append(results, result), append(findings, found...)
	}
	return results, findings, nil
}

func (a *Account) probes(g guarantee, projects []*project) []probe {
	if g.ofProject != nil {
		return each(projects, g.ofProject)
	}
	if a.Want.Retired {
		return nil
	}
	return g.ofAccount(a)
}

func (a *Account) test(g guarantee, projects []*project) (result report.Guarantee, findings report.Findings) {
	var excuse gap
	if g.gap != nil {
		excuse = g.gap(a)
	}
	probes := a.probes(g, projects)
	var broken, excused, undecided []string
	for _, p := range probes {
		switch decision, err := a.decide(p); {
		case err != nil:
			undecided = append(undecided, fmt.Sprintf("%s: %v", p, err))
		case decision.Allowed == p.allowed:
		case decision.Allowed && excuse.reason != "":
			excused = append(excused, fmt.Sprintf("%s: %s", p, decision))
		default:
			broken = append(broken, fmt.Sprintf("%s: %s", p, decision))
		}
	}
	result = report.Guarantee{ID: g.id, Sentence: g.sentence, DependsOn: g.dependsOn, Requests: len(probes)}
	add := func(outcome report.Outcome, code report.Code, severity report.Severity, requests []string, message string) {
		if len(requests) > 0 {
			result.Outcome = cmp.Or(result.Outcome, outcome)
			findings.Addf(code, severity, "", "guarantee/"+g.id, "%d of %d requests %s", len(requests), len(probes), message).Details = requests[:min(len(requests), mostDetails)]
		}
	}
	add(report.Undecided, report.GuaranteeUndecided, report.Critical, undecided, "can't be decided")
	add(report.Broken, report.GuaranteeBroken, report.Critical, broken, "get the wrong answer")
	add(report.NotEnforced, report.GuaranteeNotEnforced, excuse.severity, excused, "get through: "+excuse.reason)
	switch {
	case result.Outcome == report.NotEnforced:
		result.Reason = excuse.reason
	case len(probes) == 0:
		result.Outcome = report.NotTested
	default:
		result.Outcome = cmp.Or(result.Outcome, report.Holds)
	}
	return result, findings
}
