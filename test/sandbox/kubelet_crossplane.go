package sandbox

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// runCore runs the real Crossplane, with the arguments that its chart gave it.
func (p *pod) runCore(ctx context.Context) error {
	if err := p.initialize(ctx); err != nil {
		return err
	}
	certs, err := p.kube.CoreV1().Secrets(p.deployment.Namespace).Get(ctx, "crossplane-tls-client", metav1.GetOptions{})
	if err != nil {
		return err
	}
	if err := errors.Join(writeFiles(p.file("tls"), certs.Data), os.MkdirAll(p.file("packages"), 0o700)); err != nil {
		return err
	}

	port := freePort()
	core, err := p.startContainer(p.deployment.Spec.Template.Spec.Containers[0],
		"HEALTH_PROBE_PORT="+port,
		"TLS_CLIENT_CERTS_DIR="+p.file("tls"),
		"XPKG_CACHE_DIR="+p.file("packages"),
		// Crossplane would dial a function by a Service's name, which nothing here resolves.
		"PACKAGE_RUNTIME=Provider=Deployment;Function=External",
	)
	if err != nil {
		return err
	}
	defer core.stop()
	if err := core.await(ctx, listening(port)); err != nil {
		return err
	}
	p.ready.Store(true)
	defer background(ctx, p.runFunctions)()
	return core.wait(ctx)
}

func (p *pod) runRBACManager(ctx context.Context) error {
	if err := p.initialize(ctx); err != nil {
		return err
	}
	manager, err := p.startContainer(p.deployment.Spec.Template.Spec.Containers[0])
	if err != nil {
		return err
	}
	p.ready.Store(true) // The chart gives it no probe.
	return manager.wait(ctx)
}

// initialize gives the pod its service account and runs its init containers.
func (p *pod) initialize(ctx context.Context) error {
	token, err := p.token(ctx)
	if err != nil {
		return err
	}
	if err := p.writeKubeconfig(p.file("kubeconfig"), token, p.deployment.Namespace); err != nil {
		return err
	}
	for _, container := range p.deployment.Spec.Template.Spec.InitContainers {
		child, err := p.startContainer(container, "CRDS_PATH="+filepath.Join(p.sb.Tools, "crossplane", "crds"))
		if err != nil {
			return err
		}
		if err := child.wait(ctx); err != nil {
			return err
		}
	}
	return nil
}

// startContainer runs the crossplane binary in place of a container's image.
func (p *pod) startContainer(container corev1.Container, env ...string) (*process, error) {
	cmd := p.command("crossplane", container.Args...)
	var own []string
	for _, variable := range container.Env {
		if variable.ValueFrom == nil {
			own = append(own, variable.Name+"="+variable.Value)
		}
	}
	// Later entries win, so a chart's values can't point it away from the sandbox.
	cmd.Env = slices.Concat(own, cmd.Env, env, []string{
		"KUBECONFIG=" + p.file("kubeconfig"),
		"POD_NAMESPACE=" + p.deployment.Namespace,
		"POD_SERVICE_ACCOUNT=" + serviceAccountOf(p.deployment),
		"LEADER_ELECTION=false", // A killed leader would hold its lease for a minute.
		"ENABLE_WEBHOOKS=false", // The API server couldn't reach them.
	})
	return startProcess(cmd, p.path(p.deployment.Name+".log"))
}

func (p *pod) file(name string) string {
	return filepath.Join(p.Dir, "pods", p.deployment.Namespace, p.deployment.Name, name)
}
