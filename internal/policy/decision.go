package policy

import "fmt"

// Layer is a kind of policy that has a say in a request.
type Layer string

// The layers. A resource's policy counts as KeyLayer on a KMS key, and as
// TrustLayer on a role that is being assumed.
const (
	IdentityLayer Layer = "identity policy"
	BoundaryLayer Layer = "permissions boundary"
	SessionLayer  Layer = "session policy"
	ResourceLayer Layer = "resource policy"
	KeyLayer      Layer = "key policy"
	TrustLayer    Layer = "trust policy"
	SCPLayer      Layer = "service control policy"
	RCPLayer      Layer = "resource control policy"
)

// Decision is the answer to a request, and its cause.
type Decision struct {
	Allowed bool
	// Layer holds the deciding statement or, if there is none, lacked an allow.
	// It is empty when a rule of AWS's own decided.
	Layer Layer
	// Policy is the Name of the policy that decided, if a single one did.
	Policy string
	// Sid and Number, counted from 1, identify the deciding statement.
	// Number is 0 if no statement decided.
	Sid    string
	Number int
	// Rule says which of AWS's own rules decided, if one did.
	Rule string
}

// ExplicitDeny reports whether a Deny statement decided, which no added allow could overcome.
func (d Decision) ExplicitDeny() bool { return !d.Allowed && d.Number > 0 }

func (d Decision) String() string {
	verdict := "denied"
	if d.Allowed {
		verdict = "allowed"
	}
	switch {
	case d.Rule != "":
		return verdict + ": " + d.Rule
	case d.Number > 0:
		return fmt.Sprintf("%s by %s of %s", verdict, statementName(d.Sid, d.Number), d.Layer.named(d.Policy))
	case d.Policy != "":
		return fmt.Sprintf("denied: nothing in %s allows it", d.Layer.named(d.Policy))
	}
	return fmt.Sprintf("denied: no %s allows it", d.Layer)
}

func (l Layer) named(name string) string {
	if name == "" {
		return "the " + string(l)
	}
	return fmt.Sprintf("%s %q", l, name)
}
