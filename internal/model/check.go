package model

import (
	"path"
	"slices"
	"strings"

	"refplat.org/bootstrap/internal/boundary"
	"refplat.org/bootstrap/internal/config"
	"refplat.org/bootstrap/internal/names"
)

const (
	managedPolicySize = boundary.ManagedPolicySize
	// longestStem leaves a 63-character bucket name room for its hash, which
	// also keeps a deployer's name within IAM's 64.
	longestStem = 54
	// workloadRoles is the least that a project needs besides its deployer.
	workloadRoles = 1
)

// Check finds what only the worked-out model shows: names that collide, and
// sizes and counts beyond AWS's limits. Pass it to config.Load.
func Check(c *config.Checker) {
	p := New(c.Config)
	p.checkProjectNames(c)
	p.checkNamespaces(c)
	p.checkEngines(c)
	p.checkGrants(c)
	for _, name := range config.Names(c.Accounts) {
		p.checkLimits(c, name)
	}
	p.checkGuardrails(c)
	p.checkUserPolicies(c)
	p.checkEnvironments(c)
	p.checkDatabases(c)
	p.checkAdoption(c)
	p.checkAddedProviders(c)
	p.checkPlaces(c)
}

// owner returns the project whose pattern covers a name, if any.
func (p *Platform) owner(name string) (string, bool) {
	for ; name != ""; name = name[:max(0, strings.LastIndex(name, "-"))] {
		if _, ok := p.Config.Projects[name]; ok {
			return name, true
		}
	}
	return "", false
}

func (p *Platform) checkProjectNames(c *config.Checker) {
	for _, reserved := range []string{"sthree", "amzn-s3-demo"} {
		if names.Under(c.Prefix, reserved) {
			c.Failf("prefix", "S3 reserves bucket names that start with %s-; choose another prefix", reserved)
		}
	}
	scope := p.StateScope(Facts{})
	bucket := scope.StateBucket(c.State.Bucket)
	for _, project := range config.Names(c.Projects) {
		key, stem := "projects."+project, scope.Stem(project)
		if other, ok := p.owner(project[:max(0, strings.LastIndex(project, "-"))]); ok {
			c.Failf(key, "project %s could reach everything of %s, whose name is its own plus a dash; rename one, as in %s",
				other, project, strings.Replace(project, other+"-", other, 1))
		}
		if len(stem) > longestStem {
			c.Failf(key, "%s has %d characters, and bucket and role names leave room for %d; shorten the name", stem, len(stem), longestStem)
		}
		if c.State.Local == "" && names.Under(bucket, stem) {
			c.Failf(key, "this project's deployer could reach the state bucket %s; rename the project or set another state.bucket", bucket)
		}
		if names.Under(scope.DeployerRole(project), stem) {
			c.Failf(key, "this project's roles could take a deployer's name, such as %s; rename the project", scope.DeployerRole(project))
		}
	}
	for _, role := range slices.Concat(p.accessRoles, p.readRoles, []string{scope.CIRole("apply")}) {
		rest, underPrefix := strings.CutPrefix(strings.ToLower(path.Base(role)), c.Prefix+"-")
		if project, owned := p.owner(rest); underPrefix && owned {
			c.Failf("projects."+project, "this project's roles could take the name of the role %s; rename one of them", role)
		}
	}
}

func (p *Platform) checkNamespaces(c *config.Checker) {
	system := []string{"default", "kube-system", "kube-public", "kube-node-lease", "argocd", "kyverno", c.Crossplane.Namespace}
	if c.GitOps != nil {
		system = append(system, c.GitOps.Namespace)
	}
	for _, cluster := range c.Clusters {
		system = append(system, cluster.Crossplane.Namespace)
	}
	for project := range c.Projects {
		system = append(system, names.ProjectNamespace(project))
	}
	slices.Sort(system)
	system = slices.Compact(system)
	for _, namespace := range system {
		if project, ok := p.owner(namespace); ok {
			c.Failf("projects."+project, "a project owns the namespaces that start with its name, here the system's %s; rename the project", namespace)
		}
	}

	listed := map[string]string{}
	for _, project := range config.Names(c.Projects) {
		for i, namespace := range c.Projects[project].Namespaces {
			key := config.Item("projects."+project+".namespaces", i)
			other, taken := listed[namespace]
			if !taken {
				other, taken = p.owner(namespace)
			}
			if taken && other != project {
				c.Failf(key, "namespace %s belongs to project %s; give each namespace to one project", namespace, other)
			}
			if _, found := slices.BinarySearch(system, namespace); found {
				c.Failf(key, "%s is a system namespace; run the app in a namespace of its own", namespace)
			}
			listed[namespace] = project
		}
	}
}

func (p *Platform) checkLimits(c *config.Checker, name string) {
	a, key, quotas := p.Account(name, Facts{}), "accounts."+name, c.Accounts[name].Quotas
	if !p.checkTagKeys(c, a) {
		return
	}
	for _, role := range a.Roles {
		if size := len(role.Trust.JSON()); size > quotas.TrustPolicySize {
			if role.Tags[names.ProjectTag] == "" {
				c.Failf("ci", "role %s would have a trust policy of %d characters, and IAM allows %d; list fewer subjects", role.Name, size, quotas.TrustPolicySize)
				continue
			}
			if role.Name == a.Scope.RegistryRole(role.Tags[names.ProjectTag]) {
				c.Failf(key+".quotas.trustPolicySize",
					"role %s would name its accounts in %d characters, and IAM allows %d; give them guardrails and a few shared units, or have AWS raise the quota and set it here",
					role.Name, size, quotas.TrustPolicySize)
				continue
			}
			c.Failf(key+".quotas.trustPolicySize",
				"role %s would trust %d issuers in %d characters, and IAM allows %d (about four EKS clusters at the default quota); serve its project from fewer clusters in this account, or have AWS raise the quota and set it here",
				role.Name, len(role.Trust.Statement), size, quotas.TrustPolicySize)
		}
	}
	p.checkPolicyRoom(c, a)
	if need := len(a.Roles) + len(a.Workloads)*workloadRoles; need > quotas.Roles {
		c.Failf(key+".quotas.roles", "%d projects need at least %d roles, and IAM allows %d; have AWS raise the quota and set it here", len(a.Workloads), need, quotas.Roles)
	}
	if len(a.Providers) > quotas.OIDCProviders {
		c.Failf(key+".quotas.oidcProviders", "%d issuers, and IAM allows %d; have AWS raise the quota and set it here", len(a.Providers), quotas.OIDCProviders)
	}
}

// checkPolicyRoom refuses policies that are too large or too many for IAM, and names what is likeliest to have filled them.
func (p *Platform) checkPolicyRoom(c *config.Checker, a Account) {
	key, engines := "accounts."+a.Name, p.ownEnginesIn(a.Name)
	blameEngines := func(what string, has, limit int) {
		c.Failf(key, "has no room for all of the engines %s: %s would be %d, and IAM allows %d; allow fewer engines or grants in this account's envelopes, shorten the engines' lists of actions, or move projects to another account",
			strings.Join(engines, ", "), what, has, limit)
	}
	for _, policy := range a.Policies {
		size := len(policy.Document.JSON())
		if size <= managedPolicySize {
			continue
		}
		grants := p.grantsIn(a.Name)
		adopter, adopts := p.largestAdopter(a, policy)
		switch {
		case len(engines) > 0:
			blameEngines("the size of policy "+policy.Name, size, managedPolicySize)
		case len(grants) > 0 && policy.Name == a.Scope.Boundary():
			c.Failf(key, "its boundary is full: with the grants %s it would have %d characters, and IAM allows %d; allow fewer grants in this account's envelopes, shorten them, or move projects to another account",
				strings.Join(grants, ", "), size, managedPolicySize)
		case adopts:
			c.Failf("projects."+adopter+".existingBuckets",
				"policy %s of account %s names each existing bucket and each cluster, and would have %d characters, and IAM allows %d; list fewer buckets, or serve this project from another account",
				policy.Name, a.Name, size, managedPolicySize)
		default:
			c.Failf(key, "policy %s names this account's clusters and would have %d characters, and IAM allows %d; move clusters to another account",
				policy.Name, size, managedPolicySize)
		}
	}
	for _, role := range a.Roles {
		// Only the user's engines add policies without bound.
		if len(role.Policies) > policiesPerRole {
			blameEngines("the number of policies on role "+role.Name, len(role.Policies), policiesPerRole)
		}
	}
}
