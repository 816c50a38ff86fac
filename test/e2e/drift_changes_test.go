//go:build e2e

package e2e

import (
	"context"
	"slices"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/iam"

	"refplat.org/bootstrap/internal/model"
	"refplat.org/bootstrap/internal/names"
	"refplat.org/bootstrap/internal/policy"
	"refplat.org/bootstrap/internal/report"
	"refplat.org/bootstrap/test/fleet"
)

// A tamperer changes one account by hand.
type tamperer struct {
	*iam.Client
	t   *testing.T
	ctx context.Context
}

func newTamperer(t *testing.T, f *fleet.Fleet, a model.Account) tamperer {
	return tamperer{f.IAM(a), t, t.Context()}
}

func (h tamperer) did(_ any, err error) {
	h.t.Helper()
	must(h.t, err)
}

func (h tamperer) setTrust(r model.Role, text string) {
	h.did(h.UpdateAssumeRolePolicy(h.ctx, &iam.UpdateAssumeRolePolicyInput{RoleName: &r.Name, PolicyDocument: &text}))
}

func (h tamperer) setDocument(p model.Policy, text string) {
	h.did(h.CreatePolicyVersion(h.ctx, &iam.CreatePolicyVersionInput{PolicyArn: &p.ARN, PolicyDocument: &text, SetAsDefault: true}))
}

func (h tamperer) detach(r model.Role, arns ...string) {
	for _, arn := range arns {
		h.did(h.DetachRolePolicy(h.ctx, &iam.DetachRolePolicyInput{RoleName: &r.Name, PolicyArn: &arn}))
	}
}

func (h tamperer) tagRole(r model.Role, key, value string) {
	h.did(h.TagRole(h.ctx, &iam.TagRoleInput{RoleName: &r.Name, Tags: fleet.Tags(model.Tags{key: value})}))
}

func (h tamperer) addInline(r model.Role) {
	h.did(h.PutRolePolicy(h.ctx, &iam.PutRolePolicyInput{RoleName: &r.Name, PolicyName: new("debug"), PolicyDocument: new(policy.FullAWSAccess().Document.JSON())}))
}

// A tampering is one kind of change to an anchor, and the finding that it must give.
type tampering[Anchor any] struct {
	code     report.Code
	severity report.Severity
	says     string
	do       func(tamperer, Anchor)
}

var trustInOutsider = policy.Statement{
	Effect: policy.Allow, Principal: policy.Principals{"AWS": {"arn:aws:iam::999999999999:root"}}, Action: policy.Values{"sts:AssumeRole"},
}

func plusStatement(d policy.Document, s policy.Statement) string {
	return policy.New(append(slices.Clone(d.Statement), s)...).JSON()
}

func minusFirstStatement(d policy.Document, effect policy.Effect) string {
	i := slices.IndexFunc(d.Statement, func(s policy.Statement) bool { return s.Effect == effect })
	return policy.New(slices.Delete(slices.Clone(d.Statement), i, i+1)...).JSON()
}

var roleTamperings = []tampering[model.Role]{
	{report.TrustChanged, report.Critical, "now also trusts account 999999999999", func(h tamperer, r model.Role) {
		h.setTrust(r, plusStatement(r.Trust, trustInOutsider))
	}},
	{report.TrustChanged, report.Critical, "intruder", func(h tamperer, r model.Role) {
		h.setTrust(r, strings.Replace(r.Trust.JSON(), names.ProviderServiceAccount, "intruder", 1))
	}},
	{report.TrustChanged, report.Warning, "is missing", func(h tamperer, r model.Role) { h.setTrust(r, minusFirstStatement(r.Trust, policy.Allow)) }},
	{report.TagsChanged, report.Critical, `"other"`, func(h tamperer, r model.Role) { h.tagRole(r, names.ProjectTag, "other") }},
	{report.TagsChanged, report.Warning, "also has the tag", func(h tamperer, r model.Role) { h.tagRole(r, "team", "ops") }},
	{report.TagsChanged, report.Critical, "has lost the tag", func(h tamperer, r model.Role) {
		h.did(h.UntagRole(h.ctx, &iam.UntagRoleInput{RoleName: &r.Name, TagKeys: []string{names.ProjectTag}}))
	}},
	{report.PolicyAttached, report.Critical, "AdministratorAccess", func(h tamperer, r model.Role) {
		h.did(h.AttachRolePolicy(h.ctx, &iam.AttachRolePolicyInput{RoleName: &r.Name, PolicyArn: new("arn:aws:iam::aws:policy/AdministratorAccess")}))
	}},
	{report.PolicyDetached, report.Critical, "does not hold", func(h tamperer, r model.Role) { h.detach(r, r.Policies[0]) }},
	{report.InlinePolicyAdded, report.Critical, `"debug"`, tamperer.addInline},
	{report.BoundaryAdded, report.Warning, "ReadOnlyAccess", func(h tamperer, r model.Role) {
		h.did(h.PutRolePermissionsBoundary(h.ctx, &iam.PutRolePermissionsBoundaryInput{RoleName: &r.Name, PermissionsBoundary: new("arn:aws:iam::aws:policy/ReadOnlyAccess")}))
	}},
	{report.SessionChanged, report.Critical, "43200", func(h tamperer, r model.Role) {
		h.did(h.UpdateRole(h.ctx, &iam.UpdateRoleInput{RoleName: &r.Name, MaxSessionDuration: new(int32(43200))}))
	}},
	{report.AnchorMissing, report.Warning, "does not exist", func(h tamperer, r model.Role) {
		h.detach(r, r.Policies...)
		h.did(h.DeleteRole(h.ctx, &iam.DeleteRoleInput{RoleName: &r.Name}))
	}},
}

var deployerPolicyTamperings = []tampering[model.Policy]{
	{report.PolicyChanged, report.Critical, "ec2:RunInstances", func(h tamperer, p model.Policy) {
		h.setDocument(p, plusStatement(p.Document, policy.Statement{Effect: policy.Allow, Action: policy.Values{"ec2:RunInstances"}, Resource: policy.Values{"*"}}))
	}},
	{report.PolicyChanged, report.Warning, "is new: Deny", func(h tamperer, p model.Policy) {
		h.setDocument(p, plusStatement(p.Document, policy.Statement{Effect: policy.Deny, Action: policy.Values{"*"}, Resource: policy.Values{"*"}}))
	}},
	{report.PolicyChanged, report.Critical, "is missing", func(h tamperer, p model.Policy) { h.setDocument(p, minusFirstStatement(p.Document, policy.Deny)) }},
	{report.TagsChanged, report.Warning, "also has the tag", func(h tamperer, p model.Policy) {
		h.did(h.TagPolicy(h.ctx, &iam.TagPolicyInput{PolicyArn: &p.ARN, Tags: fleet.Tags(model.Tags{"team": "ops"})}))
	}},
}

var boundaryTamperings = []tampering[model.Policy]{
	{report.PolicyChanged, report.Critical, "is missing", func(h tamperer, p model.Policy) { h.setDocument(p, minusFirstStatement(p.Document, policy.Deny)) }},
	{report.AnchorMissing, report.Warning, "does not exist", func(h tamperer, p model.Policy) {
		h.did(h.DeletePolicy(h.ctx, &iam.DeletePolicyInput{PolicyArn: &p.ARN}))
	}},
}

var providerTamperings = []tampering[model.OIDCProvider]{
	{report.AudiencesChanged, report.Critical, `"other"`, func(h tamperer, p model.OIDCProvider) {
		h.did(h.AddClientIDToOpenIDConnectProvider(h.ctx, &iam.AddClientIDToOpenIDConnectProviderInput{OpenIDConnectProviderArn: &p.ARN, ClientID: new("other")}))
	}},
	{report.AudiencesChanged, report.Warning, "does not accept", func(h tamperer, p model.OIDCProvider) {
		h.did(h.RemoveClientIDFromOpenIDConnectProvider(h.ctx, &iam.RemoveClientIDFromOpenIDConnectProviderInput{OpenIDConnectProviderArn: &p.ARN, ClientID: new(names.Audience)}))
	}},
	{report.ThumbprintsChanged, report.Critical, "the config pins", func(h tamperer, p model.OIDCProvider) {
		h.did(h.UpdateOpenIDConnectProviderThumbprint(h.ctx, &iam.UpdateOpenIDConnectProviderThumbprintInput{OpenIDConnectProviderArn: &p.ARN, ThumbprintList: []string{strings.Repeat("e", 40)}}))
	}},
	{report.TagsChanged, report.Warning, "also has the tag", func(h tamperer, p model.OIDCProvider) {
		h.did(h.TagOpenIDConnectProvider(h.ctx, &iam.TagOpenIDConnectProviderInput{OpenIDConnectProviderArn: &p.ARN, Tags: fleet.Tags(model.Tags{"team": "ops"})}))
	}},
	{report.AnchorMissing, report.Warning, "does not exist", func(h tamperer, p model.OIDCProvider) {
		h.did(h.DeleteOpenIDConnectProvider(h.ctx, &iam.DeleteOpenIDConnectProviderInput{OpenIDConnectProviderArn: &p.ARN}))
	}},
}
