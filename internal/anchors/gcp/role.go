package gcp

import (
	"context"
	"fmt"

	"google.golang.org/api/iam/v1"

	"refplat.org/bootstrap/internal/anchors/cloud"
	"refplat.org/bootstrap/internal/model"
	"refplat.org/bootstrap/internal/report"
)

func (c *comparison) compareRole(want model.GCPRole) {
	name := c.want.Scope.RoleName(want.ID)
	creation := cloud.Create(name, "", "+ allows "+sorted(want.Permissions))
	got, exists := c.roles[want.ID]
	switch {
	case !exists:
		c.Plan(creation, report.Warning, "does not exist")
	case !c.usable(name, got.Description):
	case got.Deleted:
		c.planRestore(creation, func(ctx context.Context) error { return c.client.restoreRole(ctx, name, want) })
	default:
		c.compareDisabled(name, got.Stage == "DISABLED")
		for _, permission := range without(got.IncludedPermissions, want.Permissions) {
			c.Plan(cloud.Update(report.RoleChanged, name, "", "with", permission), report.Critical, "also allows %s", permission)
		}
		for _, permission := range without(want.Permissions, got.IncludedPermissions) {
			change := cloud.Update(report.RoleChanged, name, "gives the deployers another permission", "without", permission)
			c.Plan(change, report.Warning, "does not allow %s", permission)
		}
	}
}

// restoreRole undeletes a role. Its bindings are then in force again, so it resets the permissions at once.
func (c *client) restoreRole(ctx context.Context, name string, want model.GCPRole) error {
	if _, err := c.roles.Undelete(name, &iam.UndeleteRoleRequest{}).Context(ctx).Do(); err != nil {
		return fmt.Errorf("a role can be restored for 7 days, and after that you must wait until Google frees its id: %w", err)
	}
	_, err := c.roles.Patch(name, &iam.Role{IncludedPermissions: want.Permissions}).UpdateMask("includedPermissions").Context(ctx).Do()
	return err
}
