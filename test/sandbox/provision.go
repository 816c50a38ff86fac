package sandbox

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"os"

	"go.yaml.in/yaml/v3"
	"golang.org/x/sync/errgroup"
)

// platform is what a platform.yaml expects to exist before bootstrap runs. It is read
// apart from the product's own parser, so that a mistake there can't hide itself.
type platform struct {
	Region       string
	Organization *struct {
		AccessRole string `yaml:"accessRole"`
	}
	Accounts map[string]platformAccount
	Clusters map[string]platformCluster
}

type platformAccount struct {
	ID, Profile, Region string
	AccessRole          string `yaml:"accessRole"`
}

type platformCluster struct {
	Account, Issuer, EKS, Context string
	AdditionalIssuers             []string `yaml:"additionalIssuers"`
}

// Provision makes what a platform.yaml takes for granted: a way into each account
// that has an id, and each cluster, empty. Call it once. Cluster finds the clusters.
func (sb *Sandbox) Provision(ctx context.Context, configPath string) error {
	content, err := os.ReadFile(configPath)
	if err != nil {
		return err
	}
	var p platform
	if err := yaml.Unmarshal(content, &p); err != nil {
		return fmt.Errorf("%s: %w", configPath, err)
	}
	if err := sb.provisionAccounts(p); err != nil {
		return err
	}
	group, ctx := errgroup.WithContext(ctx)
	for name, cluster := range p.Clusters {
		group.Go(func() error { return sb.provisionCluster(ctx, p, name, cluster) })
	}
	return group.Wait()
}

// callerAccount returns the account of the default credentials: the management
// account, or, without an organization, the only one that names no other way in.
func (p platform) callerAccount() string {
	var candidates []string
	for _, account := range p.Accounts {
		if account.ID != "" && account.Profile == "" && account.AccessRole == "" {
			candidates = append(candidates, account.ID)
		}
	}
	if p.Organization == nil && len(candidates) == 1 {
		return candidates[0]
	}
	return ManagementAccount
}

func (sb *Sandbox) provisionAccounts(p platform) error {
	caller, defaultRole := p.callerAccount(), "OrganizationAccountAccessRole"
	if p.Organization != nil {
		defaultRole = cmp.Or(p.Organization.AccessRole, defaultRole)
	}
	if err := sb.AWS.AddProfile("default", caller); err != nil {
		return err
	}
	for _, account := range p.Accounts {
		if account.ID == "" {
			continue // For bootstrap to vend.
		}
		role := account.AccessRole
		if account.Profile != "" {
			if err := sb.AWS.AddProfile(account.Profile, account.ID); err != nil {
				return err
			}
		} else if account.ID != caller {
			role = cmp.Or(role, defaultRole)
		}
		if role != "" {
			if err := sb.AWS.AddRole(account.ID, role); err != nil {
				return err
			}
		}
	}
	return nil
}

func (sb *Sandbox) provisionCluster(ctx context.Context, p platform, name string, cluster platformCluster) error {
	if cluster.EKS != "" {
		account := p.Accounts[cluster.Account]
		if account.ID == "" {
			return fmt.Errorf("cluster %s: an EKS cluster needs an account with an id", name)
		}
		region := cmp.Or(account.Region, p.Region, Region)
		cluster.Issuer = EKSIssuer(account.ID, region, cluster.EKS)
		sb.AWS.AddEKSCluster(account.ID, region, cluster.EKS, cluster.Issuer)
	}
	for _, issuer := range cluster.AdditionalIssuers {
		sb.Web.PublishIssuer(issuer)
	}
	_, err := sb.StartCluster(ctx, ClusterOptions{Name: cmp.Or(cluster.Context, name), Issuer: cluster.Issuer})
	return err
}

// EKSIssuer returns an issuer of EKS's form, always the same for the same cluster.
func EKSIssuer(account, region, name string) string {
	sum := sha256.Sum256([]byte(account + "/" + region + "/" + name))
	return fmt.Sprintf("https://oidc.eks.%s.amazonaws.com/id/%X", region, sum[:16])
}
