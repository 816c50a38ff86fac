package policy

import (
	"fmt"
	"strings"
)

// An operator is a condition operator's name, taken apart.
type operator struct {
	test     test
	negated  bool
	set      setOperator
	ifExists bool
}

// A test compares one value of a request with one value of a policy.
type test struct {
	family family
	order  order // for numbers and dates
}

type family int

const (
	unknownFamily family = iota
	exactString
	foldedString
	likeString
	arnFamily
	numberFamily
	dateFamily
	boolFamily
	binaryFamily
	addressFamily
	nullFamily
)

// An order is the set of outcomes of a comparison that satisfy a test.
type order int

const (
	less order = 1 << iota
	same
	greater
)

type setOperator int

const (
	singleValue setOperator = iota
	forAllValues
	forAnyValue
)

var operators = map[string]operator{
	"StringEquals":              {test: test{family: exactString}},
	"StringNotEquals":           {test: test{family: exactString}, negated: true},
	"StringEqualsIgnoreCase":    {test: test{family: foldedString}},
	"StringNotEqualsIgnoreCase": {test: test{family: foldedString}, negated: true},
	"StringLike":                {test: test{family: likeString}},
	"StringNotLike":             {test: test{family: likeString}, negated: true},

	// Despite its name, ArnEquals takes wildcards just as ArnLike does.
	"ArnEquals":    {test: test{family: arnFamily}},
	"ArnLike":      {test: test{family: arnFamily}},
	"ArnNotEquals": {test: test{family: arnFamily}, negated: true},
	"ArnNotLike":   {test: test{family: arnFamily}, negated: true},

	"NumericEquals":            {test: test{numberFamily, same}},
	"NumericNotEquals":         {test: test{numberFamily, same}, negated: true},
	"NumericLessThan":          {test: test{numberFamily, less}},
	"NumericLessThanEquals":    {test: test{numberFamily, less | same}},
	"NumericGreaterThan":       {test: test{numberFamily, greater}},
	"NumericGreaterThanEquals": {test: test{numberFamily, greater | same}},

	"DateEquals":            {test: test{dateFamily, same}},
	"DateNotEquals":         {test: test{dateFamily, same}, negated: true},
	"DateLessThan":          {test: test{dateFamily, less}},
	"DateLessThanEquals":    {test: test{dateFamily, less | same}},
	"DateGreaterThan":       {test: test{dateFamily, greater}},
	"DateGreaterThanEquals": {test: test{dateFamily, greater | same}},

	"Bool":         {test: test{family: boolFamily}},
	"BinaryEquals": {test: test{family: binaryFamily}},
	"IpAddress":    {test: test{family: addressFamily}},
	"NotIpAddress": {test: test{family: addressFamily}, negated: true},
	"Null":         {test: test{family: nullFamily}},
}

func parseOperator(name string) (operator, error) {
	base, ifExists := strings.CutSuffix(name, "IfExists")
	set := singleValue
	if rest, ok := strings.CutPrefix(base, "ForAllValues:"); ok {
		base, set = rest, forAllValues
	} else if rest, ok := strings.CutPrefix(base, "ForAnyValue:"); ok {
		base, set = rest, forAnyValue
	}
	op, ok := operators[base]
	if !ok || op.test.family == nullFamily && base != name {
		return operator{}, fmt.Errorf("unknown condition operator %q", name)
	}
	op.set, op.ifExists = set, ifExists
	return op, nil
}

// holdsWhenAbsent reports whether a request that lacks the key satisfies op.
// Null is apart: there it depends on the value.
func (op operator) holdsWhenAbsent() bool {
	return op.ifExists || op.set == forAllValues || op.set == singleValue && op.negated
}
