package azure

import (
	"context"
	"slices"

	"refplat.org/bootstrap/internal/anchors/cloud"
	"refplat.org/bootstrap/internal/config"
	"refplat.org/bootstrap/internal/model"
	"refplat.org/bootstrap/internal/names"
	"refplat.org/bootstrap/internal/report"
)

// comparison is the difference between a snapshot and the model. A change that Terraform
// doesn't make is planned together with its call, so nothing is written that was not reported.
type comparison struct {
	*snapshot
	report.Findings
	writes []write
}

// write is a change that the SDK makes.
type write struct {
	change report.Change
	call   func(context.Context) error
}

// Compare returns how the subscription differs from the model.
func (s *snapshot) Compare() report.Findings { return s.compare().Findings }

func (s *snapshot) compare() *comparison {
	c := &comparison{snapshot: s}
	c.compareProviders()
	for _, g := range s.groupsToMake() {
		c.compareGroup(g)
	}
	for _, i := range s.want.Identities {
		c.compareIdentity(i)
	}
	c.findUnwantedAssignments()
	c.findUnwantedIdentities()
	// Azure won't delete or narrow a role before its assignments are gone.
	c.compareRole()
	return c
}

// planWrite plans a change that this call makes.
func (c *comparison) planWrite(call func(context.Context) error, change report.Change, severity report.Severity, format string, args ...any) {
	c.Plan(change, severity, format, args...)
	c.writes = append(c.writes, write{change, call})
}

// revoke plans to take away access that was added by hand, which needs no --allow-destroy.
func revoke(code report.Code, id string, found ...string) report.Change {
	return report.Change{Code: code, Resource: id, Action: report.Delete, Step: report.WriteAnchors}.Replacing(found...)
}

// remove plans to delete an anchor, which --allow-destroy must name as subject.
func remove(id, subject string) report.Change {
	return report.Change{Code: report.AnchorUnwanted, Resource: id, Action: report.Delete, Step: report.RemoveAnchors, Removes: subject}
}

func (c *comparison) compareProviders() {
	if len(c.want.Identities) == 0 {
		return
	}
	for _, namespace := range c.unregistered {
		change := report.Change{Code: report.APIDisabled, Resource: c.providerID(namespace), Action: report.Create, Step: report.WriteAnchors}
		c.Plan(change, report.Warning, "the resource provider is not registered")
	}
}

func (c *comparison) compareGroup(want model.AzureGroup) {
	id := c.want.Scope.GroupID(want.Name)
	tags, exists := c.groups[key(want.Name)]
	if !exists {
		c.Plan(cloud.Create(id, ""), report.Warning, "does not exist")
	} else if c.usable("resource group", id, tags) {
		c.compareTags(id, want.Tags, tags)
	}
}

// usable reports whether what has our name is ours, and says so if it isn't.
func (c *comparison) usable(kind, id string, tags model.Tags) bool {
	if !c.owns(tags) {
		c.Addf(report.NameTaken, report.Critical, id,
			"this %s lacks the tag %s=%s, so it is left alone; add the tag to hand it over, or delete it", kind, names.OwnerTag, c.want.Scope.Prefix)
	}
	return c.owns(tags)
}

func (c *comparison) compareIdentity(want model.AzureIdentity) {
	if _, exists := c.groups[key(want.Group.Name)]; want.Group.Existing && !exists {
		c.Addf(report.GroupMissing, report.Critical, c.want.Scope.GroupID(want.Group.Name),
			"does not exist; create it, or remove projects.%s.azure.resourceGroup to have one made", want.Project)
	}
	id := c.want.Scope.IdentityID(want.Name)
	got, exists := c.identities[key(want.Name)]
	switch {
	case !exists:
		c.Plan(cloud.Create(id, ""), report.Warning, "does not exist")
		got = &identity{name: want.Name}
	case !c.usable("identity", id, got.tags):
		return
	case got.tenant != c.want.Scope.Tenant:
		c.Addf(report.IdentityChanged, report.Critical, id,
			"is in the tenant %s, and the config says %s; correct tenantId, or delete the identity if the subscription has moved", got.tenant, c.want.Scope.Tenant)
		return
	default:
		c.compareTags(id, want.Tags, got.tags)
	}
	c.compareCredentials(want, got)
	c.compareAssignments(want, got)
}

func (c *comparison) compareTags(id string, want, got model.Tags) {
	for _, tag := range config.Names(want) {
		actual, present := lookUp(got, tag)
		if !present {
			c.Plan(cloud.Update(report.TagsChanged, id, "", tag).Completing(), report.Warning, "has lost the tag %s=%s", tag, want[tag])
		} else if actual != want[tag] {
			c.Plan(cloud.Update(report.TagsChanged, id, "", tag, actual), report.Warning, "the tag %s is %q, not %q", tag, actual, want[tag])
		}
	}
	for _, tag := range config.Names(got) {
		if _, wanted := lookUp(want, tag); !wanted && !c.ignores(tag) {
			c.Plan(cloud.Update(report.TagsChanged, id, "", tag, got[tag]), report.Warning, "also has the tag %q with the value %q", tag, got[tag])
		}
	}
}

// wantsIdentity reports whether the config has a place for the identity of this name.
func (c *comparison) wantsIdentity(name string) bool {
	return slices.ContainsFunc(c.want.Identities, func(i model.AzureIdentity) bool { return key(i.Name) == key(name) })
}
