package sufficiency

import (
	"errors"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"

	"refplat.org/bootstrap/internal/names"
	"refplat.org/bootstrap/internal/policy"
	"refplat.org/bootstrap/test/sandbox"
)

type call struct {
	sandbox.Exchange
	scope names.Scope // The caller's account.
}

func (c call) arn(resource string) string { return c.scope.Regional(c.Service, c.Region, resource) }

// among reports whether the call is one of the actions in a list with spaces between.
func (c call) among(actions string) bool { return slices.Contains(strings.Fields(actions), c.Action) }

// A need is one request that AWS authorizes.
type need struct {
	action, resource string
	context          policy.Keys
}

func (n need) with(key string, values ...string) need {
	context := policy.Keys{key: values}
	maps.Copy(context, n.context)
	n.context = context
	return n
}

// A meaning is what a call needs, and what it changes if it succeeds.
type meaning struct {
	needs      []need
	needsAfter []need // Decided once the change is made.

	subject string // The ARN of what changes.
	tags    map[string]string
	untags  []string
	policy  string
	effect  func(*record) // Any other change.
}

// ask adds a need that carries the call's tags.
func (m *meaning) ask(action, resource string, context policy.Keys) {
	n := need{action, resource, context}
	for key, value := range m.tags {
		n = n.with("aws:RequestTag/"+key, value)
	}
	if len(m.untags) > 0 {
		n = n.with("aws:TagKeys", m.untags...)
	}
	m.needs = append(m.needs, n)
}

// askOwn adds the action that bears the call's name and, where a creation sets
// tags, the action that tags.
func (m *meaning) askOwn(c call, resource, tagAction string) {
	m.ask(c.Service+":"+c.Action, resource, nil)
	if strings.HasPrefix(c.Action, "Create") && len(m.tags) > 0 {
		m.ask(tagAction, resource, nil)
	}
}

var errUnmapped = errors.New("the call is not mapped to IAM's actions")

// interpret knows each operation by name, since one that is new to it may need
// more than the action of that name.
func (l *Ledger) interpret(c call) (meaning, error) {
	interpret, ok := map[string]func(call) (meaning, error){
		"s3": l.s3, "s3control": s3Control, "kms": l.kms, "iam": l.iam, "sts": sts,
		"eks": eks, "ecr": ecr, "sqs": sqs, "sns": sns, "dynamodb": l.dynamoDB,
	}[c.Service]
	if !ok {
		return meaning{}, errUnmapped
	}
	return interpret(c)
}

// A tag is spelled in one way by KMS, and in another by the rest.
type tag struct{ Key, Value, TagKey, TagValue string }

func tagMap(list []tag) map[string]string {
	tags := map[string]string{}
	for _, t := range list {
		tags[t.Key+t.TagKey] = t.Value + t.TagValue
	}
	return tags
}

// readForm reads a call of the query protocol, and the tags that it sets and drops.
func readForm(c call) (url.Values, meaning, error) {
	form, err := url.ParseQuery(string(c.Body))
	m := meaning{tags: map[string]string{}}
	for i := 1; form.Has(fmt.Sprintf("Tags.member.%d.Key", i)); i++ {
		m.tags[form.Get(fmt.Sprintf("Tags.member.%d.Key", i))] = form.Get(fmt.Sprintf("Tags.member.%d.Value", i))
	}
	for i := 1; form.Has(fmt.Sprint("TagKeys.member.", i)); i++ {
		m.untags = append(m.untags, form.Get(fmt.Sprint("TagKeys.member.", i)))
	}
	return form, m, err
}
