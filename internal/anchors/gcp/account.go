package gcp

import (
	"context"
	"path"
	"slices"

	"refplat.org/bootstrap/internal/anchors/cloud"
	"refplat.org/bootstrap/internal/model"
	"refplat.org/bootstrap/internal/report"
)

func (s *snapshot) accountName(email string) string {
	return s.projectName() + "/serviceAccounts/" + email
}

func (c *comparison) compareAccount(want model.GCPServiceAccount) {
	name := c.accountName(want.Email)
	got, exists := c.accounts[want.Email]
	if !exists {
		c.planAccount(name, want)
		return
	}
	if !c.usable(name, got.Description) {
		return
	}
	c.compareDisabled(name, got.Disabled)
	c.planKeys(name, got)
	c.compareMembers(name, wantedMembers(want), got.grants)
	c.compareRoles(name, c.wantedRoles(want), c.rolesOf(want.Email))
}

func (c *comparison) planAccount(name string, want model.GCPServiceAccount) {
	change := cloud.Create(name, "adds a service account that a cluster can act as")
	for _, member := range want.Members {
		change.Details = append(change.Details, "+ admits "+member)
	}
	for _, g := range c.wantedRoles(want) {
		change.Details = append(change.Details, "+ has "+g.what())
	}
	c.Plan(change, report.Warning, "the deployer of project %s does not exist", want.Project)
}

func (c *comparison) planKeys(name string, got *account) {
	for _, key := range got.keys {
		change := cloud.Update(report.KeyAdded, name, "", key)
		change.Permanent = "a deleted key can't be restored"
		c.bySDK(change, "deleting "+key, func(ctx context.Context) error {
			_, err := c.client.accounts.Keys.Delete(key).Context(ctx).Do()
			return unlessGone(err)
		})
		c.Plan(change, report.Critical, "has the key %s, with which anyone can act as it", path.Base(key))
	}
}

// compareMembers compares who has a role on the account.
func (c *comparison) compareMembers(name string, want, got []grant) {
	for _, g := range without(got, want) {
		c.Plan(cloud.Update(report.BindingAdded, name, "", g.values()...), report.Critical, "also gives %s the role %s", g.member, g.what())
	}
	for _, g := range without(want, got) {
		change := cloud.Update(report.TrustChanged, name, "lets another cluster act as a deployer", g.values()...).Completing()
		c.Plan(change, report.Warning, "does not admit %s", g.member)
	}
}

// compareRoles compares the account's roles on the project. Terraform only adds
// to that policy, so a binding with another condition is revoked and then made anew.
func (c *comparison) compareRoles(name string, want, got []grant) {
	for _, g := range without(got, want) {
		i := slices.IndexFunc(want, func(w grant) bool { return w.role == g.role })
		switch {
		case i < 0:
			c.Plan(c.revoking(report.BindingAdded, name, g), report.Critical, "also has %s", g.what())
		case g.condition == condition{}:
			c.Plan(c.revoking(report.BindingChanged, name, g), report.Critical, "has %s with no condition", g.role)
		default:
			mayWiden := want[i].condition.expression != "" && want[i].condition.expression != g.condition.expression
			c.Plan(c.revoking(report.BindingChanged, name, g), report.CriticalIf(mayWiden), "has %s", g.what())
		}
	}
	for _, g := range without(want, got) {
		change := cloud.Update(report.BindingChanged, name, "gives a deployer another role", append(g.values(), "lacking")...).Completing()
		c.Plan(change, report.Warning, "lacks %s", g.what())
	}
}

// revoking returns the change that takes a grant out of the project's policy.
func (c *comparison) revoking(code report.Code, resource string, g grant) report.Change {
	return c.bySDK(cloud.Update(code, resource, "", g.values()...), "taking "+g.role+" from "+g.member, func(ctx context.Context) error {
		return c.client.revoke(ctx, c.want.Scope.Project, g)
	})
}

// deleteAccount revokes its roles first, since Google would keep those bindings.
func (s *snapshot) deleteAccount(ctx context.Context, a *account) error {
	if err := s.client.revoke(ctx, s.want.Scope.Project, s.rolesOf(a.Email)...); err != nil {
		return err
	}
	_, err := s.client.accounts.Delete(a.Name).Context(ctx).Do()
	return unlessGone(err)
}
