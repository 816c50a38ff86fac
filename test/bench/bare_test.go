//go:build bench && linux

package bench

import (
	"context"
	"os"

	"github.com/aws/aws-sdk-go-v2/service/iam"
	"github.com/aws/aws-sdk-go-v2/service/iam/types"
	"github.com/aws/aws-sdk-go-v2/service/sts"
	"golang.org/x/sync/errgroup"

	"refplat.org/bootstrap/internal/model"
	"refplat.org/bootstrap/internal/names"
	"refplat.org/bootstrap/test/sandbox"
)

// bare makes API calls through the SDK, for as many accounts at once as drift
// does, and looks at no answer. Its CPU time includes the sandbox's proxy.
func (r *rig) bare(s site, steps ...func(context.Context, *iam.Client, model.Account) error) cost {
	before := cpuTime(os.Getpid())
	c := r.measure(func() {
		group, ctx := errgroup.WithContext(r.t.Context())
		group.SetLimit(16)
		for _, a := range s.Accounts {
			group.Go(func() (err error) {
				client := s.IAM(a)
				for i := 0; err == nil && i < len(steps); i++ {
					err = steps[i](ctx, client, a)
				}
				return err
			})
		}
		r.must(group.Wait())
	})
	c.cpu = cpuTime(os.Getpid()) - before
	return c
}

func (r *rig) assumeRole(ctx context.Context, _ *iam.Client, a model.Account) error {
	_, err := sts.NewFromConfig(r.AWS.Config(sandbox.ManagementAccount)).AssumeRole(ctx, &sts.AssumeRoleInput{
		RoleArn: new(a.Scope.RoleARN("admin")), RoleSessionName: new("bench"),
	})
	return err
}

// bulkReads are the four calls that show roles, policies and the OIDC provider.
func bulkReads(ctx context.Context, client *iam.Client, a model.Account) error {
	if _, err := client.GetAccountAuthorizationDetails(ctx, &iam.GetAccountAuthorizationDetailsInput{
		Filter:   []types.EntityType{types.EntityTypeRole, types.EntityTypeUser, types.EntityTypeGroup, types.EntityTypeLocalManagedPolicy},
		MaxItems: new(int32(1000)),
	}); err != nil {
		return err
	}
	if _, err := client.ListRoles(ctx, &iam.ListRolesInput{PathPrefix: new(names.AnchorPath), MaxItems: new(int32(1000))}); err != nil {
		return err
	}
	if _, err := client.ListOpenIDConnectProviders(ctx, &iam.ListOpenIDConnectProvidersInput{}); err != nil {
		return err
	}
	_, err := client.GetOpenIDConnectProvider(ctx, &iam.GetOpenIDConnectProviderInput{OpenIDConnectProviderArn: &a.Providers[0].ARN})
	return err
}

// policyTags reads what the bulk reads leave out: whose each policy is.
func policyTags(ctx context.Context, client *iam.Client, a model.Account) error {
	for _, p := range a.Policies {
		if _, err := client.ListPolicyTags(ctx, &iam.ListPolicyTagsInput{PolicyArn: &p.ARN}); err != nil {
			return err
		}
	}
	return nil
}
