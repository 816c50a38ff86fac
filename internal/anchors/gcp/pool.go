package gcp

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strings"
	"time"

	"google.golang.org/api/googleapi"
	"google.golang.org/api/iam/v1"

	"refplat.org/bootstrap/internal/anchors/cloud"
	"refplat.org/bootstrap/internal/config"
	"refplat.org/bootstrap/internal/model"
	"refplat.org/bootstrap/internal/report"
	"refplat.org/bootstrap/internal/support/poll"
)

// operationTime bounds the wait for one write to a pool or a provider.
const operationTime = 5 * time.Minute

func (c *comparison) comparePool(want model.GCPPool) {
	name := c.want.Scope.PoolName(want.ID)
	got, exists := c.pools[want.ID]
	switch {
	case !exists:
		got = &pool{}
		c.Plan(cloud.Create(name, ""), report.Warning, "the pool of cluster %s does not exist", want.Cluster)
	case !c.usable(name, got.Description):
		return
	case got.State == deleted:
		c.planRestore(cloud.Create(name, ""), func(ctx context.Context) error { return c.restorePool(ctx, want) })
	default:
		c.compareDisabled(name, got.Disabled)
	}
	for _, provider := range want.Providers {
		c.compareProvider(c.wantedProvider(want, provider), got.providers[provider.ID])
	}
	for _, id := range config.Names(got.providers) {
		if got.providers[id].State != deleted && !hasProvider(want, id) {
			c.planOtherProvider(name, got.providers[id])
		}
	}
	c.planPoolGrants(name)
}

func hasProvider(p model.GCPPool, id string) bool {
	return slices.ContainsFunc(p.Providers, func(provider model.GCPProvider) bool { return provider.ID == id })
}

// inPool reports whether a member is one of a pool's subjects, or a set of them.
func inPool(member, poolName string) bool {
	kind, rest, _ := strings.Cut(member, "://iam.googleapis.com/")
	return (kind == "principal" || kind == "principalSet") && strings.HasPrefix(rest, poolName+"/")
}

// planPoolGrants finds roles that Crossplane would have without acting as any project's deployer.
func (c *comparison) planPoolGrants(name string) {
	for _, g := range c.grantsTo(func(member string) bool { return inPool(member, name) }) {
		c.Plan(c.revoking(report.BindingAdded, name, g), report.Critical, "%s has %s on the project", g.member, g.what())
	}
}

// restorePool undeletes a pool. Its providers can't be read until then, and are in force at
// once, so it deletes or resets them itself and doesn't leave that to Terraform.
func (s *snapshot) restorePool(ctx context.Context, want model.GCPPool) error {
	got := &pool{WorkloadIdentityPool: s.pools[want.ID].WorkloadIdentityPool}
	if err := s.client.await(ctx, s.client.pools.Undelete(got.Name, &iam.UndeleteWorkloadIdentityPoolRequest{}).Context(ctx).Do); err != nil {
		return err
	}
	if err := s.client.readProviders(ctx, got); err != nil {
		return err
	}
	var kept []string
	for _, provider := range want.Providers {
		if found := got.providers[provider.ID]; found != nil && s.owns(found.Description) && found.Oidc != nil {
			kept = append(kept, provider.ID)
		}
	}
	if err := s.client.deleteProviders(ctx, got, kept); err != nil {
		return err
	}
	for _, provider := range want.Providers {
		if slices.Contains(kept, provider.ID) {
			if err := s.client.restoreProvider(ctx, s.wantedProvider(want, provider), got.providers[provider.ID]); err != nil {
				return err
			}
		}
	}
	return nil
}

// deletePool deletes its providers first, so that restoring the pool brings back no trust.
func (c *client) deletePool(ctx context.Context, p *pool) error {
	if err := c.deleteProviders(ctx, p, nil); err != nil {
		return err
	}
	return unlessGone(c.await(ctx, c.pools.Delete(p.Name).Context(ctx).Do))
}

func (c *client) deleteProviders(ctx context.Context, p *pool, except []string) error {
	for _, id := range without(config.Names(p.providers), except) {
		if p.providers[id].State == deleted {
			continue
		}
		if err := c.deleteProvider(ctx, p.providers[id].Name); err != nil {
			return err
		}
	}
	return nil
}

// await starts an operation on a pool or a provider, and waits for its end.
func (c *client) await(ctx context.Context, start func(...googleapi.CallOption) (*iam.Operation, error)) error {
	operation, err := start()
	if err != nil {
		return err
	}
	return poll.Within(ctx, operationTime, 2*time.Second, func(ctx context.Context) error {
		if !operation.Done {
			// The operation's name is the whole path, so this call serves for a provider's too.
			latest, err := c.pools.Operations.Get(operation.Name).Context(ctx).Do()
			if err != nil {
				return err
			}
			operation = latest
		}
		switch {
		case operation.Error != nil:
			return fmt.Errorf("operation %s failed: %s", path.Base(operation.Name), operation.Error.Message)
		case !operation.Done:
			return poll.NotYetf("operation %s is still running", operation.Name)
		}
		return nil
	})
}
