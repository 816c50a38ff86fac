package model

import (
	"maps"
	"slices"
	"strings"

	"refplat.org/bootstrap/internal/boundary"
	"refplat.org/bootstrap/internal/catalog"
	"refplat.org/bootstrap/internal/config"
	"refplat.org/bootstrap/internal/names"
)

// Cluster is the control plane that one cluster should run.
type Cluster struct {
	Name       string
	Context    string
	Issuers    []string // the cluster must sign with one of them
	Retired    bool
	Crossplane config.Crossplane
	Values     Values
}

// Values are the values of all our charts. Their JSON names are stored in
// users' Helm releases.
type Values struct {
	APIGroup     string         `json:"apiGroup"`
	APIs         []string       `json:"apis"`
	Shared       bool           `json:"shared"` // someone else runs Crossplane
	Authors      config.Authors `json:"authors"`
	PolicyEngine string         `json:"policyEngine"`
	Stages       []string       `json:"stages"`
	Packages     Packages       `json:"packages"`
	Constants    Constants      `json:"constants"`
	Projects     []Project      `json:"projects"`
}

// Packages says which Crossplane packages run, and where they come from.
type Packages struct {
	Registry    string   `json:"registry"`
	ProviderAWS string   `json:"providerAWS"`
	Function    string   `json:"function"`
	Services    []string `json:"services"`
	Kinds       []string `json:"kinds"` // the managed resource kinds to activate
}

// Constants are what Compositions know of the cluster.
type Constants struct {
	Prefix       string        `json:"prefix"`
	Partition    string        `json:"partition"`
	AccountID    string        `json:"accountId"`
	Region       string        `json:"region"`
	DNSSuffix    string        `json:"dnsSuffix"`
	Issuers      []string      `json:"issuers"` // without the scheme
	EKSName      string        `json:"eksName"`
	EKSARN       string        `json:"eksArn"`
	BoundaryARN  string        `json:"boundaryArn"`
	BreakGlass   []string      `json:"breakGlass"` // who may administer a key besides its deployer
	Auditors     []string      `json:"auditors"`   // who may read a key's policy and tags
	Environments *Environments `json:"environments,omitempty"`
	Adoption
}

// Project is a project that the cluster serves.
type Project struct {
	Name            string    `json:"name"`
	Namespace       string    `json:"namespace"`
	DeployerARN     string    `json:"deployerArn"`
	Namespaces      []string  `json:"namespaces"` // its apps', besides <name> and <name>-…
	ExistingBuckets []string  `json:"existingBuckets"`
	RegistryARN     string    `json:"registryArn,omitempty"`
	Envelope        *Envelope `json:"envelope,omitempty"`
}

// Cluster works out a cluster's control plane from its account's facts.
func (p *Platform) Cluster(name string, facts Facts) Cluster {
	c := p.Config.Clusters[name]
	account, scope, id := p.Config.Accounts[c.Account], p.Scope(c.Account, facts), p.identity(name, facts)

	constants := Constants{
		Prefix: scope.Prefix, Partition: scope.Partition, AccountID: scope.Account,
		Region: account.Region, DNSSuffix: dnsSuffix(account.Region),
		EKSName: c.EKS, EKSARN: id.EKS,
		BoundaryARN: scope.PolicyARN(scope.Boundary()),
		BreakGlass:  []string{scope.IAM("root")},
		Auditors:    p.auditors(c.Account, scope),
		Adoption:    p.adoption(name, facts),
	}
	if account.AccessRole != "" {
		constants.BreakGlass = append(constants.BreakGlass, scope.RoleARN(account.AccessRole))
	}
	for _, issuer := range id.Issuers {
		constants.Issuers = append(constants.Issuers, names.IssuerKey(issuer))
	}
	projects := []Project{}
	for _, project := range p.served(name) {
		projects = append(projects, Project{
			Name: project, Namespace: names.ProjectNamespace(project), DeployerARN: scope.DeployerARN(project),
			Namespaces:      append([]string{}, p.Config.Projects[project].Namespaces...),
			ExistingBuckets: append([]string{}, p.Config.Projects[project].ExistingBuckets...),
		})
	}
	crossplane := c.Crossplane
	if !strings.Contains(crossplane.Chart, "://") {
		crossplane.Chart = p.Config.Path(crossplane.Chart)
	}
	cluster := Cluster{
		Name: name, Context: c.Context, Issuers: id.Issuers, Retired: c.Retired, Crossplane: crossplane,
		Values: Values{
			APIGroup: p.Config.APIGroup, APIs: c.APIs, Shared: !*crossplane.Install,
			Authors: c.Authors, PolicyEngine: c.PolicyEngine, Stages: c.Stages,
			Packages: packages(c, id.Environments), Constants: constants, Projects: projects,
		},
	}
	if id.Environments != nil {
		p.addEnvironments(&cluster.Values, c, facts)
	}
	return cluster
}

// backupStoreKinds are the managed resources of a BackupStore, besides its writers' identities.
var backupStoreKinds = map[string][]string{
	"kms": {"aliases", "keys"},
	"s3": {
		"bucketlifecycleconfigurations", "bucketobjectlockconfigurations", "bucketownershipcontrols", "bucketpolicies",
		"bucketpublicaccessblocks", "buckets", "bucketserversideencryptionconfigurations", "bucketversionings",
	},
}

// packages installs only the providers, and activates only the kinds, that the
// cluster's APIs can compose.
func packages(c *config.Cluster, env *boundary.Environments) Packages {
	kinds := map[string][]string{"iam": {"rolepolicies", "roles"}}
	if c.EKS != "" {
		kinds["eks"] = []string{"podidentityassociations"}
	}
	if slices.Contains(c.APIs, config.APIBackupStore) {
		maps.Copy(kinds, backupStoreKinds)
	}
	if env != nil {
		kinds["ecr"] = []string{"lifecyclepolicies", "repositories", "repositorypolicies"}
		for _, engine := range env.Engines {
			kinds[engine] = distinct(slices.Concat(kinds[engine], catalog.Engines()[engine].Managed))
		}
	}
	x := c.Crossplane
	out := Packages{Registry: x.Registry, ProviderAWS: x.Versions.ProviderAWS, Function: x.Versions.Function, Services: config.Names(kinds)}
	for _, service := range out.Services {
		for _, plural := range kinds[service] {
			out.Kinds = append(out.Kinds, plural+"."+service+".aws.m.upbound.io")
		}
	}
	return out
}
