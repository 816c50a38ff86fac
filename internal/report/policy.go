package report

import (
	"strings"

	"refplat.org/bootstrap/internal/policy"
)

// PolicyFinding says in words how a policy differs from the wanted one, if it
// does. A policy that could not be parsed, as parseErr tells, differs.
func PolicyFinding(code Code, resource string, want, got policy.Document, parseErr error) (f Finding, differs bool) {
	f = Finding{Code: code, Severity: Critical, Action: Update, Resource: resource}
	if parseErr != nil {
		f.Message = "the policy is not ours, and can't be read: " + parseErr.Error()
		return f, true
	}
	var texts []string
	widens := false
	for _, d := range policy.Compare(want, got) {
		texts, widens = append(texts, d.Text), widens || d.Widens
	}
	if len(texts) == 0 {
		return Finding{}, false
	}
	f.Severity, f.Message, f.Details = CriticalIf(widens), strings.Join(texts, "; "), policy.Edits(got, want)
	return f, true
}
