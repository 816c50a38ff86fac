package policy

import (
	"cmp"
	"strconv"
	"strings"
)

func (r rule) name() string { return statementName(r.sid, r.number) }

// label is the short name that starts a line of a plan.
func (r rule) label() string { return cmp.Or(r.sid, "#"+strconv.Itoa(r.number)) }

// String gives the whole rule on one line: Allow a, b on r for p if c and d.
func (r rule) String() string {
	if r.malformed != "" {
		return r.malformed
	}
	text := string(r.effect) + " " + r.describe(actionAxis)
	if r.elements[resourceAxis].form != absent {
		text += " on " + r.describe(resourceAxis)
	}
	if r.elements[principalAxis].form != absent {
		text += " for " + r.describe(principalAxis)
	}
	joint := " if "
	for _, c := range r.clauses {
		text += joint + c.String()
		joint = " and "
	}
	return text
}

func (r rule) describe(a axis) string { return a.describe(r.elements[a]) }

func (a axis) describe(e element) string {
	switch {
	case e.form == absent:
		return "whatever the policy is attached to"
	case len(e.values) == 0 && e.form == listed:
		return "nobody"
	case e.form == allExcept:
		return "all except " + a.join(e.values)
	}
	return a.join(e.values)
}

func (a axis) join(values []string) string {
	words := make([]string, len(values))
	for i, v := range values {
		words[i] = a.word(v)
	}
	return strings.Join(words, ", ")
}

func (a axis) word(value string) string {
	if a != principalAxis {
		return value
	}
	kind, name, _ := strings.Cut(value, " ")
	switch {
	case kind == kindService:
		return "service " + name
	case kind == kindFederated:
		return "identity provider " + name
	case kind != kindAWS:
		return value
	case name == "*":
		return "everyone"
	case isAccountID(shortPrincipal(name)):
		return "account " + shortPrincipal(name)
	}
	return name
}

// key is the element's name in a document.
func (a axis) key(f form) string {
	name := [axes]string{"Principal", "Action", "Resource"}[a]
	if f == allExcept {
		return "Not" + name
	}
	return name
}
