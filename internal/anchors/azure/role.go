package azure

import (
	"context"
	"slices"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore/to"
	"github.com/Azure/azure-sdk-for-go/sdk/resourcemanager/authorization/armauthorization/v2"

	"refplat.org/bootstrap/internal/anchors/cloud"
	"refplat.org/bootstrap/internal/report"
)

// wantedRole is the model's role, as terraform/azure writes it.
func (s *snapshot) wantedRole() armauthorization.RoleDefinitionProperties {
	return armauthorization.RoleDefinitionProperties{
		RoleName: &s.want.Role.Name, Description: new(s.roleDescription()), RoleType: new("CustomRole"),
		AssignableScopes: to.SliceOfPtrs(s.want.Scope.SubscriptionID()),
		Permissions:      []*armauthorization.Permission{{Actions: to.SliceOfPtrs(s.want.Role.Actions...)}},
	}
}

func roleOf(p armauthorization.RoleDefinitionProperties) *role {
	r := &role{name: value(p.RoleName), description: value(p.Description)}
	add := func(kind string, items []*string) {
		for _, item := range values(items) {
			r.grants = append(r.grants, kind+" "+item)
		}
	}
	for _, permission := range values(p.Permissions) {
		add("action", permission.Actions)
		add("data action", permission.DataActions)
		r.exceptions = slices.Concat(r.exceptions, values(permission.NotActions), values(permission.NotDataActions))
	}
	add("assignable scope", p.AssignableScopes)
	return r
}

// compareRole takes the role with our GUID for ours. The GUID is a hash, so no one has it by chance.
func (c *comparison) compareRole() {
	id := c.want.Scope.RoleID()
	switch {
	case c.want.Role == nil && c.role == nil:
	case c.want.Role == nil:
		c.planRoleRemoval()
	case c.namesake != "":
		c.Addf(report.NameTaken, report.Critical, c.namesake, "has the name %s, which our role needs; rename or delete it", c.want.Role.Name)
	case c.role == nil:
		c.Plan(cloud.Create(id, "", marked("+ ", roleOf(c.wantedRole()).grants)...), report.Warning, "the role %s does not exist", c.want.Role.Name)
	default:
		c.compareDefinition(id, roleOf(c.wantedRole()), c.role)
	}
}

// compareDefinition leaves the update to the SDK, since Terraform's provider would wait three minutes after it.
func (c *comparison) compareDefinition(id string, want, got *role) {
	added, lacking := without(got.grants, want.grants), without(want.grants, got.grants)
	change := report.Change{Code: report.RoleChanged, Resource: id, Action: report.Update, Step: report.WriteAnchors}
	change.Details = slices.Concat(marked("- ", added), marked("- exception ", got.exceptions), marked("+ ", lacking))
	if got.name != want.name {
		change.Details = append(change.Details, "- name "+got.name, "+ name "+want.name)
	}
	if got.description != want.description {
		change.Details = append(change.Details, "- description "+got.description, "+ description "+want.description)
	}
	if len(change.Details) == 0 {
		return
	}
	for _, difference := range change.Details {
		change = change.Replacing(difference)
	}
	if len(lacking)+len(got.exceptions) > 0 {
		change.Widens = "lets the deployers do more"
	}
	if len(added) > 0 {
		c.planWrite(c.putRole, change, report.Critical, "the role %s allows more than it should", want.name)
	} else {
		c.planWrite(c.putRole, change, report.Warning, "the role %s has changed", want.name)
	}
}

// without returns the items of all that aren't in others, in any case.
func without(all, others []string) []string {
	return slices.DeleteFunc(slices.Clone(all), func(item string) bool {
		return slices.ContainsFunc(others, func(other string) bool { return key(other) == key(item) })
	})
}

func marked(mark string, items []string) (lines []string) {
	for _, item := range items {
		lines = append(lines, mark+item)
	}
	return lines
}

func (s *snapshot) putRole(ctx context.Context) error {
	definition := armauthorization.RoleDefinition{Properties: new(s.wantedRole())}
	_, err := s.api.roles.CreateOrUpdate(ctx, s.want.Scope.SubscriptionID(), s.want.Role.GUID, definition, nil)
	return err
}

func (s *snapshot) deleteRole(ctx context.Context) error {
	_, err := s.api.roles.Delete(ctx, s.want.Scope.SubscriptionID(), s.want.Scope.RoleGUID(), nil)
	return err
}
