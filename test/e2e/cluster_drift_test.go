//go:build e2e

package e2e

import (
	"slices"
	"strings"

	"refplat.org/bootstrap/internal/report"
)

const (
	clusterXRD         = "CompositeResourceDefinition/backupstores.platform.refplat.org"
	clusterComposition = "Composition/backupstore-aws"
	clusterFunction    = "Function/crossplane-contrib-function-go-templating"
)

// clusterForeignComposition is for our kind, and not ours.
const clusterForeignComposition = `
apiVersion: apiextensions.crossplane.io/v1
kind: Composition
metadata: {name: mine}
spec:
  compositeTypeRef: {apiVersion: platform.refplat.org/v1beta1, kind: BackupStore}
  mode: Pipeline
  pipeline: [{step: compose, functionRef: {name: crossplane-contrib-function-go-templating}}]`

// drift expects exactly these findings, besides what is only not ready, and no write.
func (c *clusterWorld) drift(want ...string) (p *process) {
	c.t.Helper()
	c.writesNothing(func() { p = c.bootstrap(2*min(len(want), 1), "drift", "--only", "clusters", "-o", "json") })
	got := slices.DeleteFunc(c.findings(p), func(f string) bool { return strings.HasPrefix(f, string(report.NotReady)) })
	c.equal("drift", slices.Sorted(slices.Values(want)), slices.Sorted(slices.Values(got)))
	return p
}

func (c *clusterWorld) testDrift() {
	c.step("drift is clean after apply", func(c *clusterWorld) { c.drift() })
	c.step("edits are found and repaired", (*clusterWorld).repairEdits)
	c.step("deletions are found and repaired", func(c *clusterWorld) {
		ids := []string{
			clusterXRD, clusterComposition, clusterFunction,
			"Provider/crossplane-contrib-provider-aws-kms", "ProviderConfig/crossplane-project-wiki/wiki",
			"ValidatingAdmissionPolicy/bootstrap-definitions", "ValidatingAdmissionPolicyBinding/bootstrap-managed-resources",
		}
		c.purge(ids...)
		var want []string
		for _, id := range ids {
			want = append(want, "object-missing "+id)
		}
		c.drift(want...)
		c.apply(0)
		c.drift()
	})
	c.step("what someone else made in our name is found, and left", func(c *clusterWorld) {
		must(c.t, c.create(clusterForeignComposition))
		must(c.t, c.create(`
apiVersion: aws.m.upbound.io/v1beta1
kind: ProviderConfig
metadata: {name: mine, namespace: default}
spec: {credentials: {source: WebIdentity, webIdentity: {roleARN: "arn:aws:iam::`+clusterAccount+`:role/deployer/deployer-acme-shop"}}}`))
		must(c.t, c.create(`
apiVersion: aws.m.upbound.io/v1beta1
kind: ClusterProviderConfig
metadata: {name: default}
spec: {credentials: {source: WebIdentity, webIdentity: {roleARN: "arn:aws:iam::`+clusterAccount+`:role/deployer/deployer-acme-shop"}}}`))
		c.drift("foreign-composition Composition/mine", "foreign-provider-config ProviderConfig/default/mine", "foreign-provider-config ClusterProviderConfig/default")
		c.writesNothing(func() { c.apply(0).says("foreign-composition") })
	})
}

func (c *clusterWorld) repairEdits() {
	const secret = "not-for-reports"
	edits := map[string]string{
		"Provider/crossplane-contrib-provider-aws-s3": `spec: {package: mirror.example.com/crossplane-contrib/provider-aws-s3:v2.6.1}`,
		clusterFunction: `spec: {packagePullSecrets: [{name: mine}]}`,
		"ProviderConfig/crossplane-project-shop/shop":            `spec: {credentials: {webIdentity: {roleARN: "arn:aws:iam::` + clusterAccount + `:role/deployer/deployer-acme-wiki"}}}`,
		"ProviderConfig/crossplane-project-wiki/wiki":            `spec: {assumeRoleChain: [{roleARN: "arn:aws:iam::999999999999:role/other", externalID: ` + secret + `}]}`,
		"EnvironmentConfig/bootstrap":                            `data: {prefix: other}`,
		"DeploymentRuntimeConfig/bootstrap-aws":                  `spec: {serviceTemplate: {metadata: {labels: {added: "yes"}}}}`,
		clusterXRD:                                               `spec: {defaultCompositionRevisionSelector: {matchLabels: {platform.refplat.org/channel: canary}}}`,
		clusterComposition:                                       `spec: {pipeline: [{step: other, functionRef: {name: crossplane-contrib-function-go-templating}}]}`,
		"ValidatingAdmissionPolicy/bootstrap-backupstores":       `spec: {matchConditions: [{name: never, expression: "false"}]}`,
		"ValidatingAdmissionPolicy/bootstrap-managed-resources":  `spec: {matchConstraints: {objectSelector: {matchLabels: {guarded: ""}}}}`,
		"ValidatingAdmissionPolicyBinding/bootstrap-definitions": `spec: {validationActions: [Audit]}`,
		"ClusterRole/bootstrap:claim-author":                     `metadata: {labels: {rbac.authorization.k8s.io/aggregate-to-view: "true"}}`,
	}
	var want []string
	for id, patch := range edits {
		must(c.t, c.patch(id, patch))
		want = append(want, "object-changed "+id)
	}
	must(c.t, c.patch("Namespace/crossplane-project-shop", `metadata: {labels: {cost-centre: "7"}}`))

	p := c.drift(want...).says("spec.assumeRoleChain")
	c.equal("an added value is shown", false, strings.Contains(p.output(), secret))
	c.equal("an edit is less than critical", false, p.report().Any(func(f report.Finding) bool {
		return f.Code == report.ObjectChanged && f.Severity != report.Critical
	}))
	c.apply(0)
	c.drift()
	c.equal("someone else's label", "7", c.get("Namespace/crossplane-project-shop").GetLabels()["cost-centre"])
}
