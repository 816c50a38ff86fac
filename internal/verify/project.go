package verify

import (
	"slices"
	"strings"

	"refplat.org/bootstrap/internal/catalog"
	"refplat.org/bootstrap/internal/config"
	"refplat.org/bootstrap/internal/model"
	"refplat.org/bootstrap/internal/names"
)

// A project is one project in one account, with its cast.
type project struct {
	*Account
	name string
	// other is the next project. The policies treat all others alike, so one stands
	// for them, and the work grows with the projects and not with their pairs.
	other        string
	clusters     []model.Cluster // that serve it
	engines      []string        // that it may order; S3 always
	registryRole string          // an ARN, if it has environments
	existing     []string        // the buckets that it may adopt
	apps         []App
	keys         []string // aliases
	stores       []string // ARNs
	deployer     actor
	// rogues are the worst roles that its deployer could make, each in a pod of its
	// own, and any role on its path that isn't bound as those would be.
	rogues []actor
}

func (a *Account) projects() (all []*project) {
	byName, list := map[string]*project{}, config.Names(a.Want.Workloads)
	for i, name := range list {
		p := &project{Account: a, name: name, other: "other" + name, engines: []string{"s3"}, deployer: a.role(a.Want.Scope.DeployerARN(name))}
		if len(list) > 1 {
			p.other = list[(i+1)%len(list)]
		}
		all, byName[name] = append(all, p), p
	}
	for _, c := range a.Clusters {
		for _, served := range c.Values.Projects {
			p := byName[served.Name]
			p.clusters, p.rogues = append(p.clusters, c), append(p.rogues, a.inPod(p.rogue(), c, p.name, "any"))
			p.existing = served.ExistingBuckets
			if served.Envelope != nil {
				p.registryRole = served.RegistryARN
				p.engines = slices.Compact(slices.Sorted(slices.Values(append(p.engines, splitList(served.Envelope.Engines)...))))
			}
		}
	}
	for _, app := range a.Apps {
		if p := byName[app.Project]; p != nil {
			p.apps = append(p.apps, app)
		}
	}
	for _, arn := range config.Names(a.Stores) {
		if p := byName[a.Stores[arn]]; p != nil {
			p.stores = append(p.stores, arn)
		}
	}
	for _, alias := range config.Names(a.Keys) {
		if p := byName[a.Keys[alias].Project]; p != nil {
			p.keys = append(p.keys, alias)
		}
	}
	for _, arn := range config.Names(a.Roles) {
		below, isWorkload := strings.CutPrefix(arn, a.Want.Scope.RoleARN(names.WorkloadPath))
		owner, _, _ := strings.Cut(below, "/")
		if p, role := byName[owner], a.Roles[arn]; isWorkload && p != nil && (role.Boundary != a.boundaryARN() || role.Tags[names.ProjectTag] != owner) {
			p.rogues = append(p.rogues, a.inPod(a.role(arn), p.clusters[0], owner, "any"))
		}
	}
	return all
}

// rogue is a role with *:* inline, in a session that has no origin yet.
func (p *project) rogue() actor {
	return p.sessionOf(p.workloadRole(p.name).arn, Role{Tags: model.Tags{names.ProjectTag: p.name}, Boundary: p.boundaryARN()}).almighty()
}

// everyEngine lists the whole catalog: what a project may not order, it must not reach either.
func everyEngine() []string { return config.Names(catalog.Engines()) }

// use returns the probes of reading, or of writing, a store.
func use(who actor, allowed bool, engine string, store target, object string, write bool) (probes []probe) {
	e := catalog.Engines()[engine]
	list := e.Read
	if write {
		list = e.Write
	}
	for _, action := range actionsOf(engine, list) {
		// The deployer must read these settings too, so they don't count as data.
		if !allowed && (slices.Contains(actionsOf(engine, e.Build), action) || action == "s3:GetBucketLocation") {
			continue
		}
		what := store.object(object)
		if strings.Contains(action, "Bucket") {
			what = store.with("s3:prefix", object)
		}
		probes = append(probes, probe{who, action, what, allowed})
	}
	return probes
}

// noData returns the probes of an actor that may neither read nor write a store.
func noData(who actor, engine string, store target) []probe {
	return append(use(who, false, engine, store, "any", false), use(who, false, engine, store, "any", true)...)
}

// each joins the probes of every item.
func each[T any](items []T, probes func(T) []probe) (all []probe) {
	for _, item := range items {
		all = append(all, probes(item)...)
	}
	return all
}
