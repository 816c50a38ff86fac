//go:build e2e

package e2e

import (
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/iam"

	"refplat.org/bootstrap/internal/claims"
	"refplat.org/bootstrap/internal/config"
	"refplat.org/bootstrap/internal/model"
	"refplat.org/bootstrap/internal/names"
	"refplat.org/bootstrap/internal/policy"
	"refplat.org/bootstrap/internal/report"
	"refplat.org/bootstrap/test/fleet"
)

const strangersConfig = `
version: 1
prefix: acme
region: us-east-1
accounts:
  home: {id: "123456789012"}
clusters:
  k3s: {account: home, issuer: "https://oidc.example.com/k3s", projects: [shop, wiki]}
  prod: {account: home, eks: prod, projects: [shop]}
projects:
  shop: {namespaces: [payments]}
  wiki: {}
`

// composedTrust returns the trust policy that the Composition gives a writer of project shop.
func composedTrust(t *testing.T, cluster, namespace string) policy.Document {
	t.Helper()
	cfg, err := config.Parse("platform.yaml", []byte(strangersConfig))
	must(t, err)
	store, err := claims.NewPlatform(cfg, nil).ComposeSample(t.Context(), cluster, []byte(`{apiVersion: platform.refplat.org/v1beta1, kind: BackupStore, metadata: {name: s},
  spec: {project: shop, retentionDays: 1, writers: {w: {prefix: w/, access: write-only, serviceAccount: {name: backup, namespace: `+namespace+`}}}}}`))
	must(t, err)
	trust, err := policy.Parse(clusterObject{store.Objects["role.w"]}.text("spec.forProvider.assumeRolePolicy"))
	must(t, err)
	return trust
}

func TestDriftReportsStrangersAndApplyLeavesThem(t *testing.T) {
	w := newWorld(t)
	f := w.anchoredFleet(strangersConfig)
	a := f.Accounts[0]
	h := newTamperer(t, f, a)
	boundary := a.Scope.PolicyARN(a.Scope.Boundary())
	workload := func(project, name, tag string, boundary *string, trust policy.Document) (arn string) {
		path := names.WorkloadPath + project + "/"
		h.did(h.CreateRole(h.ctx, &iam.CreateRoleInput{
			RoleName: &name, Path: &path, PermissionsBoundary: boundary,
			AssumeRolePolicyDocument: new(trust.JSON()), Tags: fleet.Tags(model.Tags{names.ProjectTag: tag}),
		}))
		return a.Scope.RoleARN(path + name)
	}
	outsider := policy.New(trustInOutsider)

	workload("shop", "web", "shop", &boundary, composedTrust(t, "k3s", "shop-dev"))
	workload("shop", "pod", "shop", &boundary, composedTrust(t, "prod", "payments"))
	must(t, fleet.CreateRole(h.ctx, h.Client, model.Role{Name: "unrelated", Path: "/", Trust: outsider}))
	expectDrift(t, w.driftOfAnchors(0).report(), nil)

	deployerPolicy := a.Roles[0].Policies[0]
	must(t, fleet.CreateRole(h.ctx, h.Client, model.Role{Name: "squatter", Path: names.AnchorPath, Trust: outsider}))
	must(t, fleet.CreateRole(h.ctx, h.Client, model.Role{Name: "borrower", Path: "/", Trust: outsider, Policies: []string{deployerPolicy}}))
	h.did(h.CreatePolicy(h.ctx, &iam.CreatePolicyInput{PolicyName: new("extra"), Path: new(names.AnchorPath), PolicyDocument: new(policy.FullAWSAccess().Document.JSON())}))
	h.did(h.CreateUser(h.ctx, &iam.CreateUserInput{UserName: new("lodger"), Path: new(names.AnchorPath)}))
	h.did(h.CreateUser(h.ctx, &iam.CreateUserInput{UserName: new("intern")}))
	h.did(h.AttachUserPolicy(h.ctx, &iam.AttachUserPolicyInput{UserName: new("intern"), PolicyArn: &deployerPolicy}))
	h.did(h.CreateGroup(h.ctx, &iam.CreateGroupInput{GroupName: new("ops")}))
	h.did(h.AttachGroupPolicy(h.ctx, &iam.AttachGroupPolicyInput{GroupName: new("ops"), PolicyArn: &deployerPolicy}))
	want := []string{
		driftLine(workload("shop", "unbounded", "shop", nil, composedTrust(t, "k3s", "shop")), report.WorkloadUnbounded, report.Critical),
		driftLine(workload("shop", "mistagged", "wiki", &boundary, composedTrust(t, "k3s", "shop")), report.WorkloadMistagged, report.Critical),
		driftLine(workload("shop", "open", "shop", &boundary, outsider), report.WorkloadTrust, report.Critical),
		driftLine(workload("shop", "neighbour", "shop", &boundary, composedTrust(t, "k3s", "wiki")), report.WorkloadTrust, report.Critical),
		driftLine(workload("wiki", "unserved", "wiki", &boundary, composedTrust(t, "prod", "wiki")), report.WorkloadTrust, report.Critical),
	}
	for _, stranger := range []string{"role/deployer/squatter", "role/borrower", "policy/deployer/extra", "user/deployer/lodger", "user/intern", "group/ops"} {
		want = append(want, driftLine(a.Scope.IAM(stranger), report.Stranger, report.Critical))
	}
	expectDrift(t, w.driftOfAnchors(2).report(), want)

	expectDrift(t, w.bootstrap(0, "apply", "--only", "anchors", "--auto-approve", "--allow-destroy", "-o", "json").report(), want)
	if writes, runs := w.awsWrites(), w.terraformedAccounts(); len(writes)+len(runs) > 0 {
		t.Errorf("apply wrote %v, and started Terraform in %v", writes, runs)
	}
}
