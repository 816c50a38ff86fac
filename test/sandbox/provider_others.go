package sandbox

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"path"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// markReady is all that the stand-in does for GCP and Azure, which have no
// emulator here: it checks that the pod holds the token that the resource's
// ProviderConfig leads to, and marks the resource Ready.
func (p provider) markReady(ctx context.Context, m *managed) error {
	before := string(mustJSON(m.Status))
	synced := metav1.Condition{Type: "Synced", Status: metav1.ConditionTrue, Reason: "ReconcileSuccess", ObservedGeneration: m.Generation}
	err := p.checkIdentity(ctx, m)
	if err != nil {
		synced.Status, synced.Reason, synced.Message = metav1.ConditionFalse, "ReconcileError", err.Error()
	} else {
		meta.SetStatusCondition(&m.Status.Conditions, metav1.Condition{Type: "Ready", Status: metav1.ConditionTrue, Reason: "Available"})
	}
	if meta.SetStatusCondition(&m.Status.Conditions, synced); string(mustJSON(m.Status)) == before {
		return err
	}
	return errors.Join(err, p.patch(ctx, m, object{"status": m.Status}, "status"))
}

func (p provider) checkIdentity(ctx context.Context, m *managed) error {
	configs := kind{group: m.kind.cloud() + groupSuffix, name: "ProviderConfig"}
	config, err := p.api.Resource(configs.resource()).Namespace(m.Namespace).Get(ctx, m.Spec.ProviderConfigRef.Name, metav1.GetOptions{})
	if err != nil {
		return err
	}
	file, _, _ := unstructured.NestedString(config.Object, "spec", "oidcTokenFilePath")
	audience := "api://AzureADTokenExchange"
	if m.kind.cloud() == "gcp" {
		file, _, _ = unstructured.NestedString(config.Object, "spec", "credentials", "fs", "path")
		if file, audience, err = p.externalAccount(ctx, file); err != nil {
			return err
		}
	}
	for _, source := range p.projectedAt(path.Dir(file)) {
		if token := source.ServiceAccountToken; token != nil && token.Path == path.Base(file) && token.Audience == audience {
			return nil
		}
	}
	return fmt.Errorf("the pod has no token for %s at %s", audience, file)
}

// externalAccount reads a Google credential file that a ConfigMap supplies.
func (p provider) externalAccount(ctx context.Context, file string) (tokenFile, audience string, err error) {
	for _, source := range p.projectedAt(path.Dir(file)) {
		if source.ConfigMap == nil {
			continue
		}
		files, err := p.kube.CoreV1().ConfigMaps(p.deployment.Namespace).Get(ctx, source.ConfigMap.Name, metav1.GetOptions{})
		if err != nil {
			return "", "", err
		}
		var account struct {
			Audience string
			Source   struct{ File string } `json:"credential_source"`
		}
		err = json.Unmarshal([]byte(files.Data[path.Base(file)]), &account)
		return account.Source.File, account.Audience, err
	}
	return "", "", fmt.Errorf("the pod has no file %s", file)
}

func (p provider) projectedAt(directory string) []corev1.VolumeProjection {
	spec := p.deployment.Spec.Template.Spec
	for _, mount := range spec.Containers[0].VolumeMounts {
		for _, volume := range spec.Volumes {
			if mount.MountPath == directory && volume.Name == mount.Name && volume.Projected != nil {
				return volume.Projected.Sources
			}
		}
	}
	return nil
}

func (k kind) cloud() string {
	name := strings.TrimSuffix(k.group, groupSuffix)
	return name[strings.LastIndex(name, ".")+1:]
}
