// Package model turns a config, and the few facts that only AWS knows, into
// everything that should exist. Every command works from it. It does no I/O.
package model

import (
	"cmp"
	"slices"

	"refplat.org/bootstrap/internal/boundary"
	"refplat.org/bootstrap/internal/config"
	"refplat.org/bootstrap/internal/names"
)

// Platform is a config, indexed so that each account is cheap to work out.
type Platform struct {
	Config       *config.Config
	Tags         CompanyTags
	clusters     map[string][]string
	places       map[Place][]string // the projects that leave their identity there to us
	sortedPlaces []Place
	// The names, with their paths, of the roles that lead into accounts.
	accessRoles, readRoles []string
	// The accounts with environments of each project, by their registry's account.
	peers map[string]map[string][]string
}

// New indexes a config.
func New(cfg *config.Config) *Platform {
	p := &Platform{Config: cfg, Tags: companyTags(cfg), clusters: map[string][]string{}}
	for _, name := range config.Names(cfg.Clusters) {
		account := cfg.Clusters[name].Account
		p.clusters[account] = append(p.clusters[account], name)
	}
	if org := cfg.Organization; org != nil {
		p.accessRoles, p.readRoles = []string{org.AccessRole}, []string{org.ReadRole}
	}
	for _, a := range cfg.Accounts {
		p.accessRoles, p.readRoles = append(p.accessRoles, a.AccessRole), append(p.readRoles, a.ReadRole)
	}
	p.indexPeers()
	p.indexPlaces()
	p.accessRoles, p.readRoles = distinct(p.accessRoles), distinct(p.readRoles)
	return p
}

// distinct returns the values that aren't empty, sorted, once each.
func distinct(values []string) []string {
	return slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(values))), func(v string) bool { return v == "" })
}

// ManagementID returns the id of the organization's management account, or "" if it is unknown.
func (p *Platform) ManagementID(facts Facts) string {
	if org := p.Config.Organization; org != nil {
		return cmp.Or(org.RoleAccount(), facts.Management)
	}
	return facts.Management
}

// StateID returns the id of the account that holds the state bucket, or "" if it is unknown.
func (p *Platform) StateID(facts Facts) string {
	if name := p.Config.State.Account; name != "" {
		return p.configuredID(name)
	}
	return p.ManagementID(facts)
}

// StateScope returns the platform's place in that account.
func (p *Platform) StateScope(facts Facts) names.Scope {
	return p.ScopeOf(cmp.Or(p.StateID(facts), AccountPlaceholder))
}

// ClustersOf names an account's clusters, retired ones too, in order.
func (p *Platform) ClustersOf(account string) []string { return p.clusters[account] }

func (p *Platform) configuredID(entry string) string {
	if a := p.Config.Accounts[entry]; a != nil {
		return a.ID
	}
	return ""
}

// Scope returns the platform's place in an entry's account.
func (p *Platform) Scope(entry string, facts Facts) names.Scope {
	return p.resolver(entry, facts).scope(entry)
}

// ScopeOf returns the platform's place in the account with this id.
func (p *Platform) ScopeOf(id string) names.Scope {
	return names.Scope{Partition: config.Partition(p.Config.Region), Account: id, Prefix: p.Config.Prefix}
}

// identity returns one of the account's clusters as the policies see it.
func (r *resolver) identity(name string) boundary.Cluster {
	id := boundary.Cluster{Issuers: r.issuers(name), Namespace: r.Config.Clusters[name].Crossplane.Namespace}
	id.EKS, id.Environments = r.eksARN(name), r.features(name)
	return id
}

// eksARN is "" for a cluster that isn't on EKS.
func (r *resolver) eksARN(cluster string) string {
	c := r.Config.Clusters[cluster]
	if c.EKS == "" {
		return ""
	}
	return r.scope(c.Account).Regional("eks", r.Config.RegionOf(cluster), "cluster/"+c.EKS)
}

// served returns the projects that a cluster serves, sorted.
func (p *Platform) served(cluster string) []string {
	c := p.Config.Clusters[cluster]
	return slices.DeleteFunc(slices.Sorted(slices.Values(c.Projects)), func(name string) bool {
		project := p.Config.Projects[name]
		return c.Retired || project == nil || project.Retired
	})
}

// dnsSuffixes end the host names of each partition. A test holds them to the AWS SDK's.
var dnsSuffixes = map[string]string{
	"aws": "amazonaws.com", "aws-us-gov": "amazonaws.com", "aws-cn": "amazonaws.com.cn", "aws-eusc": "amazonaws.eu",
	"aws-iso": "c2s.ic.gov", "aws-iso-b": "sc2s.sgov.gov", "aws-iso-e": "cloud.adc-e.uk", "aws-iso-f": "csp.hci.ic.gov",
}

func dnsSuffix(region string) string { return dnsSuffixes[config.Partition(region)] }
