package sandbox

import (
	"context"
	"regexp"
	"sync"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/dynamic"
)

// providerName is the stand-in's field manager, and its default session name.
const providerName = "provider-stand-in"

// pollInterval is how often a healthy managed resource is checked for drift.
// Changing any of its annotations has it checked at once.
const pollInterval = time.Minute

// provider is a stand-in for one of Crossplane's providers. It acts as its pod's
// service account, so RBAC and admission rules bind it as they would the real one.
type provider struct {
	*pod
	api dynamic.Interface
}

var providerImage = regexp.MustCompile(`/provider-([\w-]+)[:@]`)

func (p *pod) runProvider(ctx context.Context) error {
	token, err := p.token(ctx)
	if err != nil {
		return err
	}
	config := p.restConfig(token)
	config.UserAgent = providerName
	api, err := dynamic.NewForConfig(config)
	if err != nil {
		return err
	}
	p.ready.Store(true)

	var controllers sync.WaitGroup
	if match := providerImage.FindStringSubmatch(p.deployment.Spec.Template.Spec.Containers[0].Image); match != nil {
		for _, k := range kindsOf(match[1]) {
			controllers.Go(func() { provider{p, api}.control(ctx, k) })
		}
	}
	<-ctx.Done()
	controllers.Wait()
	return nil
}

func (k kind) resource() schema.GroupVersionResource {
	return schema.GroupVersionResource{Group: k.group, Version: "v1beta1", Resource: k.plural()}
}

// control reconciles each resource of a kind when it changes or its time has come.
func (p provider) control(ctx context.Context, k kind) {
	type visit struct {
		version string
		next    time.Time
	}
	visits, reconcile := map[types.UID]visit{}, p.reconcile
	if k.cloud() != "aws" {
		reconcile = p.markReady
	}

	follow(ctx, p.Cluster, p.api, k.resource(), func(all []managed) (time.Duration, error) {
		wait := pollInterval
		current := make(map[types.UID]visit, len(all))
		for _, m := range all {
			v := visits[m.UID]
			if v.version != m.version() || time.Now().After(v.next) {
				m.kind = k
				delay := pollInterval
				if err := reconcile(ctx, &m); err != nil {
					delay = retryDelay
					if !apierrors.IsConflict(err) {
						p.log.Printf("%s %s/%s: %v", k.name, m.Namespace, m.Name, err)
					}
				}
				v = visit{m.version(), time.Now().Add(delay)}
			}
			current[m.UID] = v
			wait = min(wait, time.Until(v.next))
		}
		visits = current
		return wait, nil
	})
}
