package verify

import (
	"cmp"
	"strings"

	"refplat.org/bootstrap/internal/config"
	"refplat.org/bootstrap/internal/names"
	"refplat.org/bootstrap/internal/policy"
)

// Made-up callers can't find a policy that names a real stranger. So each allow
// of a resource's own policy is also asked by whomever it describes.

// A guest is a caller that a statement describes, with a request that meets its conditions.
type guest struct {
	actor
	on target
}

// example returns one name that fits a pattern.
var example = strings.NewReplacer("*", "any", "?", "a").Replace

// strangers returns the probes of the guests of a target's policy that aren't expected.
func (a *Account) strangers(t target, expected func(guest) bool, probes func(guest) []probe) (all []probe) {
	if t.policy == nil {
		return nil
	}
	for _, s := range t.policy.Document.Statement {
		if s.Effect != policy.Allow {
			continue
		}
		for _, on := range meeting(s, t) {
			for _, who := range a.named(s, on) {
				if g := (guest{who, on}); !expected(g) {
					all = append(all, probes(g)...)
				}
			}
		}
	}
	return all
}

// meeting returns requests that between them use every value of a statement's plain conditions.
func meeting(s policy.Statement, t target) (requests []target) {
	for i, more := 0, true; more; i++ {
		on := t
		more = false
		for operator, keys := range s.Condition {
			for key, values := range keys {
				if !strings.Contains(operator, "Not") && operator != "Null" && len(values) > 0 {
					on, more = on.with(key, example(values[min(i, len(values)-1)])), more || i+1 < len(values)
				}
			}
		}
		requests = append(requests, on)
	}
	return requests
}

func (t target) value(key string) string {
	for name, values := range t.keys {
		if strings.EqualFold(name, key) && len(values) > 0 {
			return values[0]
		}
	}
	return ""
}

func (a *Account) named(s policy.Statement, on target) (callers []actor) {
	for _, kind := range config.Names(s.Principal) {
		for _, name := range s.Principal[kind] {
			switch kind {
			case "Service":
				callers = append(callers, service(name))
			case "Federated":
				callers = append(callers, actor{Principal: policy.WebIdentity(name, "any", names.Audience)})
			case "AWS":
				if who, ok := a.holderOf(name, on); ok {
					callers = append(callers, who)
				}
			}
		}
	}
	return callers
}

// holderOf returns the most powerful caller that goes by a name, which is an
// account, a role, a user or *. The id of a deleted role is no one's.
func (a *Account) holderOf(name string, on target) (who actor, ok bool) {
	s := a.Want.Scope
	account := cmp.Or(policy.AccountOf(name), name)
	if name == "*" {
		account = cmp.Or(on.value("aws:PrincipalAccount"), insideAccount)
	}
	if name == "*" || strings.HasSuffix(name, ":root") || strings.Trim(name, "0123456789") == "" {
		name = strings.Replace(cmp.Or(on.value("aws:PrincipalArn"), s.In(account).RoleARN("any-admin")), "::any:", "::"+account+":", 1)
	}
	// Whether another account is in the organization isn't known, so it is taken to be.
	who = a.member(name)
	switch _, resource, _ := strings.Cut(name, ":"+policy.AccountOf(name)+":"); {
	case strings.HasPrefix(resource, "role/"):
	case strings.HasPrefix(resource, "user/"):
		who.Principal = policy.User(name).InOrg(a.Organization)
	case strings.HasPrefix(resource, "assumed-role/") && strings.Count(resource, "/") == 2:
		parts := strings.Split(resource, "/")
		who = a.member(s.In(policy.AccountOf(name)).RoleARN(parts[1]))
		who.Principal = who.Session(parts[2])
	default:
		return who, false
	}
	return who.almighty(), true
}

// assuming returns the probes of a guest that may not take a role.
func assuming(g guest) []probe {
	if g.IsWebIdentity() {
		return g.cannot(g.on, webIdentity)
	}
	return g.cannot(g.on, "sts:AssumeRole")
}

// isPod reports whether a guest is this service account, on one of these issuers.
func (a *Account) isPod(g guest, issuers []string, namespace, serviceAccount string) bool {
	for _, issuer := range issuers {
		if g.String() == a.Want.Scope.ProviderARN(issuer) && g.on.value(names.IssuerKey(issuer)+":sub") == names.Subject(namespace, serviceAccount) {
			return true
		}
	}
	return false
}

func (p *project) isOwnWorkload(g guest) bool {
	return strings.HasPrefix(g.String(), p.Want.Scope.RoleARN(names.WorkloadPath+p.name+"/"))
}
