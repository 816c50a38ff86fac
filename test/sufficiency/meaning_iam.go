package sufficiency

import (
	"cmp"
	"encoding/json"
	"net/http"

	"refplat.org/bootstrap/internal/names"
	"refplat.org/bootstrap/internal/policy"
)

func (l *Ledger) iam(c call) (meaning, error) {
	form, m, err := readForm(c)
	if err != nil {
		return m, err
	}
	// A role that doesn't exist is authorized by its name, with no path.
	pathless := c.scope.RoleARN(form.Get("RoleName"))
	m.subject = l.resolve(pathless)
	boundary := form.Get("PermissionsBoundary")
	if role := l.records[m.subject]; role != nil {
		boundary = cmp.Or(boundary, role.boundary)
	}
	switch c.Action {
	case "CreatePolicy":
		m.subject, m.policy = c.scope.IAM("policy"+cmp.Or(form.Get("Path"), "/")+form.Get("PolicyName")), form.Get("PolicyDocument")
	case "CreateRole":
		m.subject, m.policy = c.scope.RoleARN(form.Get("Path")+form.Get("RoleName")), form.Get("AssumeRolePolicyDocument")
		m.effect = func(r *record) { r.boundary, l.names[pathless] = boundary, m.subject }
	case "DeleteRole":
		m.effect = func(*record) {
			delete(l.records, m.subject)
			delete(l.names, pathless)
		}
	case "AttachRolePolicy":
		m.effect = func(r *record) { r.attached = append(r.attached, form.Get("PolicyArn")) }
	case "UpdateAssumeRolePolicy":
		m.policy = form.Get("PolicyDocument")
	case "PutRolePolicy":
		m.effect = func(r *record) { r.inline[form.Get("PolicyName")] = form.Get("PolicyDocument") }
	case "DeleteRolePolicy":
		m.effect = func(r *record) { delete(r.inline, form.Get("PolicyName")) }
	case "GetRole":
	case "TagRole", "UntagRole", "GetRolePolicy", "ListRolePolicies", "ListAttachedRolePolicies", "ListInstanceProfilesForRole", "ListRoleTags":
		boundary = "" // These have no such key.
	default:
		return meaning{}, errUnmapped
	}
	m.askOwn(c, m.subject, "iam:TagRole")
	if boundary != "" {
		m.needs[0] = m.needs[0].with("iam:PermissionsBoundary", boundary)
	}
	return m, nil
}

func sts(c call) (meaning, error) {
	form, m, err := readForm(c)
	switch c.Action {
	case "GetCallerIdentity":
		m.ask("sts:GetCallerIdentity", "*", nil)
	case "AssumeRole":
		m.ask("sts:AssumeRole", form.Get("RoleArn"), nil)
		if len(m.tags) > 0 {
			m.ask("sts:TagSession", form.Get("RoleArn"), nil)
		}
	default:
		return meaning{}, errUnmapped
	}
	return m, err
}

func eks(c call) (meaning, error) {
	var in struct {
		RoleArn string
		Tags    map[string]string
	}
	if len(c.Body) > 0 {
		if err := json.Unmarshal(c.Body, &in); err != nil {
			return meaning{}, err
		}
	}
	m := meaning{subject: c.arn("podidentityassociation/" + c.Resource), tags: in.Tags, untags: c.URL.Query()["tagKeys"]}
	switch {
	case c.Action == "CreatePodIdentityAssociation":
		m.askOwn(c, c.arn("cluster/"+c.Resource), "eks:TagResource")
		var out struct {
			Association struct{ AssociationArn string }
		}
		if c.Status == http.StatusOK {
			if err := json.Unmarshal(c.Reply, &out); err != nil {
				return m, err
			}
		}
		m.subject = out.Association.AssociationArn
		// AWS doesn't say whether the cluster or the new association is tagged, so both must pass.
		if m.subject != "" && len(m.tags) > 0 {
			m.ask("eks:TagResource", m.subject, nil)
		}
	case c.among("TagResource UntagResource ListTagsForResource"):
		m.subject = c.Resource
		m.ask("eks:"+c.Action, m.subject, nil)
	case c.among("DescribePodIdentityAssociation UpdatePodIdentityAssociation DeletePodIdentityAssociation"):
		m.ask("eks:"+c.Action, m.subject, nil)
	default:
		return meaning{}, errUnmapped
	}
	if in.RoleArn != "" {
		m.needs = append(m.needs,
			need{"iam:PassRole", in.RoleArn, policy.Keys{"iam:PassedToService": {names.PodIdentityService}}},
			need{action: "iam:GetRole", resource: in.RoleArn})
	}
	return m, nil
}
