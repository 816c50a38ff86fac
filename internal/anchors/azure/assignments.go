package azure

import (
	"context"
	"path"
	"slices"
	"strings"

	"refplat.org/bootstrap/internal/anchors/cloud"
	"refplat.org/bootstrap/internal/model"
	"refplat.org/bootstrap/internal/report"
)

func (c *comparison) compareAssignments(want model.AzureIdentity, got *identity) {
	id := c.assignmentID(want)
	const widens = "lets an identity build storage accounts"
	found, exists := c.assignments[key(id)]
	// Azure can't change an assignment's role or principal, so it is deleted and Terraform makes it again.
	replace := cloud.Update(report.BindingChanged, id, widens, found.fields()...)
	switch {
	case !exists:
		c.Plan(cloud.Create(id, widens), report.Warning, "%s does not hold its role on the resource group", want.Name)
	case found.roleGUID != c.want.Scope.RoleGUID():
		c.planWrite(c.deleteAssignment(found), replace, report.Critical, "gives the role %s, not ours", found.roleGUID)
	case found.principalID != got.principalID:
		c.planWrite(c.deleteAssignment(found), replace, report.Critical, "gives our role to the principal %s, which is not %s", found.principalID, want.Name)
	case found.condition != "":
		c.planWrite(c.deleteAssignment(found), replace, report.Warning, "now has the condition %q", found.condition)
	}

	for _, other := range c.heldBy(got) {
		if c.wantsAssignment(other) || !c.canRevoke(other, got) {
			continue
		}
		if project, ours := c.projectOf(other); ours && project == want.Project && other.roleGUID == c.want.Scope.RoleGUID() {
			// Buckets never move, so some may still need it. Anyone can work out its id, so it is as severe as any other.
			group := path.Base(other.scope)
			c.planWrite(c.deleteAssignment(other), remove(other.id, "resource-group/"+key(group)), report.Critical,
				"gives %s its role on %s, which is no longer the project's resource group; without it, the Buckets there stop syncing", got.name, group)
		} else {
			change := revoke(report.BindingAdded, other.id, other.fields()...)
			c.planWrite(c.deleteAssignment(other), change, report.Critical, "also gives %s the role %s on %s", got.name, other.roleGUID, other.scope)
		}
	}
}

// heldBy returns the assignments that apply to an identity, from both lists that show them.
func (s *snapshot) heldBy(i *identity) []assignment {
	held := slices.Clone(i.assignments)
	for _, a := range s.assignments {
		if i.principalID != "" && a.principalID == i.principalID {
			held = append(held, a)
		}
	}
	slices.SortFunc(held, byID)
	return slices.CompactFunc(held, func(a, b assignment) bool { return byID(a, b) == 0 })
}

// wantsAssignment reports whether an assignment has the id of one in the model.
func (s *snapshot) wantsAssignment(a assignment) bool {
	return slices.ContainsFunc(s.want.Identities, func(i model.AzureIdentity) bool { return strings.EqualFold(s.assignmentID(i), a.id) })
}

// canRevoke reports whether an assignment that applies to our identity is ours to delete, and says so if it isn't.
func (c *comparison) canRevoke(a assignment, holder *identity) bool {
	switch {
	case a.principalID != holder.principalID:
		c.Addf(report.BindingAdded, report.Critical, a.id,
			"gives %s the role %s on %s, as a member of the group %s; take it out of that group in Entra ID", holder.name, a.roleGUID, a.scope, a.principalID)
	case !strings.HasPrefix(key(a.scope)+"/", c.want.Scope.SubscriptionID()+"/"):
		c.Addf(report.BindingAdded, report.Critical, a.id,
			"gives %s the role %s on %s; bootstrap changes nothing outside the subscription, so delete it there", holder.name, a.roleGUID, a.scope)
	default:
		return true
	}
	return false
}

func (a assignment) fields() []string { return []string{a.roleGUID, a.principalID, a.condition} }

func (s *snapshot) deleteAssignment(a assignment) func(context.Context) error {
	return func(ctx context.Context) error {
		_, err := s.api.assignments.DeleteByID(ctx, a.id, nil)
		return err
	}
}
