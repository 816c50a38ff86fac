package model

import (
	"regexp"
	"slices"
	"strings"

	"refplat.org/bootstrap/internal/catalog"
	"refplat.org/bootstrap/internal/config"
)

// policiesPerRole is IAM's default quota of managed policies on one role.
const policiesPerRole = 10

// An entry's own lists say what is data and what destroys. These catch what a list leaves out by mistake.
var (
	soundsDestructive = regexp.MustCompile(`(?i)^(admin|batch|force)?(delete|destroy|purge|terminate|truncate|erase)`)
	soundsLikeCopy    = regexp.MustCompile(`(?i)^(export|copy|restore|download|replicate|share)|^(create|start)\w*(snapshot|backup|export|replica)`)
	soundsLikeSetting = regexp.MustCompile(`(?i)^(describe|list)|^get\w*(attributes|configuration|settings)$`)
	soundsLikeWrite   = regexp.MustCompile(`(?i)^(admin|batch)?(put|write|update|send|publish|upload)`)
)

// checkEngines refuses an entry of the user's that would break a guarantee, whether or not an envelope allows it yet.
func (p *Platform) checkEngines(c *config.Checker) {
	for _, e := range c.Catalog().Own().Sorted() {
		key := config.EngineKey(e.Name)
		checkService(c, key, e)
		checkComplete(c, key, e)
		for list, check := range map[string]struct {
			actions []string
			breach  func(catalog.Engine, string) breach
		}{"build": {e.Build, breachByBuilding}, "read": {e.Read, breachByReading}, "write": {e.Write, breachByUsing}, "metadata": {e.Metadata, breachByMetadata}} {
			for i, action := range check.actions {
				check.breach(e, action).refuse(c, config.Item(key+"."+list, i))
			}
		}
	}
}

func checkService(c *config.Checker, key string, e catalog.Engine) {
	// A database's password is in Secrets Manager, which an engine's limits would close to its service.
	if slices.Contains(closedServices, e.Name) || slices.Contains([]string{"kms", "rds-db", "secretsmanager"}, e.Name) {
		c.Failf(key, "%s decides who has access, or holds the platform's own resources, so it can't be an engine", e.Name)
	}
	provider := e.ProviderName()
	taken := slices.ContainsFunc(slices.Concat(config.BuiltInEngines().Sorted(), c.Catalog().Sorted()), func(other catalog.Engine) bool {
		return other.Name != e.Name && other.ProviderName() == provider
	})
	if taken || provider == "kms" || slices.Contains(closedServices, provider) {
		c.Failf(key+".provider", "the kinds of %s are the platform's or another engine's; name this service's own provider", provider)
	}
}

func checkComplete(c *config.Checker, key string, e catalog.Engine) {
	if e.ARN == "" {
		c.Failf(key+".arn", "is required: give what follows the account in a store's ARN, such as stream/NAME")
	}
	for list, items := range map[string][]string{"managed": e.Managed, "build": e.Build, "read": e.Read, "write": e.Write, "destroy": e.Destroy} {
		if len(items) == 0 {
			c.Failf(key+"."+list, "is required, with at least one item")
		}
	}
	if len(e.Tag()) == 0 || len(e.Untag()) == 0 {
		c.Failf(key+".build", "needs the actions that add and remove tags, such as TagResource and UntagResource, since the provider tags every store")
	}
}

// lists reports whether an action is in a list. IAM ignores case.
func lists(actions []string, action string) bool {
	return slices.ContainsFunc(actions, func(listed string) bool { return strings.EqualFold(listed, action) })
}

func breachByBuilding(e catalog.Engine, action string) breach {
	switch {
	case lists(e.Write, action):
		return breach{"deployer-no-data", action + " is in write too, and a deployer never uses data"}
	case lists(e.Read, action) && !lists(e.Metadata, action):
		return breach{"deployer-no-data", action + " is in read too; if it shows only settings, list it in metadata"}
	case lists(e.Destroy, action), soundsDestructive.MatchString(action) && !lists(e.Untag(), action):
		return breach{"deployer-no-deletion", action + " destroys, and a store outlives its claim"}
	case lists(e.Copy, action), soundsLikeCopy.MatchString(action):
		return breach{"deployer-no-copies", action + " copies data"}
	case changesAccess.MatchString(strings.ToLower(":"+action)) && !e.OwnPolicy:
		return breach{"deployer-no-data", action + " could open a store to others; if the template gives each store a policy, set ownPolicy, so that verify tests it"}
	}
	return breach{}
}

func breachByUsing(e catalog.Engine, action string) breach {
	lower := strings.ToLower(e.Name + ":" + action)
	switch {
	case lists(e.Destroy, action), lists(e.Copy, action):
		return breach{"app-never-builds", action + " is in destroy or copy too, and an app only uses its data"}
	case len(e.Build) > 0 && strings.EqualFold(action, "Delete"+strings.TrimPrefix(e.Build[0], "Create")):
		return breach{"app-never-builds", action + " deletes the store itself; list it in destroy"}
	case changesAccess.MatchString(lower), runsAsAnother.MatchString(lower):
		return breach{"app-never-builds", action + " could change who has access, or act as another identity"}
	}
	return breach{}
}

func breachByReading(e catalog.Engine, action string) breach {
	if b := breachByUsing(e, action); b.guarantee != "" || !soundsLikeWrite.MatchString(action) {
		return b
	}
	return breach{"app-access", action + " writes, and a service with the access read would get it; list it in write"}
}

func breachByMetadata(e catalog.Engine, action string) breach {
	if !lists(e.Read, action) || !soundsLikeSetting.MatchString(action) {
		return breach{"deployer-no-data", "metadata takes only actions of read that describe, list or get settings, and " + action + " is not one"}
	}
	return breach{}
}

// ownEnginesIn returns the names of the user's engines that an account's policies allow.
func (p *Platform) ownEnginesIn(account string) []string {
	var allowed []string
	for _, cluster := range p.clusters[account] {
		for _, team := range p.Teams(cluster) {
			allowed = append(allowed, p.Config.Projects[team].Envelope.Resources.AllowedEngines...)
		}
	}
	return config.Names(p.Config.Catalog().Own().Only(allowed))
}
