package sandbox

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	authenticationv1 "k8s.io/api/authentication/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
)

// pod is a stand-in for the pods of one Deployment.
type pod struct {
	*Cluster
	deployment appsv1.Deployment
	revision   string // A pod is replaced when this changes.
	ready      atomic.Bool
	stop       func()
}

// program returns what runs in a Deployment's pods. Other Deployments never become available.
func program(d appsv1.Deployment) func(*pod, context.Context) error {
	switch {
	case d.Name == "crossplane":
		return (*pod).runCore
	case d.Name == "crossplane-rbac-manager":
		return (*pod).runRBACManager
	case d.Spec.Template.Labels["pkg.crossplane.io/provider"] != "":
		return (*pod).runProvider
	}
	return nil
}

// kubelet is a stand-in for the kubelet and the Deployment controller.
type kubelet struct {
	*Cluster
	pods map[types.UID]*pod // By Deployment.
}

func (c *Cluster) runKubelet(ctx context.Context) {
	k := kubelet{c, map[types.UID]*pod{}}
	follow(ctx, c, c.dynamic, appsv1.SchemeGroupVersion.WithResource("deployments"), func(all []appsv1.Deployment) (time.Duration, error) {
		return k.sync(ctx, all)
	})
	for uid := range k.pods {
		k.remove(uid)
	}
}

func (k kubelet) sync(ctx context.Context, all []appsv1.Deployment) (time.Duration, error) {
	wait := 5 * time.Second
	present := map[types.UID]bool{}
	var errs []error
	for _, d := range all {
		if program(d) == nil || d.DeletionTimestamp != nil {
			continue
		}
		present[d.UID] = true
		errs = append(errs, k.schedule(ctx, d))

		available := *d.Spec.Replicas == 0 || k.pods[d.UID] != nil && k.pods[d.UID].ready.Load()
		if !available {
			wait = 200 * time.Millisecond
		}
		errs = append(errs, k.report(ctx, d, available))
	}
	for uid := range k.pods {
		if !present[uid] {
			k.remove(uid)
		}
	}
	return wait, errors.Join(errs...)
}

// schedule starts, replaces or stops a Deployment's pod.
func (k kubelet) schedule(ctx context.Context, d appsv1.Deployment) error {
	if *d.Spec.Replicas == 0 {
		k.remove(d.UID)
		return nil
	}
	account, err := k.kube.CoreV1().ServiceAccounts(d.Namespace).Get(ctx, serviceAccountOf(d), metav1.GetOptions{})
	if err != nil {
		if apierrors.IsNotFound(err) {
			k.remove(d.UID)
		}
		return fmt.Errorf("%s: %w", d.Name, err)
	}
	// A recreated service account voids the old one's tokens.
	revision := string(account.UID) + digestOf(mustJSON(d.Spec.Template))
	if old := k.pods[d.UID]; old != nil && old.revision == revision {
		return nil
	}
	k.remove(d.UID)

	k.log.Printf("%s: starting", d.Name)
	p := &pod{Cluster: k.Cluster, deployment: d, revision: revision}
	p.stop = background(ctx, func(ctx context.Context) {
		k.repeat(ctx, d.Name, func() error {
			defer p.ready.Store(false)
			return program(d)(p, ctx)
		})
	})
	k.pods[d.UID] = p
	return nil
}

func (k kubelet) remove(uid types.UID) {
	if p := k.pods[uid]; p != nil {
		p.stop()
		k.log.Printf("%s: stopped", p.deployment.Name)
		delete(k.pods, uid)
	}
}

func (k kubelet) report(ctx context.Context, d appsv1.Deployment, available bool) error {
	replicas := *d.Spec.Replicas
	status := appsv1.DeploymentStatus{ObservedGeneration: d.Generation, Replicas: replicas, UpdatedReplicas: replicas}
	availability := appsv1.DeploymentCondition{Type: appsv1.DeploymentAvailable, Status: corev1.ConditionTrue, Reason: "MinimumReplicasAvailable"}
	progress := appsv1.DeploymentCondition{Type: appsv1.DeploymentProgressing, Status: corev1.ConditionTrue, Reason: "NewReplicaSetAvailable"}
	if available {
		status.ReadyReplicas, status.AvailableReplicas = replicas, replicas
	} else {
		status.UnavailableReplicas = replicas
		availability.Status, availability.Reason = corev1.ConditionFalse, "MinimumReplicasUnavailable"
		availability.Message = "Deployment does not have minimum availability."
		progress.Reason = "ReplicaSetUpdated"
	}
	if d.Status.ObservedGeneration == d.Generation && d.Status.AvailableReplicas == status.AvailableReplicas {
		return nil
	}
	status.Conditions = []appsv1.DeploymentCondition{availability, progress}
	d.Status = status
	_, err := k.kube.AppsV1().Deployments(d.Namespace).UpdateStatus(ctx, &d, metav1.UpdateOptions{})
	return ignoreRace(err)
}

// ignoreRace drops the error of a write that lost to another, whose event brings a new attempt.
func ignoreRace(err error) error {
	if apierrors.IsConflict(err) || apierrors.IsNotFound(err) {
		return nil
	}
	return err
}

func serviceAccountOf(d appsv1.Deployment) string {
	return cmp.Or(d.Spec.Template.Spec.ServiceAccountName, "default")
}

// token returns a token of the pod's service account, by default for the API server.
// It lasts a month, since nothing here renews it.
func (p *pod) token(ctx context.Context, audiences ...string) (string, error) {
	request, err := p.kube.CoreV1().ServiceAccounts(p.deployment.Namespace).CreateToken(ctx, serviceAccountOf(p.deployment),
		&authenticationv1.TokenRequest{Spec: authenticationv1.TokenRequestSpec{
			Audiences: audiences, ExpirationSeconds: new(int64(30 * 24 * 3600)),
		}}, metav1.CreateOptions{})
	if err != nil {
		return "", fmt.Errorf("request a token: %w", err)
	}
	return request.Status.Token, nil
}
