package anchors

import (
	"context"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/iam"
)

// DeleteWorkloadRole deletes a role that no claim owns, with its policies.
func DeleteWorkloadRole(ctx context.Context, client *iam.Client, name string) error {
	r := role{name: name}
	for pages := iam.NewListRolePoliciesPaginator(client, &iam.ListRolePoliciesInput{RoleName: &name}); pages.HasMorePages(); {
		page, err := pages.NextPage(ctx)
		if err != nil {
			return unlessGone(err)
		}
		r.inline = append(r.inline, page.PolicyNames...)
	}
	for pages := iam.NewListAttachedRolePoliciesPaginator(client, &iam.ListAttachedRolePoliciesInput{RoleName: &name}); pages.HasMorePages(); {
		page, err := pages.NextPage(ctx)
		if err != nil {
			return unlessGone(err)
		}
		for _, attached := range page.AttachedPolicies {
			r.attached = append(r.attached, aws.ToString(attached.PolicyArn))
		}
	}
	return unlessGone(deleteRole(ctx, client, r))
}
