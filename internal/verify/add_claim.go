package verify

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"refplat.org/bootstrap/internal/catalog"
	"refplat.org/bootstrap/internal/claims"
	"refplat.org/bootstrap/internal/config"
	"refplat.org/bootstrap/internal/model"
	"refplat.org/bootstrap/internal/names"
	"refplat.org/bootstrap/internal/policy"
	"refplat.org/bootstrap/internal/support/recast"
)

// This file adds a claim to an account. The policies are read from the objects that
// the claim composes, and the intended access from the claim's spec. Neither is derived
// from the other, so a mistake in a Composition shows as a broken guarantee.

// managed is the part of a managed resource that bears on access.
type managed struct {
	APIVersion, Kind string
	Metadata         struct {
		Namespace   string
		Annotations map[string]string
	}
	Spec struct {
		ManagementPolicies []string
		ForProvider        struct {
			Name, Identifier, Path, Role, Bucket, ResourceARN string
			PermissionsBoundary, AssumeRolePolicy, Policy     string
			TargetKeyID                                       string
			Tags                                              model.Tags
		}
	}
}

func (m managed) service() string { return strings.Split(m.APIVersion, ".")[0] }

func (m managed) observed() bool { return slices.Equal(m.Spec.ManagementPolicies, []string{"Observe"}) }

// name is the resource's name in AWS.
func (m managed) name() string {
	return cmp.Or(m.Spec.ForProvider.Name, m.Spec.ForProvider.Identifier, m.Metadata.Annotations["crossplane.io/external-name"])
}

// An addedClaim is a claim that is being added to an account.
type addedClaim struct {
	*Account
	cluster, name string
	region        string // the cluster's
	store         claims.BackupStore
	env           claims.Environment
	parts         map[string]managed // by key
}

func (a *Account) addClaim(from claims.Composed) error {
	c := addedClaim{
		Account: a, cluster: from.Cluster, name: from.Claim.GetName(), region: a.cluster(from.Cluster).Values.Constants.Region,
		store: from.Spec.Store, env: from.Spec.Environment, parts: map[string]managed{},
	}
	for key, o := range from.Objects {
		if !strings.Contains(o.GetAPIVersion(), ".aws.m.upbound.io/") {
			continue
		}
		var m managed
		if err := recast.Into(o.Object, &m); err != nil {
			return err
		}
		c.parts[key] = m
	}
	for _, key := range config.Names(c.parts) {
		if err := c.addPart(c.parts[key]); err != nil {
			return fmt.Errorf("%s: %w", key, err)
		}
	}
	c.addWriters()
	c.addServices()
	c.addFeeds()
	return nil
}

func (c addedClaim) roleARN(m managed) string {
	return c.Want.Scope.RoleARN(m.Spec.ForProvider.Path + m.name())
}

func (c addedClaim) storeARN(engine, name string) string {
	return c.storeIn(c.region, engine, name)
}

// storeIn returns the ARN of a store in a region.
func (a *Account) storeIn(region, engine, name string) string {
	scope := a.Want.Scope
	if engine == "s3" {
		return scope.S3(name)
	}
	return scope.Regional(engine, region, strings.ReplaceAll(a.Catalog[engine].ARN, "NAME", name))
}

func (c addedClaim) addPart(m managed) (err error) {
	f := m.Spec.ForProvider
	var document policy.Document
	// A repository lies in the registry's account, and its lifecycle policy is no IAM policy. A subscription and a database have no policy.
	if m.service() == "ecr" || m.service() == catalog.Database || m.Kind == "TopicSubscription" {
		return nil
	}
	if text := cmp.Or(f.Policy, f.AssumeRolePolicy); text != "" {
		if document, err = policy.Parse(text); err != nil {
			return err
		}
	}
	var arn string
	switch m.service() + " " + m.Kind {
	case "iam Role":
		role := c.Roles[c.roleARN(m)]
		role.Tags, role.Trust, role.Boundary = f.Tags, document, f.PermissionsBoundary
		c.Roles[c.roleARN(m)] = role
	case "iam RolePolicy":
		for _, other := range c.parts {
			if other.Kind == "Role" && other.name() == f.Role {
				role := c.Roles[c.roleARN(other)]
				role.Inline = []policy.Named{{Name: m.name(), Document: document}}
				c.Roles[c.roleARN(other)] = role
			}
		}
	case "kms Key":
		if m.observed() {
			return nil // Its policy isn't the one that is composed.
		}
		arn = c.Want.Scope.Regional("kms", c.region, "key/"+m.name())
		c.Keys[c.KeyName(c.region, "alias/"+c.parts["key-alias"].name())] = Key{Project: c.store.Project, ARN: arn, Bucket: c.Want.Scope.S3(c.parts["bucket"].name())}
	default:
		if engine, found := c.Catalog.OfProvider(m.service()); found {
			arn = cmp.Or(f.ResourceARN, c.storeARN(engine.Name, cmp.Or(f.Bucket, m.name())))
		}
	}
	if arn == "" {
		return nil
	}
	if m.service() == "s3" {
		c.Buckets[arn] = c.region
	}
	resource := c.Resources[arn]
	if f.Tags != nil {
		resource.Tags = f.Tags
	}
	if f.Policy != "" && m.Kind != "Key" {
		c.Stores[arn] = strings.TrimPrefix(m.Metadata.Namespace, names.ProjectNamespace(""))
	}
	if f.Policy != "" {
		resource.Policy = &policy.Named{Name: path.Base(arn[strings.LastIndex(arn, ":")+1:]), Document: document}
	}
	c.Resources[arn] = resource
	return nil
}

// addApp adds an app on its cluster, and again on each standby that would take its claim.
func (c addedClaim) addApp(api string, app App) {
	c.Apps = append(c.Apps, app)
	for _, cluster := range c.Clusters {
		v := cluster.Values
		serves := slices.ContainsFunc(v.Projects, func(p model.Project) bool { return p.Name == app.Project })
		takesStage := c.env.Stage == "" || slices.Contains(v.Stages, c.env.Stage)
		if v.Constants.Standby && v.Constants.Region == c.region && serves && takesStage && slices.Contains(v.APIs, api) {
			app.Cluster = cluster.Name
			c.Apps = append(c.Apps, app)
		}
	}
}

func (c addedClaim) addWriters() {
	bucket := c.parts["bucket"].name()
	for _, name := range config.Names(c.store.Writers) {
		role, w := c.parts["role."+name], c.store.Writers[name]
		grant := Grant{Engine: "s3", Store: c.Want.Scope.S3(bucket), Prefix: w.Prefix, Read: w.Reads(), Write: true, Lists: w.ListBucket}
		grant.Observed = c.parts["bucket"].observed()
		if alias, ok := c.parts["key-alias"]; ok {
			grant.Key = c.KeyName(c.region, "alias/"+alias.name())
		}
		c.addApp(config.APIBackupStore, App{
			Project: c.store.Project, Role: c.roleARN(role), Cluster: c.cluster,
			Namespace: w.ServiceAccount.Namespace, ServiceAccount: w.ServiceAccount.Name, Grants: []Grant{grant},
		})
	}
}

func (c addedClaim) addServices() {
	var key string
	if c.env.Regulated() {
		key = c.KeyName(c.region, c.Want.Scope.TeamKeyAlias(c.env.Team))
	}
	services := config.Names(c.env.Services)
	for _, name := range services {
		role, composed := c.parts["role."+name]
		if !composed {
			continue
		}
		app := App{
			Project: c.env.Team, Role: c.roleARN(role), Cluster: c.cluster,
			Namespace: c.name, ServiceAccount: c.env.AccountOf(name),
		}
		for _, other := range services {
			s := c.env.Services[other]
			shared := c.env.AccountOf(other) == app.ServiceAccount
			app.Raw = app.Raw || shared && s.HasRawStatements()
			if shared {
				app.Named = append(app.Named, s.Grants...)
			}
			for _, resource := range config.Names(s.Resources) {
				grants := c.grantsOn(resource, app.ServiceAccount, key)
				if s.Resources[resource].Engine == catalog.Database {
					app.Logins = append(app.Logins, grants...)
				} else {
					app.Grants = append(app.Grants, grants...)
				}
			}
		}
		c.addApp(config.APIEnvironment, app)
	}
}

// grantsOn returns what a service account is meant to have of a resource, and of its dead-letter queue.
func (c addedClaim) grantsOn(name, serviceAccount, key string) []Grant {
	r := c.env.Resource(name)
	grant := Grant{Engine: r.Engine, Store: c.resourceARN(name, ""), Key: key}
	for _, service := range c.env.ServicesOf(serviceAccount) {
		s := c.env.Services[service]
		access := cmp.Or(s.Resources[name].Access, s.Uses[name])
		grant.Read, grant.Write = grant.Read || access.Reads(), grant.Write || access.Writes()
	}
	if !r.HasDeadLetters() {
		return []Grant{grant}
	}
	return []Grant{grant, {Engine: r.Engine, Store: c.resourceARN(name, ".dlq"), Key: key, Read: grant.Read}}
}

// resourceARN takes the name of an environment's resource, and what ends the key of one of its parts.
func (c addedClaim) resourceARN(name, suffix string) string {
	r := c.env.Resource(name)
	part := r.Engine + "." + name
	if r.FIFO() {
		part += ".fifo"
	}
	return c.storeARN(r.Engine, c.parts[part+suffix].name())
}
