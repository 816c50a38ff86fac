package verify

import (
	"path"
	"slices"
	"strings"

	"refplat.org/bootstrap/internal/model"
	"refplat.org/bootstrap/internal/names"
	"refplat.org/bootstrap/internal/policy"
)

// This file makes the callers and resources that guarantees speak of.

// Made-up accounts: one in the organization, and one outside it.
const (
	insideAccount  = "000000000001"
	outsideAccount = "000000000002"
)

func (a *Account) member(arn string) actor {
	who := actor{Principal: policy.Role(arn), local: policy.AccountOf(arn) == a.Want.Scope.Account}
	if a.Organization != "" {
		who.Principal = who.InOrg(a.Organization)
	}
	return who
}

// role returns a session of a role that should exist.
func (a *Account) role(arn string) actor {
	role, ok := a.Roles[arn]
	who := a.sessionOf(arn, role)
	if !ok {
		who.err = missing("role", arn)
	}
	return who
}

func (a *Account) sessionOf(arn string, role Role) actor {
	who := a.member(arn)
	who.Principal, who.identity = who.Tags(role.Tags), slices.Clip(role.Inline)
	managed := func(arn string) policy.Named {
		found, ok := a.Policies[arn]
		if !ok {
			who.err = missing("policy", arn)
		}
		return found
	}
	for _, attached := range role.Attached {
		who.identity = append(who.identity, managed(attached))
	}
	if role.Boundary != "" {
		who.boundary = new(managed(role.Boundary))
	}
	return who
}

func (a *Account) boundaryARN() string { return a.Want.Scope.PolicyARN(a.Want.Scope.Boundary()) }

// admin is an administrator of the account whom the config doesn't name.
func (a *Account) admin() actor { return a.member(a.Want.Scope.RoleARN("any-admin")).almighty() }

// insider is an administrator of another account of the organization.
func (a *Account) insider() actor {
	return a.member(a.Want.Scope.In(insideAccount).RoleARN("any-admin")).almighty()
}

func (a *Account) outsider() actor {
	return outside(a.Want.Scope.In(outsideAccount).RoleARN("outsider"))
}

func outside(arn string) actor {
	return actor{Principal: policy.Role(arn).InOrg("o-outside")}.almighty()
}

func anonymous() actor { return actor{Principal: policy.Anonymous()} }

func service(name string) actor { return actor{Principal: policy.Service(name)} }

func (a *Account) token(issuer, namespace, serviceAccount, audience string) actor {
	subject := names.Subject(namespace, serviceAccount)
	return actor{Principal: policy.WebIdentity(a.Want.Scope.ProviderARN(issuer), subject, audience)}.supposing(subject + " for " + audience)
}

func podTags(c model.Cluster, namespace, serviceAccount string) model.Tags {
	return model.Tags{"eks-cluster-arn": c.Values.Constants.EKSARN, "kubernetes-namespace": namespace, "kubernetes-service-account": serviceAccount}
}

// inPod returns a role's session as a cluster gives it to a pod.
func (a *Account) inPod(who actor, c model.Cluster, namespace, serviceAccount string) actor {
	if c.Values.Constants.EKSARN != "" {
		who.Principal = who.Tags(podTags(c, namespace, serviceAccount))
		return who.supposing("in a pod of " + namespace)
	}
	return a.byToken(who, c.Issuers[0], namespace, serviceAccount)
}

func (a *Account) byToken(who actor, issuer, namespace, serviceAccount string) actor {
	who.Principal = who.Via(a.Want.Scope.ProviderARN(issuer), names.Subject(namespace, serviceAccount), names.Audience)
	return who.supposing("by a token of " + namespace + " from " + issuer)
}

func (a *Account) cluster(name string) model.Cluster {
	return a.Clusters[slices.IndexFunc(a.Clusters, func(c model.Cluster) bool { return c.Name == name })]
}

func (a *Account) app(app App) actor {
	return a.inPod(a.role(app.Role), a.cluster(app.Cluster), app.Namespace, app.ServiceAccount)
}

// resource returns a resource that should exist, with its real policy.
func (a *Account) resource(arn string) target {
	found, ok := a.Resources[arn]
	t := target{arn: arn, policy: found.Policy, err: found.Hidden}.having(found.Tags)
	if !ok {
		t.err = missing("resource", arn)
	}
	return t
}

func (a *Account) key(alias string) target {
	key, ok := a.Keys[alias]
	if !ok {
		return target{arn: alias, err: missing("key", alias)}
	}
	return a.resource(key.ARN)
}

// trustOf returns a role that should exist, as what is assumed.
func (a *Account) trustOf(arn string) target {
	role, ok := a.Roles[arn]
	t := target{arn: arn, policy: &policy.Named{Name: path.Base(arn), Document: role.Trust}}.having(role.Tags)
	if !ok {
		t.err = missing("role", arn)
	}
	return t
}

// store returns a made-up store of a project, with no policy.
func (a *Account) store(engine, project string) target {
	return target{arn: storeARN(a.Want, engine, a.Want.Scope.Stem(project)+"-any")}.having(model.Tags{names.ProjectTag: project})
}

// plainKey returns a made-up key with KMS's default policy, which leaves all to IAM.
func (a *Account) plainKey() target {
	s := a.Want.Scope
	return target{arn: s.Regional("kms", a.Want.Region, "key/any"), policy: &policy.Named{Name: "KMS's default", Document: policy.New(policy.Statement{
		Effect: policy.Allow, Principal: policy.Principals{"AWS": {s.IAM("root")}}, Action: policy.Values{"kms:*"}, Resource: everything,
	})}}
}

func (a *Account) keyOf(project string) target {
	return a.plainKey().having(model.Tags{names.ProjectTag: project})
}

// through makes a request on a key one that a service sends for its caller.
func (a *Account) through(key target, service string) target {
	return key.with("kms:ViaService", service+"."+a.Want.Region+".amazonaws.com")
}

// workloadRole returns a made-up role that a project's deployer could have made.
func (a *Account) workloadRole(project string) target {
	s := a.Want.Scope
	return target{arn: s.RoleARN(names.WorkloadPath + project + "/" + s.Stem(project) + "-any")}.having(model.Tags{names.ProjectTag: project})
}

func (a *Account) bounded(role target) target {
	return role.with("iam:PermissionsBoundary", a.boundaryARN())
}

func (a *Account) repository(team string) target {
	return target{arn: a.Want.Scope.Regional("ecr", a.Want.Region, "repository/team-"+team+"/any")}
}

// prefixed turns a list of names into actions of a service.
func prefixed(service, list string) []string { return actionsOf(service, strings.Fields(list)) }

func actionsOf(service string, lists ...[]string) (actions []string) {
	for _, name := range slices.Concat(lists...) {
		actions = append(actions, service+":"+name)
	}
	return actions
}
