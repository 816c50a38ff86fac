package sufficiency

import (
	"encoding/json"
	"net/http"
	"strconv"
	"strings"

	"refplat.org/bootstrap/internal/policy"
)

func (l *Ledger) kms(c call) (meaning, error) {
	var in struct {
		KeyID, TargetKeyID, AliasName, Policy string
		BypassPolicyLockoutSafetyCheck        bool
		Tags                                  []tag
		TagKeys                               []string
	}
	if err := json.Unmarshal(c.Body, &in); err != nil {
		return meaning{}, err
	}
	m := meaning{subject: l.keyARN(c, in.KeyID+in.TargetKeyID), tags: tagMap(in.Tags), untags: in.TagKeys, policy: in.Policy}
	action, context := "kms:"+c.Action, policy.Keys{"kms:CallerAccount": {c.Account}}
	switch {
	case c.Action == "CreateKey":
		m.askOwn(c, "*", "kms:TagResource")
		var out struct{ KeyMetadata struct{ Arn string } }
		if c.Status == http.StatusOK {
			if err := json.Unmarshal(c.Reply, &out); err != nil {
				return m, err
			}
		}
		m.subject = out.KeyMetadata.Arn
	case c.Action == "ListAliases":
		m.ask(action, "*", context)
	case c.among("CreateAlias UpdateAlias"):
		m.ask(action, c.arn(in.AliasName), nil)
		m.ask(action, m.subject, context)
		m.effect = func(*record) { l.names[c.arn(in.AliasName)] = m.subject }
	case c.among("DescribeKey GetKeyPolicy PutKeyPolicy GetKeyRotationStatus EnableKeyRotation UpdateKeyDescription EnableKey ListResourceTags TagResource UntagResource"):
		m.ask(action, m.subject, context)
	default:
		return meaning{}, errUnmapped
	}
	if c.among("CreateKey PutKeyPolicy") {
		m.needs[0] = m.needs[0].with("kms:BypassPolicyLockoutSafetyCheck", strconv.FormatBool(in.BypassPolicyLockoutSafetyCheck))
		// KMS refuses a policy under which its writer could not write another.
		m.needsAfter = []need{{"kms:PutKeyPolicy", m.subject, context}}
	}
	return m, nil
}

// keyARN takes a key's id, its alias, or the ARN of either.
func (l *Ledger) keyARN(c call, id string) string {
	own := func(resource string) string { return c.scope.Regional("kms", c.Region, resource) }
	if service, ok := strings.CutPrefix(id, "alias/aws/"); ok {
		// A stand-in for a key that AWS manages, whose policy leaves its metadata to the account's IAM policies.
		arn := own("key/aws-" + service)
		l.records[arn] = &record{account: c.Account, policy: policy.New(policy.Statement{
			Effect: policy.Allow, Principal: policy.Principals{"AWS": {c.scope.IAM("root")}},
			Action: policy.Values{"kms:Describe*", "kms:Get*", "kms:List*"}, Resource: policy.Values{"*"},
		}).JSON()}
		return arn
	}
	switch {
	case strings.HasPrefix(id, "arn:"):
		return l.resolve(id)
	case strings.HasPrefix(id, "alias/"):
		return l.resolve(own(id))
	}
	return own("key/" + id)
}

// onBehalf is a request that the called service makes to KMS in the caller's name.
func (l *Ledger) onBehalf(c call, action, key string) need {
	return need{action, l.keyARN(c, key), policy.Keys{
		"kms:CallerAccount": {c.Account}, "kms:ViaService": {c.Service + "." + c.Region + ".amazonaws.com"},
	}}
}
