//go:build e2e

package e2e

import (
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"helm.sh/helm/v4/pkg/release/common"
	release "helm.sh/helm/v4/pkg/release/v1"
	"helm.sh/helm/v4/pkg/storage"
	"helm.sh/helm/v4/pkg/storage/driver"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/kubernetes"

	"refplat.org/bootstrap/internal/report"
	"refplat.org/bootstrap/test/sandbox"
)

// TestClusterInstall takes an empty cluster through all that can go wrong on
// the way to a control plane, and then tampers with that.
func TestClusterInstall(t *testing.T) {
	long(t)
	w := newWorld(t)
	_, err := w.StartCluster(t.Context(), sandbox.ClusterOptions{Name: "main", Unpublished: true})
	must(t, err)
	c := clusterWorldOf(w, clusterConfig)

	c.check("a context that leads to another cluster gets no write", func(c *clusterWorld) {
		c.Web.PublishIssuer("https://oidc.example.com/other")
		c.edit(clusterIssuer, "https://oidc.example.com/other")
		c.refuses(report.WrongCluster).says(clusterIssuer, "https://oidc.example.com/other")
		c.refuses(report.WrongCluster, "--skip-issuer-check")
	})
	c.check("the current context is never used", func(c *clusterWorld) {
		c.add("context: mian")
		c.refuses(report.Unreadable).says("no context", "did you mean")
	})
	c.check("an unpublished issuer or signing key is refused", func(c *clusterWorld) {
		c.refuses(report.IssuerInvalid)
		c.Web.PublishIssuer(clusterIssuer)
		c.refuses(report.SigningKeyMissing).says("bootstrap issuer export")
	})
	c.step("the files of issuer export satisfy plan", func(c *clusterWorld) {
		c.bootstrap(0, "issuer", "export", "site")
		for _, path := range []string{sandbox.DiscoveryPath, sandbox.KeySetPath} {
			document, err := os.ReadFile(filepath.Join(c.dir, "site", path))
			must(c.t, err)
			c.Web.Put(clusterIssuer+path, document)
		}
		c.writesNothing(func() { c.bootstrap(2, "plan", "--only", "clusters", "--detailed-exitcode") })
	})
	for _, name := range clusterReleases {
		c.step("an apply that is stopped in "+name+" is taken up by the next", func(c *clusterWorld) { c.stopTwiceIn(name) })
		if name == "bootstrap-runtime" {
			c.step("a timeout prints the provider's condition", (*clusterWorld).timeOutOnAPackage)
		}
	}
	c.step("an undisturbed apply finishes", func(c *clusterWorld) {
		c.apply(0)
		c.settled()
	})
	c.step("pending releases are finished without uninstalling", (*clusterWorld).finishPendingReleases)
	c.check("the providers run as our account, with our token", func(c *clusterWorld) {
		deployments := slices.DeleteFunc(c.list("Deployment", ""), func(d clusterObject) bool { return !strings.Contains(d.GetName(), "provider") })
		c.equal("providers", 4, len(deployments))
		for _, d := range deployments {
			c.equal(d.id(), "provider-aws", d.text("spec.template.spec.serviceAccountName"))
		}
		c.equal("an unused kind is active", false, c.exists("CustomResourceDefinition/bucketloggings.s3.aws.m.upbound.io"))
	})
	c.testDrift()
}

// stopTwiceIn kills one apply and interrupts the next, each as it begins a release.
func (c *clusterWorld) stopTwiceIn(name string) {
	const lease = "Lease/crossplane-system/bootstrap"
	c.signalIn(name, os.Kill)
	// The signal may have come a moment too late to leave it so.
	c.leaveRelease(name, common.StatusPendingInstall)
	if name != clusterReleases[0] {
		must(c.t, c.remove(lease)) // Waiting out a dead run's lease once is enough.
	}
	p := c.signalIn(name, os.Interrupt)
	if name == clusterReleases[0] {
		p.says("holds the lease")
	}
	c.equal("the lease's holder after an interrupt", "", c.get(lease).text("spec.holderIdentity"))
}

// signalIn starts an apply, and signals it when Helm stores a new revision of a release.
func (c *clusterWorld) signalIn(name string, signal os.Signal) *process {
	c.t.Helper()
	secrets, _ := c.locate("Secret/crossplane-system/")
	options := metav1.ListOptions{LabelSelector: "owner=helm,name=" + name}
	before, err := secrets.List(c.t.Context(), options)
	must(c.t, err)
	options.ResourceVersion = before.GetResourceVersion()
	events, err := secrets.Watch(c.t.Context(), options)
	must(c.t, err)
	defer events.Stop()

	p := c.start("bootstrap", clusterApply...)
	ended := make(chan error, 1)
	go func() { ended <- p.Wait() }()
	for {
		select {
		case err := <-ended:
			c.t.Fatalf("apply ended before it began %s: %v\n%s", name, err, p.output())
		case event, open := <-events.ResultChan():
			if !open {
				c.t.Fatal("the watch on Helm's releases ended")
			}
			if event.Type != watch.Added {
				continue
			}
			must(c.t, p.Process.Signal(signal))
			if err := <-ended; signal == os.Interrupt && err != nil {
				c.equal("exit status", 1, p.ProcessState.ExitCode())
				p.says("interrupted")
			}
			return p
		}
	}
}

// leaveRelease gives a release's newest revision the status that a dead run leaves.
func (c *clusterWorld) leaveRelease(name string, status common.Status) {
	c.t.Helper()
	store := storage.Init(driver.NewSecrets(kubernetes.NewForConfigOrDie(c.cluster.RESTConfig()).CoreV1().Secrets("crossplane-system")))
	last, err := store.Last(name)
	must(c.t, err)
	last.(*release.Release).SetStatus(status, "under way")
	must(c.t, store.Update(last))
}

func (c *clusterWorld) timeOutOnAPackage() {
	c.Web.Intercept(func(r sandbox.WebRequest) int {
		if strings.Contains(r.Path, "provider-aws-iam") {
			return http.StatusForbidden
		}
		return 0
	})
	defer c.Web.Intercept(nil)
	const provider = "Provider/crossplane-contrib-provider-aws-iam"
	waiting := c.start("bootstrap", clusterApply...)
	c.await(func() string {
		if !c.exists(provider) {
			return provider + " does not exist"
		}
		return ""
	})
	c.awaitCondition(provider, "Installed", "False", "403")
	must(c.t, waiting.Process.Signal(os.Interrupt))
	waiting.wait(1)

	c.apply(1, "--timeout", "8s").says("timed out after 8s", provider, "Installed is False", "403")
	c.equal("a later stage has begun", false, c.exists("Namespace/crossplane-project-shop"))
	// The next step is to see this release begin.
	c.leaveRelease("bootstrap-providers", common.StatusPendingInstall)
}

func (c *clusterWorld) finishPendingReleases() {
	statuses := []common.Status{common.StatusPendingUpgrade, common.StatusPendingRollback, common.StatusUninstalling}
	var want []string
	for i, name := range clusterReleases {
		c.leaveRelease(name, statuses[i%len(statuses)])
		want = append(want, "release-unfinished Release/"+name)
	}
	slices.Sort(want)
	const core = "Deployment/crossplane-system/crossplane"
	before := c.get(core).GetUID()
	c.equal("findings", want, c.findings(c.apply(0)))
	c.equal("the UID of "+core, before, c.get(core).GetUID())
	c.settled()
}
