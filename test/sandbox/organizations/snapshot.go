package organizations

import (
	"cmp"
	"maps"
	"slices"

	"github.com/aws/aws-sdk-go-v2/service/organizations/types"
)

// Snapshot is the whole organization, sorted and without ids, so that two runs
// that took different ways to the same end compare equal.
type Snapshot struct {
	PolicyTypes []types.PolicyType // The enabled ones.
	OUs         []OU               // By path.
	Accounts    []Account          // By email, with ID empty.
	Policies    []Policy           // By type and name. AWS's own appear once their type is enabled.
}

// OU is an organizational unit in a Snapshot.
type OU struct {
	Path string
	Tags map[string]string
}

// Policy is an SCP or RCP in a Snapshot.
type Policy struct {
	Type                       types.PolicyType
	Name, Description, Content string
	AWSManaged                 bool
	Tags                       map[string]string
	Targets                    []string // "root", "ou:PATH" or "account:EMAIL".
}

// Snapshot returns a copy of the present state.
func (o *Organization) Snapshot() Snapshot {
	o.lock()
	defer o.mu.Unlock()
	var s Snapshot
	for _, t := range o.policyTypes {
		if t.enabled {
			s.PolicyTypes = append(s.PolicyTypes, t.name)
		}
	}
	for _, n := range o.nodes {
		if n.isOU() {
			s.OUs = append(s.OUs, OU{Path: n.path(), Tags: n.tags.view()})
		} else if n.isAccount() {
			account := n.view()
			account.ID = ""
			s.Accounts = append(s.Accounts, account)
		}
	}
	for _, p := range o.policies {
		if !p.deleted && (!p.managed || slices.Contains(s.PolicyTypes, p.kind)) {
			s.Policies = append(s.Policies, o.viewPolicy(p))
		}
	}
	slices.Sort(s.PolicyTypes)
	slices.SortFunc(s.OUs, func(a, b OU) int { return cmp.Compare(a.Path, b.Path) })
	slices.SortFunc(s.Accounts, func(a, b Account) int { return cmp.Compare(a.Email, b.Email) })
	slices.SortFunc(s.Policies, func(a, b Policy) int { return cmp.Or(cmp.Compare(a.Type, b.Type), cmp.Compare(a.Name, b.Name)) })
	return s
}

func (o *Organization) viewPolicy(p *storedPolicy) Policy {
	view := Policy{Type: p.kind, Name: p.name, Description: p.description, Content: p.content, AWSManaged: p.managed, Tags: p.tags.view()}
	for _, n := range o.nodes {
		switch {
		case !p.attachedTo(n):
		case n.isAccount():
			view.Targets = append(view.Targets, "account:"+n.email)
		case n.isOU():
			view.Targets = append(view.Targets, "ou:"+n.path())
		default:
			view.Targets = append(view.Targets, "root")
		}
	}
	slices.Sort(view.Targets)
	return view
}

// view returns a copy, and nil for no tags, as a test would write it.
func (t tags) view() map[string]string {
	if len(t) == 0 {
		return nil
	}
	return maps.Clone(t)
}
