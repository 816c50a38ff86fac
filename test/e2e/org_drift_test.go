//go:build e2e

package e2e

import (
	"testing"

	sdk "github.com/aws/aws-sdk-go-v2/service/organizations"
	"github.com/aws/aws-sdk-go-v2/service/organizations/types"
	"github.com/aws/aws-sdk-go-v2/service/s3control"
	"github.com/google/go-cmp/cmp"

	"refplat.org/bootstrap/test/sandbox/organizations"
)

func (w *world) orgMoveToRoot(id string) {
	w.t.Helper()
	parents, err := w.orgAPI().ListParents(w.t.Context(), &sdk.ListParentsInput{ChildId: &id})
	must(w.t, err)
	_, err = w.orgAPI().MoveAccount(w.t.Context(), &sdk.MoveAccountInput{AccountId: &id, SourceParentId: parents.Parents[0].Id, DestinationParentId: new(organizations.RootID)})
	must(w.t, err)
}

// orgGuardrailID finds our policy of this type.
func (w *world) orgGuardrailID(kind types.PolicyType) *string {
	w.t.Helper()
	out, err := w.orgAPI().ListPolicies(w.t.Context(), &sdk.ListPoliciesInput{Filter: kind})
	must(w.t, err)
	for _, p := range out.Policies {
		if !p.AwsManaged {
			return p.Id
		}
	}
	w.t.Fatalf("no %s", kind)
	return nil
}

func TestOrgDriftIsSeenAndRepaired(t *testing.T) {
	w := newWorld(t)
	w.configure(orgConfig("prod: {email: aws+prod@example.com, ou: Workloads/Prod, tags: {team: shop}}"))
	w.orgApply(0)
	id, clean, api, ctx := orgID("prod"), w.AWS.Org.Snapshot(), w.orgAPI(), t.Context()

	for _, tc := range []struct {
		finding string
		damage  func(*world) (any, error)
	}{
		{"prod account-moved", func(w *world) (any, error) { w.orgMoveToRoot(id); return nil, nil }},
		{"prod account-tags-changed", func(*world) (any, error) {
			return api.TagResource(ctx, &sdk.TagResourceInput{ResourceId: &id, Tags: []types.Tag{{Key: new("team"), Value: new("other")}}})
		}},
		{"prod guardrail-detached", func(w *world) (any, error) {
			return api.DetachPolicy(ctx, &sdk.DetachPolicyInput{PolicyId: w.orgGuardrailID(types.PolicyTypeResourceControlPolicy), TargetId: &id})
		}},
		{"acme guardrail-changed", func(w *world) (any, error) {
			return api.UpdatePolicy(ctx, &sdk.UpdatePolicyInput{
				PolicyId: w.orgGuardrailID(types.PolicyTypeServiceControlPolicy),
				Content:  new(`{"Version":"2012-10-17","Statement":[{"Effect":"Deny","Action":"organizations:LeaveOrganization","Resource":"*"}]}`),
			})
		}},
		{"prod public-access-open", func(*world) (any, error) {
			return s3control.NewFromConfig(w.AWS.Config(id)).DeletePublicAccessBlock(ctx, &s3control.DeletePublicAccessBlockInput{AccountId: &id})
		}},
	} {
		t.Run(tc.finding, func(t *testing.T) {
			w := w.in(t)
			_, err := tc.damage(w)
			must(t, err)
			w.AWS.ResetCalls()
			orgSame(t, "drift", []string{tc.finding}, orgFindings(w.orgRead(2, "drift").report()))
			orgSame(t, "plan", []string{tc.finding}, orgFindings(w.orgRead(2, "plan", "--detailed-exitcode").report()))
			w.wroteNothing("drift and plan")
			w.orgApply(0)
			if diff := cmp.Diff(clean, w.AWS.Org.Snapshot()); diff != "" {
				t.Errorf("(-clean +repaired):\n%s", diff)
			}
		})
	}
	w.orgRead(0, "drift")

	must(t, w.AWS.Org.SetState(id, types.AccountStateSuspended))
	orgSame(t, "drift", []string{"prod account-suspended"}, orgFindings(w.orgRead(2, "drift").report()))
	orgSame(t, "plan", []string{"prod account-suspended"}, orgFindings(w.orgRead(0, "plan").report()))
}

func TestOrgDetachesGuardrailsOnlyWhenAllowed(t *testing.T) {
	w := newWorld(t)
	w.configure(orgConfig(orgEntry("prod")))
	w.orgApply(0)
	w.configure(orgConfig("prod: {email: aws+prod@example.com, guardrails: false}"))
	w.orgApply(1).says("--allow-destroy=guardrails/prod")
	w.orgGuarded("prod")
	w.orgApply(0, "--allow-destroy=guardrails/prod")
	w.orgGuarded()
}
