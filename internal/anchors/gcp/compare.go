package gcp

import (
	"context"
	"fmt"
	"slices"

	"refplat.org/bootstrap/internal/anchors/cloud"
	"refplat.org/bootstrap/internal/report"
)

// comparison gathers a snapshot's differences from the model, and the calls that mend those which Terraform can't.
type comparison struct {
	*snapshot
	report.Findings
	fixes []fix
}

// fix is a change that the SDK makes.
type fix struct {
	step  report.Step
	doing string // as in "deleting NAME"
	run   func(context.Context) error
}

func (s *snapshot) compare() *comparison {
	c := &comparison{snapshot: s}
	if s.number != s.want.Scope.Number {
		// The members of our bindings would name a pool in someone else's project.
		c.Addf(report.IdentityChanged, report.Critical, s.projectName(),
			"has the number %s, and the config says %s; correct gcp.projectNumber, or gcp.project", s.number, s.want.Scope.Number)
		return c
	}
	for _, service := range s.want.Services {
		if !s.services[service] {
			change := cloud.Create(s.projectName()+"/services/"+service, "")
			change.Code = report.APIDisabled
			c.Plan(change, report.Warning, "is not enabled")
		}
	}
	for _, p := range s.want.Pools {
		c.comparePool(p)
	}
	for _, r := range s.want.Roles {
		c.compareRole(r)
	}
	for _, a := range s.want.ServiceAccounts {
		c.compareAccount(a)
	}
	c.findUnwanted()
	return c
}

func (s *snapshot) Compare() report.Findings { return s.compare().Findings }

func (s *snapshot) Repair(ctx context.Context, task *report.Task) error {
	return s.runFixes(ctx, task, report.WriteAnchors)
}

func (s *snapshot) Remove(ctx context.Context, task *report.Task) error {
	return s.runFixes(ctx, task, report.RemoveAnchors)
}

func (s *snapshot) runFixes(ctx context.Context, task *report.Task, step report.Step) error {
	for _, f := range s.compare().fixes {
		if f.step != step {
			continue
		}
		task.Stepf("%s", f.doing)
		if err := f.run(ctx); err != nil {
			return fmt.Errorf("%s: %w", f.doing, err)
		}
	}
	return nil
}

// bySDK has the SDK make a change, and returns the change.
func (c *comparison) bySDK(change report.Change, doing string, run func(context.Context) error) report.Change {
	c.fixes = append(c.fixes, fix{change.Step, doing, run})
	return change
}

// planRestore plans to bring back an anchor that Google still keeps, since its id can't be used again.
func (c *comparison) planRestore(creation report.Change, restore func(context.Context) error) {
	change := c.bySDK(creation.Replacing(deleted), "restoring "+creation.Resource, restore)
	c.Plan(change, report.Warning, "was deleted; Google still keeps it, so it is restored as the config has it")
}

// usable reports whether what has our name is ours, and says so if it isn't.
func (c *comparison) usable(resource, description string) bool {
	if !c.owns(description) {
		c.Addf(report.NameTaken, report.Critical, resource,
			"lacks %s in its description, so it is left alone; add that to hand it over", ownerMark(c.want.Scope))
	}
	return c.owns(description)
}

func (c *comparison) compareDisabled(resource string, disabled bool) {
	if disabled {
		c.Plan(cloud.Update(report.AnchorDisabled, resource, "enables what someone disabled", "disabled"), report.Warning, "is disabled")
	}
}

// without returns the items of all that aren't in others.
func without[T comparable](all, others []T) []T {
	return slices.DeleteFunc(slices.Clone(all), func(item T) bool { return slices.Contains(others, item) })
}
