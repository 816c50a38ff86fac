package crossplane

import (
	"context"
	"fmt"
	"io"
	"strings"
	"sync"

	"helm.sh/helm/v4/pkg/action"
	chart "helm.sh/helm/v4/pkg/chart/v2"
	"helm.sh/helm/v4/pkg/chart/v2/loader"
	"helm.sh/helm/v4/pkg/cli"
	"helm.sh/helm/v4/pkg/registry"
	appsv1 "k8s.io/api/apps/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"refplat.org/bootstrap/internal/config"
)

// coreRelease is the release of Crossplane's own chart.
const coreRelease = "crossplane"

func coreValues(x config.Crossplane) config.HelmValues {
	return x.Values.Over(config.HelmValues{
		"image": map[string]any{"repository": x.Registry + "/crossplane/crossplane", "tag": "v" + x.Versions.Crossplane},
		// The chart's default activates every kind, and that can't be undone.
		"provider": map[string]any{"defaultActivations": []any{}},
	})
}

// downloads keeps clusters from writing to Helm's cache at once.
var downloads sync.Mutex

// fetchCoreChart loads Crossplane's chart from a repository, a registry or a path.
func fetchCoreChart(x config.Crossplane) (*chart.Chart, error) {
	downloads.Lock()
	defer downloads.Unlock()
	path, err := locate(x.Chart, x.Versions.Crossplane)
	if err != nil {
		return nil, fmt.Errorf("fetch Crossplane's chart %s from %s; for a mirror, set crossplane.chart: %w", x.Versions.Crossplane, x.Chart, err)
	}
	ch, err := loader.Load(path)
	if err != nil {
		return nil, fmt.Errorf("load Crossplane's chart from %s: %w", x.Chart, err)
	}
	// The copy in Crossplane's source tree is numbered 0.0.1 in every release.
	if v := strings.TrimPrefix(ch.Metadata.Version, "v"); v != x.Versions.Crossplane && v != "0.0.1" {
		return nil, fmt.Errorf("the chart at %s is version %s, and crossplane.versions.crossplane is %s; make them the same", x.Chart, v, x.Versions.Crossplane)
	}
	return ch, nil
}

func locate(source, version string) (string, error) {
	if !strings.Contains(source, "://") {
		return source, nil
	}
	settings := cli.New()
	client, err := registry.NewClient(registry.ClientOptCredentialsFile(settings.RegistryConfig), registry.ClientOptWriter(io.Discard))
	if err != nil {
		return "", err
	}
	locator := action.NewInstall(action.NewConfiguration())
	locator.SetRegistryClient(client)
	locator.Version = version
	if !registry.IsOCI(source) && !strings.HasSuffix(source, ".tgz") {
		locator.RepoURL, source = source, "crossplane"
	}
	return locator.LocateChart(source, settings)
}

// core is a Crossplane that runs in the cluster, whoever installed it.
type core struct {
	deployment  appsv1.Deployment
	rbacManager *appsv1.Deployment
}

// findCore looks in every namespace, and returns nil if there is no Crossplane.
func (c *Cluster) findCore(ctx context.Context) (*core, error) {
	list, err := c.kube.AppsV1().Deployments("").List(ctx, metav1.ListOptions{LabelSelector: "app in (crossplane, crossplane-rbac-manager)"})
	if err != nil {
		return nil, fmt.Errorf("look for Crossplane: %w", err)
	}
	var found *core
	var rbacManager *appsv1.Deployment
	for _, d := range list.Items {
		if d.Labels["app"] == "crossplane" {
			found = &core{deployment: d}
		} else {
			rbacManager = &d
		}
	}
	if found != nil {
		found.rbacManager = rbacManager
	}
	return found, nil
}

func (k *core) id() string { return "Deployment/" + k.deployment.Namespace + "/" + k.deployment.Name }

// version is the image's tag, or the chart's label for an image pinned by digest.
func (k *core) version() string {
	if _, tag := splitReference(k.deployment.Spec.Template.Spec.Containers[0].Image); tag != "" {
		return tag
	}
	return strings.TrimPrefix(k.deployment.Labels["app.kubernetes.io/version"], "v")
}

// splitReference returns an image's or package's last path element, and its
// tag without the v.
func splitReference(reference string) (name, tag string) {
	reference, _, _ = strings.Cut(reference, "@")
	name, tag, _ = strings.Cut(reference[strings.LastIndex(reference, "/")+1:], ":")
	return name, strings.TrimPrefix(tag, "v")
}
