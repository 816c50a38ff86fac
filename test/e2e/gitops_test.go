//go:build e2e

package e2e

import (
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"refplat.org/bootstrap/internal/report"
)

const (
	argoConfig   = "gitops: {repository: https://git.example.com/platform.git, namespace: delivery}\n"
	argoSettings = "ConfigMap/delivery/argocd-cm"
	argoShop     = "Application/delivery/bootstrap-claims-shop"
	argoHealth   = "resource.customizations.health.platform.refplat.org_Bucket"
)

// TestGitOps has Argo CD's kinds and no controller; kubectl applies a claim in its name.
func TestGitOps(t *testing.T) {
	long(t)
	c := newClusterWorld(t, clusterConfig)
	c.base = argoConfig + clusterConfig
	settings := func(c *clusterWorld) []string {
		data, _ := c.get(argoSettings).at("data").(map[string]any)
		return slices.Sorted(maps.Keys(data))
	}

	c.step("a cluster with no Argo CD is refused", func(c *clusterWorld) {
		c.refuses(report.ArgoCDMissing).says("does not serve", "install Argo CD")
		must(c.t, c.cluster.InstallArgoCDStandIn(c.t.Context(), "delivery"))
		c.edit("namespace: delivery", "namespace: default")
		c.refuses(report.ArgoCDMissing).says("no ConfigMap argocd-cm")
	})
	c.step("someone else's health check is left alone", func(c *clusterWorld) {
		must(c.t, c.patch(argoSettings, `data: {url: "https://argo.example.com", `+argoHealth+`: theirs}`))
		c.refuses(report.NameTaken).says(argoHealth)
		must(c.t, c.patch(argoSettings, "data: {"+argoHealth+": null}"))
	})
	c.step("install", func(c *clusterWorld) {
		must(c.t, c.create(`{apiVersion: argoproj.io/v1alpha1, kind: Application, spec: {project: default, destination: {}},
  metadata: {name: root, namespace: delivery, labels: {app.kubernetes.io/part-of: bootstrap}}}`))
		c.apply(0)
		// A field that the schema had dropped would differ here.
		c.settled()
		c.equal("keys of argocd-cm", 4, len(settings(c)))
		c.equal("annotations of argocd-cm", map[string]string{}, c.get(argoSettings).GetAnnotations())
	})
	c.step("only the config's Argo CD writes claims, and it leaves their channel", func(c *clusterWorld) {
		c.start("kubectl", "create", "clusterrolebinding", "argo", "--clusterrole=bootstrap:claim-author", "--group=system:serviceaccounts").wait(0)
		claim, err := os.ReadFile("../../examples/gitops/backupstores/shop/prod/ledger.yaml")
		must(c.t, err)
		sync := func(namespace, manifest string, status int) *process {
			return c.start("kubectl", "apply", "--validate=false", "-f", c.write("claim.yaml", manifest),
				"--as=system:serviceaccount:"+namespace+":argocd-application-controller").wait(status)
		}
		const id, selector = "BackupStore/ledger", "spec.crossplane.compositionRevisionSelector"
		sync("argocd", string(claim), 1).says("only the platform writes claims")
		sync("delivery", string(claim), 0)
		c.await(func() string {
			o := c.get(id)
			conditions, _ := o.at("status.conditions").([]any)
			for _, item := range conditions {
				if fields, _ := item.(map[string]any); fields["type"] == "Synced" && fields["observedGeneration"] == o.GetGeneration() && o.at(selector) != nil {
					return ""
				}
			}
			return "Synced lacks the current generation, by which the health check tells a stale condition"
		})
		before := c.get(id).at(selector)
		sync("delivery", strings.Replace(string(claim), "retentionDays: 90", "retentionDays: 91", 1), 0)
		c.equal("the channel", before, c.get(id).at(selector))
	})
	c.step("edits are found and undone, and a running sync is neither", func(c *clusterWorld) {
		must(c.t, c.patch(argoShop, "{operation: {sync: {revision: abc}}, spec: {source: {directory: {jsonnet: {}}}}}"))
		c.settled()
		must(c.t, c.patch(argoShop, "{metadata: {finalizers: [resources-finalizer.argocd.argoproj.io]}, spec: {syncPolicy: {automated: {prune: true}}}}"))
		must(c.t, c.patch(argoSettings, "data: {"+argoHealth+": edited}"))
		c.bootstrap(2, "drift", "--only", "clusters").says("spec.syncPolicy.automated.prune", "has a finalizer", argoHealth)
		c.apply(0)
		c.settled()
		c.equal("the sync", "abc", c.get(argoShop).text("operation.sync.revision"))
	})
	c.step("without gitops, what was ours goes and the claims stay", func(c *clusterWorld) {
		// With no controller to act on it, a deletion that kept this finalizer would hang.
		must(c.t, c.patch(argoShop, "metadata: {finalizers: [resources-finalizer.argocd.argoproj.io/background]}"))
		c.configure(clusterConfig)
		c.refuses(report.DestroyNotAllowed)
		c.apply(0, "--allow-destroy")
		c.settled()
		c.equal("keys of argocd-cm", []string{"url"}, settings(c))
		for id, stays := range map[string]bool{argoShop: false, "AppProject/delivery/bootstrap-claims": false, "Application/delivery/root": true, "BackupStore/ledger": true} {
			c.equal(id+" exists", stays, c.exists(id))
		}
	})
}
