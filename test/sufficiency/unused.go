package sufficiency

import (
	"slices"

	"refplat.org/bootstrap/internal/policy"
)

// A grant is an action of a managed policy.
type grant struct{ policy, action string }

// Unused returns the actions that some role's managed policy allows, and that no
// holder of a policy of that name has needed.
func (l *Ledger) Unused() ([]string, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	var unused []string
	for _, role := range l.records {
		for _, arn := range role.attached {
			p, err := l.managedPolicy(arn)
			if err != nil {
				return nil, err
			}
			for _, s := range p.Document.Statement {
				for _, action := range s.Action {
					if s.Effect == policy.Allow && !l.needed(p.Name, action) {
						unused = append(unused, action)
					}
				}
			}
		}
	}
	slices.Sort(unused)
	return slices.Compact(unused), nil
}

func (l *Ledger) needed(policyName, pattern string) bool {
	for g := range l.used {
		if g.policy == policyName && policy.Match(pattern, g.action) {
			return true
		}
	}
	return false
}
