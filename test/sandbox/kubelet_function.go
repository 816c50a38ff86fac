package sandbox

import (
	"context"
	"fmt"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
)

const rootCASecret = "crossplane-root-ca"

var functionRevisions = schema.GroupVersionResource{Group: "pkg.crossplane.io", Version: "v1", Resource: "functionrevisions"}

type functionRevision struct {
	metav1.ObjectMeta `json:"metadata"`

	Spec struct {
		Image        string `json:"image"`
		DesiredState string `json:"desiredState"`
	} `json:"spec"`
	Status struct {
		Endpoint   string             `json:"endpoint"`
		TLSSecret  string             `json:"tlsServerSecretName"`
		Conditions []metav1.Condition `json:"conditions"`
	} `json:"status"`
}

// runFunctions is a stand-in for Crossplane's function runtime: once a revision
// asks for the templating function, it runs the real one and gives its address.
func (p *pod) runFunctions(ctx context.Context) {
	port := freePort()
	stop := func() {}
	defer func() { stop() }()
	started := false

	follow(ctx, p.Cluster, p.dynamic, functionRevisions, func(revisions []functionRevision) (time.Duration, error) {
		for _, revision := range revisions {
			if revision.Spec.DesiredState != "Active" || !strings.Contains(revision.Spec.Image, functionPackage) {
				continue
			}
			if !started {
				started = true
				stop = background(ctx, func(ctx context.Context) {
					p.repeat(ctx, functionPackage, func() error { return p.runFunction(ctx, port) })
				})
			}
			if err := listening(port)(ctx); err != nil {
				return 200 * time.Millisecond, nil //nolint:nilerr // Still starting; a real failure is logged above.
			}
			if err := p.announce(ctx, revision, "127.0.0.1:"+port); err != nil {
				return 0, err
			}
		}
		return time.Minute, nil
	})
}

func (p *pod) runFunction(ctx context.Context, port string) error {
	root, err := p.kube.CoreV1().Secrets(p.deployment.Namespace).Get(ctx, rootCASecret, metav1.GetOptions{})
	if err != nil {
		return err
	}
	ca := keyPair{cert: root.Data["tls.crt"], key: root.Data["tls.key"]}
	serving, err := ca.issue("127.0.0.1")
	if err != nil {
		return fmt.Errorf("sign with Crossplane's CA: %w", err)
	}
	certs := p.file("function-tls")
	if err := writeFiles(certs, map[string][]byte{"ca.crt": ca.cert, "tls.crt": serving.cert, "tls.key": serving.key}); err != nil {
		return err
	}
	function, err := startProcess(p.command(functionPackage, "--address=127.0.0.1:"+port, "--tls-certs-dir="+certs), p.path("function.log"))
	if err != nil {
		return err
	}
	return function.wait(ctx)
}

func (p *pod) announce(ctx context.Context, revision functionRevision, endpoint string) error {
	changed := meta.SetStatusCondition(&revision.Status.Conditions, metav1.Condition{
		Type: "RuntimeHealthy", Status: metav1.ConditionTrue, Reason: "HealthyPackageRevision",
	})
	if !changed && revision.Status.Endpoint == endpoint {
		return nil
	}
	revision.Status.Endpoint = endpoint
	// A revision isn't healthy until it names a Secret whose certificate vouches for it.
	revision.Status.TLSSecret = rootCASecret
	patch := mustJSON(object{"metadata": object{"resourceVersion": revision.ResourceVersion}, "status": revision.Status})
	_, err := p.dynamic.Resource(functionRevisions).Patch(ctx, revision.Name, types.MergePatchType, patch, metav1.PatchOptions{}, "status")
	return ignoreRace(err)
}
