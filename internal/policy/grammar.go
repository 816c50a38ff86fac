package policy

import (
	"errors"
	"fmt"
	"strconv"
)

// The kinds of principal that a statement can name.
const (
	kindAWS       = "AWS"
	kindCanonical = "CanonicalUser"
	kindFederated = "Federated"
	kindService   = "Service"
)

var principalKinds = []string{kindAWS, kindCanonical, kindFederated, kindService}

func (d Document) checkVersion() error {
	if d.Version != "" && d.Version != Version && d.Version != oldVersion {
		return fmt.Errorf("unknown Version %q; use %s", d.Version, Version)
	}
	return nil
}

// checkShape checks what holds for statements in every kind of policy.
func (s Statement) checkShape() error {
	switch {
	case s.Effect != Allow && s.Effect != Deny:
		return fmt.Errorf("the Effect is %q; want Allow or Deny", s.Effect)
	case (len(s.Action) == 0) == (len(s.NotAction) == 0):
		return errors.New("want one of Action and NotAction")
	case len(s.Resource) > 0 && len(s.NotResource) > 0:
		return errors.New("has both Resource and NotResource")
	case len(s.Principal) > 0 && len(s.NotPrincipal) > 0:
		return errors.New("has both Principal and NotPrincipal")
	}
	return nil
}

// statementName names a statement by its Sid or, failing that, by its place, counted from 1.
func statementName(sid string, number int) string {
	if sid == "" {
		return "statement " + strconv.Itoa(number)
	}
	return "statement " + strconv.Quote(sid)
}
