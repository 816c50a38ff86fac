package sufficiency

import (
	"fmt"
	"path"
	"strings"

	"refplat.org/bootstrap/internal/config"
	"refplat.org/bootstrap/internal/policy"
	"refplat.org/bootstrap/test/sandbox/organizations"
)

// decide takes the caller's session as "ROLE/NAME". aws:SecureTransport stays
// true, as it is at AWS, though the sandbox speaks plain HTTP.
func (l *Ledger) decide(c call, session string, n need) (Check, error) {
	roleName, sessionName := path.Split(session)
	arn := l.resolve(c.scope.RoleARN(strings.TrimSuffix(roleName, "/")))
	role := l.records[arn]
	if role == nil {
		return Check{}, fmt.Errorf("the role %s was not seen being made", arn)
	}
	caller, err := role.principal(arn)
	if err != nil {
		return Check{}, err
	}
	request := caller.Session(sessionName).Asks(n.action, n.resource).
		With("aws:RequestedRegion", c.Region).With("aws:ResourceOrgID", organizations.ID)
	for key, values := range n.context {
		request = request.With(key, values...)
	}
	in, err := l.policiesOf(role)
	if err != nil {
		return Check{}, err
	}

	holder := n.resource
	isS3 := strings.HasPrefix(holder, c.scope.S3(""))
	if isS3 {
		holder, _, _ = strings.Cut(holder, "/")
	}
	if target := l.records[holder]; target != nil {
		request = request.In(target.account)
		// A bucket's tags count only once ABAC is enabled on it.
		if !isS3 {
			for key, value := range target.tags {
				request = request.ResourceTag(key, value)
			}
		}
		if target.policy != "" {
			if in.Resource, err = parse(holder, target.policy); err != nil {
				return Check{}, err
			}
		}
	}
	decision, err := policy.Evaluate(request, in)
	if err != nil {
		return Check{}, fmt.Errorf("%s: %w", request, err)
	}
	if decision.Allowed {
		for _, attached := range role.attached {
			l.used[grant{path.Base(attached), n.action}] = true
		}
	}
	return Check{request, in, decision}, nil
}

// resolve returns the ARN that a pathless role's or an alias's stands for, or else the same.
func (l *Ledger) resolve(arn string) string {
	if full, ok := l.names[arn]; ok {
		return full
	}
	return arn
}

// principal returns a session of the role that began as its trust policy expects.
func (r *record) principal(arn string) (policy.Principal, error) {
	p := policy.Role(arn).Tags(r.tags).InOrg(organizations.ID)
	trust, err := policy.Parse(r.policy)
	if err != nil {
		return p, fmt.Errorf("the trust policy of %s: %w", arn, err)
	}
	first := trust.Statement[0]
	pinned := first.Condition["StringEquals"]
	if providers := first.Principal["Federated"]; len(providers) > 0 {
		_, issuer, _ := strings.Cut(providers[0], ":oidc-provider/")
		if len(pinned[issuer+":sub"]) == 0 || len(pinned[issuer+":aud"]) == 0 {
			return p, fmt.Errorf("the trust policy of %s pins no subject and audience", arn)
		}
		return p.Via(providers[0], pinned[issuer+":sub"][0], pinned[issuer+":aud"][0]), nil
	}
	for key, values := range pinned {
		if tag, ok := strings.CutPrefix(key, "aws:RequestTag/"); ok {
			p = p.Tag(tag, values[0])
		}
	}
	return p, nil
}

func (l *Ledger) policiesOf(role *record) (in policy.Policies, err error) {
	in = policy.Policies{SCP: l.scp, RCP: l.rcp}
	for _, arn := range role.attached {
		p, err := l.managedPolicy(arn)
		if err != nil {
			return in, err
		}
		in.Identity = append(in.Identity, *p)
	}
	for _, name := range config.Names(role.inline) {
		p, err := parse(name, role.inline[name])
		if err != nil {
			return in, err
		}
		in.Identity = append(in.Identity, *p)
	}
	if role.boundary != "" {
		in.Boundary, err = l.managedPolicy(role.boundary)
	}
	return in, err
}

func (l *Ledger) managedPolicy(arn string) (*policy.Named, error) {
	if l.records[arn] == nil {
		return nil, fmt.Errorf("the policy %s was not seen being made", arn)
	}
	return parse(path.Base(arn), l.records[arn].policy)
}

func parse(name, text string) (*policy.Named, error) {
	document, err := policy.Parse(text)
	if err != nil {
		return nil, fmt.Errorf("the policy %s: %w", name, err)
	}
	return &policy.Named{Name: name, Document: document}, nil
}
