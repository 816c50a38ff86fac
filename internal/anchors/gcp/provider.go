package gcp

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	"google.golang.org/api/iam/v1"

	"refplat.org/bootstrap/internal/anchors/cloud"
	"refplat.org/bootstrap/internal/model"
	"refplat.org/bootstrap/internal/names"
	"refplat.org/bootstrap/internal/report"
)

type provider = iam.WorkloadIdentityPoolProvider

// wantedProvider admits one subject of one issuer. With no audience listed, a token must be meant for this very provider.
func (s *snapshot) wantedProvider(pool model.GCPPool, p model.GCPProvider) *provider {
	return &provider{
		Name:               s.want.Scope.ProviderName(pool.ID, p.ID),
		Description:        markFor(s.want.Scope, clusterKey, pool.Cluster),
		Oidc:               &iam.Oidc{IssuerUri: p.Issuer},
		AttributeMapping:   map[string]string{"google.subject": "assertion.sub"},
		AttributeCondition: "assertion.sub == " + strconv.Quote(pool.Subject),
	}
}

// setting is a field of an OIDC provider that decides which tokens it admits.
type setting struct {
	field string // as an update mask names it
	title string
	code  report.Code
	value func(*provider) string
	// bySDK is true of the fields that Terraform's provider doesn't know.
	bySDK bool
}

var settings = []setting{
	{"oidc.issuerUri", "issuer", report.TrustChanged, func(p *provider) string { return p.Oidc.IssuerUri }, false},
	{"attributeCondition", "attribute condition", report.TrustChanged, func(p *provider) string { return p.AttributeCondition }, false},
	{"attributeMapping", "attribute mapping", report.TrustChanged, mapping, false},
	{"oidc.allowedAudiences", "list of audiences", report.AudiencesChanged, func(p *provider) string { return sorted(p.Oidc.AllowedAudiences) }, false},
	// Uploaded keys take the place of those that the issuer publishes.
	{"oidc.jwksJson", "uploaded key set", report.KeyAdded, func(p *provider) string { return p.Oidc.JwksJson }, false},
	{"oidc.discoveryUri", "discovery URL", report.TrustChanged, func(p *provider) string { return p.Oidc.DiscoveryUri }, true},
	{"actorProviders", "list of actor providers", report.TrustChanged, func(p *provider) string { return sorted(p.ActorProviders) }, true},
}

func sorted(items []string) string { return strings.Join(slices.Sorted(slices.Values(items)), ", ") }

func mapping(p *provider) string {
	var pairs []string
	for attribute, expression := range p.AttributeMapping {
		pairs = append(pairs, attribute+"="+expression)
	}
	return sorted(pairs)
}

func changedSettings(want, got *provider) []setting {
	return slices.DeleteFunc(slices.Clone(settings), func(s setting) bool { return s.value(want) == s.value(got) })
}

// shown keeps a message short, since a key set or a condition may have thousands of characters.
func shown(value string) string {
	const longest = 200
	switch {
	case value == "":
		return "empty"
	case len(value) > longest:
		return fmt.Sprintf("%.*q…", longest, value)
	}
	return strconv.Quote(value)
}

// compareProvider takes nil for one that doesn't exist.
func (c *comparison) compareProvider(want, got *provider) {
	creation := cloud.Create(want.Name, "trusts a new issuer", "+ admits tokens of "+want.Oidc.IssuerUri+" if "+want.AttributeCondition)
	switch {
	case got == nil:
		c.Plan(creation, report.Warning, "the provider for %s does not exist", want.Oidc.IssuerUri)
	case !c.usable(want.Name, got.Description):
	case got.Oidc == nil:
		c.Addf(report.NameTaken, report.Critical, want.Name,
			"is not an OIDC provider, and can't become one; delete it, and apply again once Google frees its id after 30 days")
	case got.State == deleted:
		c.planRestore(creation, func(ctx context.Context) error { return c.client.restoreProvider(ctx, want, got) })
	default:
		c.compareDisabled(want.Name, got.Disabled)
		for _, s := range changedSettings(want, got) {
			change := cloud.Update(s.code, want.Name, "changes which tokens are admitted", s.field, s.value(got))
			if s.bySDK {
				c.bySDK(change, "resetting the "+s.title+" of "+want.Name, func(ctx context.Context) error { return c.client.reset(ctx, want, s) })
			}
			c.Plan(change, report.Critical, "its %s is %s, and should be %s", s.title, shown(s.value(got)), shown(s.value(want)))
		}
	}
}

// planOtherProvider plans to delete a provider that the config lacks, from a pool that it has.
// Any provider can speak for every subject of its pool, so either kind is critical.
func (c *comparison) planOtherProvider(poolName string, got *provider) {
	issuer := ""
	if got.Oidc != nil {
		issuer = got.Oidc.IssuerUri
	}
	remove := func(ctx context.Context) error { return c.client.deleteProvider(ctx, got.Name) }
	if c.owns(got.Description) && path.Base(got.Name) == c.want.Scope.Provider(issuer) {
		change := c.removal(got.Name, "issuer/"+names.IssuerKey(issuer), remove)
		c.Plan(change, report.Critical, "still admits tokens of %s, which is no longer in the config", issuer)
		return
	}
	change := c.bySDK(cloud.Update(report.CredentialAdded, poolName, "", got.Name, issuer), "deleting "+got.Name, remove)
	c.Plan(change, report.Critical, "also has the provider %s, whose issuer is %s; its tokens can pose as the cluster's", path.Base(got.Name), shown(issuer))
}

// reset gives some of a provider's settings their wanted values.
func (c *client) reset(ctx context.Context, want *provider, changed ...setting) error {
	var fields []string
	for _, s := range changed {
		fields = append(fields, s.field)
	}
	if len(fields) == 0 {
		return nil
	}
	return c.await(ctx, c.pools.Providers.Patch(want.Name, want).UpdateMask(strings.Join(fields, ",")).Context(ctx).Do)
}

// restoreProvider undeletes a provider if need be, and at once resets whatever had been changed in it.
func (c *client) restoreProvider(ctx context.Context, want, got *provider) error {
	if got.State == deleted {
		undelete := c.pools.Providers.Undelete(want.Name, &iam.UndeleteWorkloadIdentityPoolProviderRequest{})
		if err := c.await(ctx, undelete.Context(ctx).Do); err != nil {
			return err
		}
	}
	return c.reset(ctx, want, changedSettings(want, got)...)
}

func (c *client) deleteProvider(ctx context.Context, name string) error {
	return unlessGone(c.await(ctx, c.pools.Providers.Delete(name).Context(ctx).Do))
}
