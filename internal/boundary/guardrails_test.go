package boundary_test

import (
	"testing"

	"refplat.org/bootstrap/internal/boundary"
	"refplat.org/bootstrap/internal/config"
	"refplat.org/bootstrap/internal/model"
	"refplat.org/bootstrap/internal/policy"
)

const (
	guardedOrg = "o-acme000001"
	member     = "111111111111"
	inMember   = "arn:aws:iam::" + member + ":"
	inOutsider = "arn:aws:iam::999999999999:"

	memberDeployer = inMember + "role/deployer/deployer-acme-shop"
	memberWorkload = inMember + "role/workload/shop/acme-shop-ledger-export"
	memberAccess   = inMember + "role/OrganizationAccountAccessRole"
	memberPipeline = inMember + "role/deployer/ci-acme-apply"
	memberBoundary = inMember + "policy/deployer/boundary-acme"
	memberProvider = inMember + "oidc-provider/oidc.example.com/k3s"

	guardedConfig = `
version: 1
prefix: acme
region: us-east-1
organization:
  readRole: acme-read
  exempt:
    principals: ["arn:aws:iam::*:role/break-glass", "arn:aws:iam::777777777777:role/auditor"]
    accounts: ["888888888888"]
    resources: ["arn:aws:s3:::public-issuer/*"]
ci: {account: prod, issuer: "https://ci.example.com", applySubjects: [main]}
accounts: {prod: {id: "111111111111", guardrails: true}}
clusters: {k3s: {account: prod, issuer: "https://oidc.example.com/k3s"}}
projects: {shop: {}}
`
)

// guardrailCase is a request, and the guardrail's statement that denies it, if any.
type guardrailCase struct {
	request  policy.Request
	deniedBy string
}

func guardedPlatform(t *testing.T) *model.Platform {
	t.Helper()
	cfg, err := config.Parse("platform.yaml", []byte(guardedConfig), model.Check)
	if err != nil {
		t.Fatal(err)
	}
	return model.New(cfg)
}

// checkGuardrails evaluates each request under both guardrails, on top of held.
func checkGuardrails(t *testing.T, held policy.Policies, cases []guardrailCase) {
	t.Helper()
	guardrails := guardedPlatform(t).Organization(guardedOrg).Guardrails
	held.RCP = [][]policy.Named{{{Name: "rcp", Document: guardrails[1].Document}}}
	if held.Resource == nil { // Otherwise the caller may be an outsider, under no SCP of ours.
		held.SCP = [][]policy.Named{{policy.FullAWSAccess(), {Name: "scp", Document: guardrails[0].Document}}}
	}
	for _, tc := range cases {
		got, err := policy.Evaluate(tc.request, held)
		if err != nil || got.Allowed != (tc.deniedBy == "") || !got.Allowed && got.Sid != tc.deniedBy {
			t.Errorf("%s: %s, error %v; want denied by %q", tc.request, got, err, tc.deniedBy)
		}
	}
}

func insider(arn string) policy.Principal { return policy.Role(arn).InOrg(guardedOrg) }

var administrator = []policy.Named{{Name: "AdministratorAccess", Document: policy.FullAWSAccess().Document}}

func openToAll() *policy.Named {
	return &policy.Named{Name: "open", Document: policy.New(policy.Statement{
		Effect: policy.Allow, Principal: policy.Principals{"AWS": {"*"}}, Action: policy.Values{"*"}, Resource: policy.Values{"*"},
	})}
}

func trusting(kind, who string) *policy.Named {
	return &policy.Named{Name: "trust", Document: policy.New(policy.Statement{
		Effect: policy.Allow, Principal: policy.Principals{kind: {who}}, Action: policy.Values{"sts:AssumeRole", "sts:AssumeRoleWithWebIdentity", "sts:TagSession"},
	})}
}

// anchorWrites are the ways to alter an anchor, each with the statement that stops it.
func anchorWrites(p policy.Principal) (cases []guardrailCase) {
	for _, role := range []string{memberDeployer, memberPipeline, memberAccess, inMember + "role/acme-read", inMember + "role/break-glass"} {
		for _, action := range []string{
			"CreateRole", "DeleteRole", "UpdateRole", "UpdateAssumeRolePolicy", "PutRolePolicy", "DeleteRolePolicy",
			"AttachRolePolicy", "DetachRolePolicy", "PutRolePermissionsBoundary", "TagRole", "UntagRole",
		} {
			cases = append(cases, guardrailCase{p.Asks("iam:"+action, role), "KeepTheAnchors"})
		}
	}
	for _, action := range []string{"CreatePolicy", "CreatePolicyVersion", "SetDefaultPolicyVersion", "DeletePolicyVersion", "DeletePolicy", "UntagPolicy"} {
		cases = append(cases, guardrailCase{p.Asks("iam:"+action, memberBoundary), "KeepTheAnchors"})
	}
	for _, action := range []string{
		"DeleteOpenIDConnectProvider", "AddClientIDToOpenIDConnectProvider", "RemoveClientIDFromOpenIDConnectProvider",
		"UpdateOpenIDConnectProviderThumbprint", "UntagOpenIDConnectProvider",
	} {
		cases = append(cases, guardrailCase{p.Asks("iam:"+action, memberProvider).ResourceTag("bootstrap:owner", "acme"), "KeepTheProviders"})
	}
	return append(cases,
		guardrailCase{p.Asks("iam:CreateOpenIDConnectProvider", memberProvider).RequestTag("Bootstrap:Owner", "acme"), "NeverForgeTheOwnerTag"},
		guardrailCase{p.Asks("iam:DeleteRolePermissionsBoundary", memberWorkload), "KeepBoundaries"},
		guardrailCase{p.Asks("iam:CreateRole", memberWorkload), "OnlyOurBoundary"},
		guardrailCase{p.Asks("iam:PutRolePermissionsBoundary", memberWorkload).With("iam:PermissionsBoundary", inMember+"policy/boundary-acme"), "OnlyOurBoundary"},
	)
}

func TestSCPStopsAnAccountsAdmin(t *testing.T) {
	for _, admin := range []policy.Principal{
		insider(inMember + "role/admin"),
		insider(inMember + "role/path/OrganizationAccountAccessRole"),
		policy.User(inMember + "user/admin").InOrg(guardedOrg),
	} {
		checkGuardrails(t, policy.Policies{Identity: administrator}, append(anchorWrites(admin),
			guardrailCase{admin.Asks("organizations:LeaveOrganization", "*"), "NeverLeave"},
			guardrailCase{admin.Asks("account:CloseAccount", "*"), "NeverLeave"},
			// The rest of the account stays theirs.
			guardrailCase{admin.Asks("iam:GetRole", memberDeployer), ""},
			guardrailCase{admin.Asks("iam:CreateRole", inMember+"role/own"), ""},
			guardrailCase{admin.Asks("iam:DeleteRolePermissionsBoundary", inMember+"role/own"), ""},
			guardrailCase{admin.Asks("iam:DeleteOpenIDConnectProvider", inMember+"oidc-provider/own.example.com"), ""},
			guardrailCase{admin.Asks("s3:GetObject", "arn:aws:s3:::own/key"), ""},
		))
	}
}

func TestSCPLetsOperatorsWork(t *testing.T) {
	for _, arn := range []string{memberAccess, memberPipeline, inMember + "role/break-glass"} {
		cases := anchorWrites(insider(arn))
		for i := range cases {
			cases[i].deniedBy = ""
		}
		checkGuardrails(t, policy.Policies{Identity: administrator},
			append(cases, guardrailCase{insider(arn).Asks("organizations:LeaveOrganization", "*"), "NeverLeave"}))
	}
}

func TestOnlyOperatorsBecomeTheAccessRole(t *testing.T) {
	scp := policy.Named{Name: "scp", Document: guardedPlatform(t).Organization(guardedOrg).Guardrails[0].Document}
	held := policy.Policies{Identity: administrator, Resource: trusting("AWS", inMember+"root"), SCP: [][]policy.Named{{policy.FullAWSAccess(), scp}}}
	checkGuardrails(t, held, []guardrailCase{
		{insider(inMember+"role/admin").Asks("sts:AssumeRole", memberAccess), "NeverBecomeTheAccessRole"},
		{insider(memberPipeline).Asks("sts:AssumeRole", "arn:aws:iam::222222222222:role/OrganizationAccountAccessRole"), ""},
		{insider(inMember+"role/deployer/ci-acme-plan").Asks("sts:AssumeRole", "arn:aws:iam::222222222222:role/acme-read"), ""},
	})
}

func TestGuardrailsLetADeployerWork(t *testing.T) {
	var held policy.Policies
	for family, document := range boundary.Deployer(guardedPlatform(t).Scope("prod", model.Facts{}), nil) {
		held.Identity = append(held.Identity, policy.Named{Name: family, Document: document})
	}
	deployer := insider(memberDeployer).Tag("project", "shop")
	onRole := func(action string) policy.Request {
		return deployer.Asks(action, memberWorkload).With("iam:PermissionsBoundary", memberBoundary)
	}
	checkGuardrails(t, held, []guardrailCase{
		{onRole("iam:CreateRole").RequestTag("project", "shop"), ""},
		{onRole("iam:PutRolePermissionsBoundary"), ""},
		{onRole("iam:UpdateAssumeRolePolicy"), ""},
		{onRole("iam:PutRolePolicy"), ""},
		{onRole("iam:DeleteRole"), ""},
		{deployer.Asks("s3:CreateBucket", "arn:aws:s3:::acme-shop-ledger"), ""},
		{deployer.Asks("s3:PutBucketPolicy", "arn:aws:s3:::acme-shop-ledger"), ""},
		{deployer.Asks("kms:CreateKey", "*").RequestTag("project", "shop"), ""},
	})
}

func TestRCPKeepsDataFromOutsiders(t *testing.T) {
	const object = "arn:aws:s3:::acme-shop-ledger/key"
	held := policy.Policies{Identity: administrator, Resource: openToAll()}
	for action, resource := range map[string]string{
		"s3:GetObject":       object,
		"kms:Decrypt":        "arn:aws:kms:us-east-1:" + member + ":key/1",
		"sqs:ReceiveMessage": "arn:aws:sqs:us-east-1:" + member + ":acme-shop",
		"ecr:BatchGetImage":  "arn:aws:ecr:us-east-1:" + member + ":repository/team-shop/web",
		"dynamodb:GetItem":   "arn:aws:dynamodb:us-east-1:" + member + ":table/acme-shop",
	} {
		by := func(p policy.Principal) policy.Request { return p.Asks(action, resource).In(member) }
		checkGuardrails(t, held, []guardrailCase{
			{by(policy.Role(inOutsider + "role/any")), "NeverOutsiders"},
			{by(policy.Role(inOutsider + "role/any").InOrg("o-other00001")), "NeverOutsiders"},
			{by(policy.Role(inOutsider + "role/break-glass")), "NeverOutsiders"},
			{by(policy.Role("arn:aws:iam::777777777777:role/other")), "NeverOutsiders"},
			{by(policy.Role("arn:aws:iam::777777777777:role/auditor")), ""},
			{by(policy.Role("arn:aws:iam::888888888888:role/any")), ""},
			{by(insider(memberWorkload)), ""},
			{by(insider("arn:aws:iam::222222222222:role/any")), ""},
		})
	}
	logs := policy.Service("logging.s3.amazonaws.com").Asks("s3:PutObject", object).In(member)
	checkGuardrails(t, policy.Policies{Resource: openToAll()}, []guardrailCase{
		{policy.Anonymous().Asks("s3:GetObject", object).In(member), "NeverOutsiders"},
		{policy.Anonymous().Asks("s3:GetObject", "arn:aws:s3:::public-issuer/keys.json").In(member), ""},
		{logs.With("aws:SourceAccount", "999999999999"), "NeverServicesActingForOutsiders"},
		{logs.With("aws:SourceAccount", "888888888888"), ""},
		{logs.With("aws:SourceAccount", member).With("aws:SourceOrgID", guardedOrg), ""},
	})
}

func TestRCPOnAnOpenTrustPolicy(t *testing.T) {
	checkGuardrails(t, policy.Policies{Identity: administrator, Resource: trusting("AWS", "*")}, []guardrailCase{
		{policy.Role(inOutsider+"role/any").Asks("sts:AssumeRole", memberWorkload), "NeverOutsiders"},
		{insider("arn:aws:iam::123456789012:role/admin").Asks("sts:AssumeRole", memberAccess), ""},
		{insider(inMember+"role/admin").Asks("sts:TagSession", memberWorkload).RequestTag("eks-cluster-arn", "ours"), "NeverForgeSessionTags"},
		{insider(inMember+"role/admin").Asks("sts:TagSession", inMember+"role/own").RequestTag("project", "shop"), ""},
	})
}

func TestRCPLetsAppsAndPipelinesIn(t *testing.T) {
	token := policy.WebIdentity(memberProvider, "system:serviceaccount:shop:export", "sts.amazonaws.com")
	checkGuardrails(t, policy.Policies{Resource: trusting("Federated", memberProvider)}, []guardrailCase{
		{token.Asks("sts:AssumeRoleWithWebIdentity", memberWorkload), ""},
		{token.Asks("sts:AssumeRoleWithWebIdentity", memberDeployer), ""},
		{token.Asks("sts:AssumeRoleWithWebIdentity", memberPipeline), ""},
		{token.Asks("sts:TagSession", memberWorkload).RequestTag("Project", "other"), "NeverForgeSessionTags"},
	})
	pods := policy.Service("pods.eks.amazonaws.com").With("aws:SourceAccount", member).With("aws:SourceOrgID", guardedOrg)
	checkGuardrails(t, policy.Policies{Resource: trusting("Service", "pods.eks.amazonaws.com")}, []guardrailCase{
		{pods.Asks("sts:AssumeRole", memberWorkload), ""},
		{pods.Asks("sts:TagSession", memberWorkload).RequestTag("kubernetes-namespace", "shop"), ""},
		{pods.With("aws:SourceAccount", "999999999999").With("aws:SourceOrgID").Asks("sts:AssumeRole", memberWorkload), "NeverServicesActingForOutsiders"},
	})
}
