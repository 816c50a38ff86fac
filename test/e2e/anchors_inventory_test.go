//go:build e2e

package e2e

import (
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/service/iam"
	"github.com/aws/aws-sdk-go-v2/service/iam/types"
)

// anchorsInventory reads an account's IAM without the product's help. It maps
// each resource to its settings, and leaves out the account's id.
func (w *world) anchorsInventory(account string) map[string]string {
	w.t.Helper()
	client, ctx, found := w.anchorsIAM(account), w.t.Context(), map[string]string{}
	add := func(arn *string, document string, tags []types.Tag, settings ...string) {
		document, err := url.QueryUnescape(document)
		must(w.t, err)
		for _, tag := range tags {
			settings = append(settings, *tag.Key+"="+*tag.Value)
		}
		slices.Sort(settings)
		found[strings.TrimPrefix(*arn, "arn:aws:iam::"+account+":")] = strings.ReplaceAll(fmt.Sprint(settings, document), account, "ID")
	}

	details, err := client.GetAccountAuthorizationDetails(ctx, &iam.GetAccountAuthorizationDetailsInput{
		Filter: []types.EntityType{types.EntityTypeRole, types.EntityTypeLocalManagedPolicy},
	})
	must(w.t, err)
	for _, role := range details.RoleDetailList {
		var attached []string
		for _, p := range role.AttachedManagedPolicies {
			attached = append(attached, *p.PolicyArn)
		}
		add(role.Arn, *role.AssumeRolePolicyDocument, role.Tags, attached...)
	}
	for _, p := range details.Policies {
		tags, err := client.ListPolicyTags(ctx, &iam.ListPolicyTagsInput{PolicyArn: p.Arn})
		must(w.t, err)
		current := slices.IndexFunc(p.PolicyVersionList, func(v types.PolicyVersion) bool { return v.IsDefaultVersion })
		add(p.Arn, *p.PolicyVersionList[current].Document, tags.Tags)
	}
	providers, err := client.ListOpenIDConnectProviders(ctx, &iam.ListOpenIDConnectProvidersInput{})
	must(w.t, err)
	for _, p := range providers.OpenIDConnectProviderList {
		out, err := client.GetOpenIDConnectProvider(ctx, &iam.GetOpenIDConnectProviderInput{OpenIDConnectProviderArn: p.Arn})
		must(w.t, err)
		add(p.Arn, "", out.Tags, out.ClientIDList...)
	}
	return found
}

// anchorsAre fails the test unless the account's IAM holds exactly these.
func (w *world) anchorsAre(account string, want ...string) {
	w.t.Helper()
	anchorsEqual(w.t, "IAM in "+account, slices.Sorted(slices.Values(want)), slices.Sorted(maps.Keys(w.anchorsInventory(account))))
}

// withAnchorPolicies adds the policies that every anchored account has.
func withAnchorPolicies(more ...string) []string {
	return append(more, "policy/deployer/boundary-acme",
		"policy/deployer/deployer-acme-iam", "policy/deployer/deployer-acme-kms", "policy/deployer/deployer-acme-s3")
}

func (w *world) giteaDeployerID() string {
	name := "deployer-acme-gitea"
	w.t.Helper()
	out, err := w.anchorsIAM(anchorsHome).GetRole(w.t.Context(), &iam.GetRoleInput{RoleName: &name})
	must(w.t, err)
	return *out.Role.RoleId
}
