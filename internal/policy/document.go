// Package policy knows IAM policy documents: their type, when two of them mean
// the same, and what they decide. It does no I/O.
package policy

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"
)

// Version is the only policy language version that supports variables.
const Version = "2012-10-17"

// Effect is what a statement does to the requests that it matches.
type Effect string

// The two effects.
const (
	Allow Effect = "Allow"
	Deny  Effect = "Deny"
)

// Document is an identity, resource, trust or organization policy.
type Document struct {
	Version   string      `json:"Version,omitempty"`
	ID        string      `json:"Id,omitempty"`
	Statement []Statement `json:"Statement"`
}

// Statement is one rule of a Document.
type Statement struct {
	Sid          string     `json:"Sid,omitempty"`
	Effect       Effect     `json:"Effect"`
	Principal    Principals `json:"Principal,omitempty"`
	NotPrincipal Principals `json:"NotPrincipal,omitempty"`
	Action       Values     `json:"Action,omitempty"`
	NotAction    Values     `json:"NotAction,omitempty"`
	Resource     Values     `json:"Resource,omitempty"`
	NotResource  Values     `json:"NotResource,omitempty"`
	Condition    Conditions `json:"Condition,omitempty"`
}

// Values is a list that IAM also lets one write as a single value.
type Values []string

// Principals maps a kind of principal (AWS, Federated, Service) to its names.
type Principals map[string]Values

// Conditions maps an operator to the context keys that it tests.
type Conditions map[string]Keys

// Keys maps a context key to the values that it is compared with.
type Keys map[string]Values

// New returns a document of the current language version.
func New(statements ...Statement) Document {
	return Document{Version: Version, Statement: statements}
}

// JSON returns the document without whitespace, which some quotas count.
func (d Document) JSON() string { return compact(d) }

// MarshalJSON writes a single value bare, to spend less of a size quota.
func (v Values) MarshalJSON() ([]byte, error) {
	if len(v) == 1 {
		return []byte(compact(v[0])), nil
	}
	return []byte(compact([]string(v))), nil
}

// MarshalJSON writes a deny of anyone with a bare "*", the only spelling that an
// RCP takes. An allow keeps {"AWS": "*"}, the only one that a trust policy takes.
func (s Statement) MarshalJSON() ([]byte, error) {
	if s.Effect == Deny && len(s.Principal) == 1 && slices.Equal(s.Principal["AWS"], Values{"*"}) {
		return []byte(compact(denyOfAnyone{fields(s), "*"})), nil
	}
	return []byte(compact(fields(s))), nil
}

// fields is a Statement without its methods.
type fields Statement

type denyOfAnyone struct {
	fields
	Principal string `json:"Principal"`
}

func compact[T Document | Statement | fields | denyOfAnyone | string | []string](v T) string {
	var buf bytes.Buffer
	enc := json.NewEncoder(&buf)
	enc.SetEscapeHTML(false)
	if err := enc.Encode(v); err != nil {
		panic(err) // These types hold only strings, which always encode.
	}
	return strings.TrimSuffix(buf.String(), "\n")
}
