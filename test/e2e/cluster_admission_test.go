//go:build e2e

package e2e

import (
	"fmt"
	"strconv"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/dynamic"
)

const storeDryRun = metav1.DryRunAll

// tenant returns the world as a user who may write anything, and yet is no
// cluster admin. So whatever stops them is admission, not RBAC.
func (c *clusterWorld) tenant() *clusterWorld {
	c.t.Helper()
	if !c.exists("ClusterRole/tenant") {
		must(c.t, c.create(`
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: tenant}
rules: [{apiGroups: ["*"], resources: ["*"], verbs: [get, list, watch, create, update, patch, delete, deletecollection]}]`))
		must(c.t, c.create(`
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: tenant}
roleRef: {kind: ClusterRole, name: tenant}
subjects: [{kind: User, name: tenant}]`))
	}
	config := c.cluster.RESTConfig()
	config.Impersonate.UserName = "tenant"
	tenant := *c
	tenant.api = dynamic.NewForConfigOrDie(config)
	c.await(func() string {
		if err := tenant.create(`{apiVersion: v1, kind: ConfigMap, metadata: {name: mine, namespace: default}}`, storeDryRun); err != nil {
			return err.Error()
		}
		return ""
	})
	return &tenant
}

func (c *clusterWorld) denied(reason string, err error) {
	c.t.Helper()
	if err == nil || !strings.Contains(err.Error(), reason) {
		c.t.Errorf("got %v, want a refusal that says %q", err, reason)
	}
}

// guardThePlatform needs the claim ledger.
func (c *clusterWorld) guardThePlatform() {
	const managed, definitions = "only the platform writes managed resources", "only the platform changes Compositions"
	tenant := c.tenant()
	for _, manifest := range []string{
		`{apiVersion: s3.aws.m.upbound.io/v1beta1, kind: Bucket, metadata: {name: mine, namespace: crossplane-project-shop}, spec: {forProvider: {region: us-east-1}}}`,
		`{apiVersion: s3.aws.m.upbound.io/v1beta1, kind: Bucket, metadata: {name: mine, namespace: default}, spec: {forProvider: {region: us-east-1}}}`,
		`{apiVersion: aws.m.upbound.io/v1beta1, kind: ProviderConfig, metadata: {name: mine, namespace: default}, spec: {credentials: {source: IRSA}}}`,
		`{apiVersion: aws.m.upbound.io/v1beta1, kind: ClusterProviderConfig, metadata: {name: default}, spec: {credentials: {source: IRSA}}}`,
	} {
		c.denied(managed, tenant.create(manifest, storeDryRun))
		must(c.t, c.create(manifest, storeDryRun))
	}
	c.denied(definitions, tenant.create(clusterForeignComposition, storeDryRun))
	c.denied(definitions, tenant.create(strings.NewReplacer("kind: Composition", "kind: CompositionRevision", "mode:", "revision: 9\n  mode:").Replace(clusterForeignComposition), storeDryRun))

	for id, reason := range map[string]string{
		"Role/crossplane-project-shop/backupstore.ledger.export": managed,
		"ProviderConfig/crossplane-project-shop/shop":            managed,
		c.list("CompositionRevision", "")[0].id():                definitions,
		clusterComposition:                      definitions,
		clusterXRD:                              definitions,
		clusterFunction:                         definitions,
		"EnvironmentConfig/bootstrap":           definitions,
		"DeploymentRuntimeConfig/bootstrap-aws": definitions,
	} {
		c.denied(reason, tenant.patch(id, `metadata: {labels: {mine: "yes"}}`, storeDryRun))
		c.denied(reason, tenant.remove(id, storeDryRun))
	}
	for id, reason := range map[string]string{"Key/crossplane-project-shop/backupstore.ledger": managed, "BackupStore/ledger": "only Crossplane sets"} {
		resource, name := tenant.locate(id)
		_, err := resource.Patch(c.t.Context(), name, types.MergePatchType, []byte(`{"status":{"conditions":[]}}`), metav1.PatchOptions{DryRun: []string{storeDryRun}}, "status")
		c.denied(reason, err)
	}
}

func (c *clusterWorld) judgeNewClaims() {
	const steering, reserved = "the platform chooses the Composition", "only Crossplane sets"
	type change struct{ old, new, refusal string }
	spec := func(field, refusal string) change { return change{"lockDays: 30", field, refusal} }
	changes := []change{
		{"namespace: payments", "namespace: shop-eu", ""},
		{"prefix: pg/", "prefix: year=2026/a_b.c-d/", ""},
		spec("keyId: 11111111-2222-3333-4444-555555555555", ""),
		spec("crossplane: {compositionRef: {name: backupstore-aws}}", ""),

		{"project: shop", "project: bank", "does not serve project bank"},
		{"project: shop", "project: wiki", "a writer's namespace must be wiki"},
		{"namespace: payments", "namespace: wiki", "a writer's namespace must be shop"},
		{"namespace: payments", "namespace: shopping", "a writer's namespace must be shop"},
		{"namespace: payments", "namespace: crossplane-system", "a writer's namespace must be shop"},
		spec("crossplane: {compositionRef: {name: mine}}", steering),
		spec("crossplane: {compositionSelector: {matchLabels: {a: b}}}", steering),
		spec("crossplane: {compositionUpdatePolicy: Manual}", steering),
		spec("crossplane: {compositionRevisionSelector: {matchLabels: {platform.refplat.org/channel: canary}}}", steering),
		spec("crossplane: {compositionRevisionSelector: {matchLabels: {}}}", steering),
		spec("crossplane: {compositionRevisionRef: {name: mine}}", reserved),
		spec("crossplane: {resourceRefs: [{apiVersion: v1, kind: Secret, name: theirs, namespace: wiki}]}", reserved),

		{"name: fresh", "name: a.b", "the name goes into the bucket's"},
		{"name: fresh", "name: a--b", "the name goes into the bucket's"},
		{"name: fresh", "name: " + strings.Repeat("a", 64), "63"},
		{"retentionDays: 90", "retentionDays: 0", "spec.retentionDays"},
		{"access: write-only", "access: admin", "access: Unsupported value"},
		{"prefix: pg/", "prefix: exports/pg/", "lies inside another's"},
		{"prefix: pg/", "prefix: exports/", "must have the same retention"},
		spec("lockDays: 0", "spec.lockDays"),
		spec("keyId: alias/aws/s3", "spec.keyId"),
	}
	for _, hostile := range []string{"", "*", "a?", "../wiki", "a\nb: c", "a\n", `a", "b`, "${aws:username}", "{{ . }}", "é", strings.Repeat("a", 300)} {
		changes = append(changes,
			change{"prefix: pg/", "prefix: " + strconv.Quote(hostile+"/"), "db.prefix"},
			change{"name: db", "name: " + strconv.Quote(hostile), "serviceAccount.name"},
			change{"namespace: shop", "namespace: " + strconv.Quote("shop-"+hostile), "serviceAccount.namespace"},
			change{"project: shop", "project: " + strconv.Quote(hostile), "spec.project"},
			change{"    db:", "    " + strconv.Quote(hostile) + ":", "a writer's name"},
		)
	}
	tenant, fresh := c.tenant(), strings.Replace(storeLedger, "name: ledger", "name: fresh", 1)
	for _, change := range changes {
		err := tenant.create(strings.Replace(fresh, change.old, change.new, 1), storeDryRun)
		if allowed := change.refusal == ""; allowed != (err == nil) || !strings.Contains(fmt.Sprint(err), change.refusal) {
			c.t.Errorf("with %s: got %v, want the refusal %q", change.new, err, change.refusal)
		}
	}
	// A GitOps controller applies tenants' claims as an admin.
	c.denied(steering, c.create(strings.Replace(fresh, "lockDays: 30", "crossplane: {compositionUpdatePolicy: Manual}", 1), storeDryRun))

	var writers strings.Builder
	for i := range 18 {
		fmt.Fprintf(&writers, "\n    w%d: {prefix: %s%d/, access: write-only, serviceAccount: {namespace: shop, name: w%[1]d}}", i, strings.Repeat("p", 120), i)
	}
	must(c.t, tenant.create(fresh+writers.String(), storeDryRun))
}

// judgeEdits needs the claim ledger.
func (c *clusterWorld) judgeEdits() {
	tenant := c.tenant()
	for patch, refusal := range map[string]string{
		`spec: {retentionDays: 30, lockDays: 1}`:                                  "",
		`spec: {writers: {db: null}}`:                                             "",
		`metadata: {labels: {mine: "yes"}}`:                                       "",
		`spec: {keyId: ` + c.get("BackupStore/ledger").text("status.keyId") + `}`: "",
		`spec: {keyId: 11111111-2222-3333-4444-555555555555}`:                     "has a key already",
		`spec: {project: wiki}`:                                                   "can't move to another project",
		`spec: {lockDays: null}`:                                                  "can't turn Object Lock off",
		`spec: {writers: {db: {serviceAccount: {namespace: wiki}}}}`:              "a writer's namespace must be shop",
		`spec: {crossplane: {compositionUpdatePolicy: Manual}}`:                   "the platform chooses",
		`spec: {crossplane: {compositionRevisionRef: {name: mine}}}`:              "only Crossplane sets",
		`spec: {crossplane: {resourceRefs: []}}`:                                  "only Crossplane sets",
	} {
		err := tenant.patch("BackupStore/ledger", patch, storeDryRun)
		if allowed := refusal == ""; allowed != (err == nil) || !strings.Contains(fmt.Sprint(err), refusal) {
			c.t.Errorf("with %s: got %v, want the refusal %q", patch, err, refusal)
		}
	}
}
