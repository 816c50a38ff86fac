package organizations_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	sdk "github.com/aws/aws-sdk-go-v2/service/organizations"
	"github.com/aws/aws-sdk-go-v2/service/organizations/types"
	"github.com/aws/smithy-go"
	"github.com/google/go-cmp/cmp"

	"refplat.org/bootstrap/test/sandbox/organizations"
)

// simulate runs a test on a fake clock, with a client that doesn't retry.
func simulate(t *testing.T, settings organizations.Settings, test func(*testing.T, *organizations.Organization, *sdk.Client)) {
	synctest.Test(t, func(t *testing.T) {
		org := organizations.New(settings)
		test(t, org, sdk.NewFromConfig(org.Config(), func(o *sdk.Options) { o.Retryer = aws.NopRetryer{} }))
	})
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func equal[T any](t *testing.T, what string, want, got T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

// outcome returns an exception's Reason, or else its code, or "" for success.
func outcome[T any](_ T, err error) string {
	if e, ok := errors.AsType[*types.ConstraintViolationException](err); ok {
		return string(e.Reason)
	}
	if e, ok := errors.AsType[*types.InvalidInputException](err); ok {
		return string(e.Reason)
	}
	if e, ok := errors.AsType[smithy.APIError](err); ok {
		return e.ErrorCode()
	}
	if err != nil {
		return "no reply"
	}
	return ""
}

func request(name string) *sdk.CreateAccountInput {
	return &sdk.CreateAccountInput{AccountName: &name, Email: new(name + "@example.com")}
}

func TestCreationIsSlowAndTheRoleIsLate(t *testing.T) {
	simulate(t, organizations.Settings{CreationTime: time.Minute, RoleDelay: time.Minute}, func(t *testing.T, org *organizations.Organization, c *sdk.Client) {
		ctx, in := t.Context(), request("a")
		in.RoleName, in.Tags = new("way-in"), []types.Tag{{Key: new("k"), Value: new("v")}}
		status := must(c.CreateAccount(ctx, in)).CreateAccountStatus
		equal(t, "id in progress", nil, status.AccountId)
		equal(t, "accounts in progress", 1, len(must(c.ListAccounts(ctx, nil)).Accounts))
		pending := &sdk.ListCreateAccountStatusInput{States: []types.CreateAccountState{"IN_PROGRESS"}}
		equal(t, "pending", "a", *must(c.ListCreateAccountStatus(ctx, pending)).CreateAccountStatuses[0].AccountName)

		time.Sleep(time.Minute)
		equal(t, "still pending", 0, len(must(c.ListCreateAccountStatus(ctx, pending)).CreateAccountStatuses))
		id := must(c.DescribeCreateAccountStatus(ctx, &sdk.DescribeCreateAccountStatusInput{CreateAccountRequestId: status.Id})).CreateAccountStatus.AccountId
		account := must(c.DescribeAccount(ctx, &sdk.DescribeAccountInput{AccountId: id})).Account
		equal(t, "state and status", "ACTIVE/", string(account.State)+"/"+string(account.Status))
		equal(t, "joined", time.Now(), *account.JoinedTimestamp)
		equal(t, "tag", "v", *must(c.ListTagsForResource(ctx, &sdk.ListTagsForResourceInput{ResourceId: id})).Tags[0].Value)
		_, ready := org.AccessRole(*id)
		equal(t, "role ready at once", false, ready)

		time.Sleep(time.Minute)
		role, _ := org.AccessRole(*id)
		equal(t, "role", "way-in", role)
	})
}

func TestCreationsFail(t *testing.T) {
	settings := organizations.Settings{
		CreationTime: time.Minute, AccountQuota: 3, TakenEmails: []string{"Taken@example.com"},
		FailCreation: func(email string) types.CreateAccountFailureReason {
			return map[string]types.CreateAccountFailureReason{"doomed@example.com": "INTERNAL_FAILURE"}[email]
		},
	}
	simulate(t, settings, func(t *testing.T, org *organizations.Organization, c *sdk.Client) {
		for _, name := range []string{"a", "a", "taken", "doomed", "a&b"} {
			must(c.CreateAccount(t.Context(), request(name)))
		}
		equal(t, "a sixth", "ACCOUNT_CREATION_RATE_LIMIT_EXCEEDED", outcome(c.CreateAccount(t.Context(), request("b"))))
		time.Sleep(time.Minute)
		for _, name := range []string{"A", "b", "c"} {
			must(c.CreateAccount(t.Context(), request(name)))
		}
		time.Sleep(time.Minute)
		equal(t, "when full", "ACCOUNT_NUMBER_LIMIT_EXCEEDED", outcome(c.CreateAccount(t.Context(), request("d"))))

		var reasons []types.CreateAccountFailureReason
		for _, creation := range org.Creations() {
			reasons = append(reasons, creation.Reason)
		}
		equal(t, "reasons", []types.CreateAccountFailureReason{
			"", "CONCURRENT_ACCOUNT_MODIFICATION", "EMAIL_ALREADY_EXISTS", "INTERNAL_FAILURE", "INVALID_EMAIL",
			"EMAIL_ALREADY_EXISTS", "", "ACCOUNT_LIMIT_EXCEEDED",
		}, reasons)
	})
}

func TestThrottling(t *testing.T) {
	simulate(t, organizations.Settings{Throttle: true, SpeedUp: 10}, func(t *testing.T, _ *organizations.Organization, c *sdk.Client) {
		for i, step := range []struct {
			wait time.Duration
			want string
		}{{}, {}, {}, {0, "TooManyRequestsException"}, {time.Second - 1, "TooManyRequestsException"}, {1, ""}, {time.Second, ""}} {
			time.Sleep(step.wait)
			equal(t, fmt.Sprint("call ", i), step.want, outcome(c.CreateAccount(t.Context(), request(fmt.Sprint(i)))))
		}
	})
}

func TestShortPages(t *testing.T) {
	simulate(t, organizations.Settings{PageSize: 2, EmptyPages: true}, func(t *testing.T, _ *organizations.Organization, c *sdk.Client) {
		must(c.CreateAccount(t.Context(), request("a")))
		must(c.CreateAccount(t.Context(), request("b")))
		var sizes []int
		for p := sdk.NewListAccountsPaginator(c, nil); p.HasMorePages(); {
			sizes = append(sizes, len(must(p.NextPage(t.Context())).Accounts))
		}
		equal(t, "pages", []int{0, 2, 1}, sizes)
		equal(t, "too many", "MAX_VALUE_EXCEEDED", outcome(c.ListAccounts(t.Context(), &sdk.ListAccountsInput{MaxResults: new(int32(21))})))
	})
}

func TestTreeTagsAndClosure(t *testing.T) {
	simulate(t, organizations.Settings{ClosureTime: time.Minute}, func(t *testing.T, org *organizations.Organization, c *sdk.Client) {
		ctx, root, id := t.Context(), new(organizations.RootID), new("000000000001")
		equal(t, "adding", nil, org.AddAccount(organizations.Account{ID: *id, Name: "a", OU: "1/2/3/4/5", Tags: map[string]string{"old": ""}}))
		deepest := must(c.ListParents(ctx, &sdk.ListParentsInput{ChildId: id})).Parents[0].Id
		equal(t, "too deep", "OU_DEPTH_LIMIT_EXCEEDED", outcome(c.CreateOrganizationalUnit(ctx, &sdk.CreateOrganizationalUnitInput{ParentId: deepest, Name: new("6")})))
		equal(t, "twice", "DuplicateOrganizationalUnitException", outcome(c.CreateOrganizationalUnit(ctx, &sdk.CreateOrganizationalUnitInput{ParentId: root, Name: new("1")})))
		ou := must(c.CreateOrganizationalUnit(ctx, &sdk.CreateOrganizationalUnitInput{ParentId: root, Name: new("Prod")})).OrganizationalUnit.Id
		equal(t, "OUs", 2, len(must(c.ListOrganizationalUnitsForParent(ctx, &sdk.ListOrganizationalUnitsForParentInput{ParentId: root})).OrganizationalUnits))

		for _, want := range []string{"", "DuplicateAccountException"} {
			equal(t, "move", want, outcome(c.MoveAccount(ctx, &sdk.MoveAccountInput{AccountId: id, SourceParentId: deepest, DestinationParentId: ou})))
		}
		must(c.TagResource(ctx, &sdk.TagResourceInput{ResourceId: id, Tags: []types.Tag{{Key: new("k"), Value: new("v")}}}))
		must(c.UntagResource(ctx, &sdk.UntagResourceInput{ResourceId: id, TagKeys: []string{"old"}}))
		equal(t, "bad tag", "INVALID_PATTERN", outcome(c.TagResource(ctx, &sdk.TagResourceInput{ResourceId: id, Tags: []types.Tag{{Key: new("k"), Value: new("a,b")}}})))

		equal(t, "management", "CANNOT_CLOSE_MANAGEMENT_ACCOUNT", outcome(c.CloseAccount(ctx, &sdk.CloseAccountInput{AccountId: new(organizations.ManagementAccount)})))
		must(c.CloseAccount(ctx, &sdk.CloseAccountInput{AccountId: id}))
		equal(t, "closing", "PENDING_CLOSURE", must(c.ListAccountsForParent(ctx, &sdk.ListAccountsForParentInput{ParentId: ou})).Accounts[0].State)
		time.Sleep(time.Minute)
		equal(t, "again", "AccountAlreadyClosedException", outcome(c.CloseAccount(ctx, &sdk.CloseAccountInput{AccountId: id})))
		equal(t, "snapshot", organizations.Account{
			Name: "a", Email: "000000000001@example.com", OU: "Prod", State: "CLOSED", Tags: map[string]string{"k": "v"},
		}, org.Snapshot().Accounts[0])
	})
}

func TestPolicies(t *testing.T) {
	const content = `{"Version":"2012-10-17","Statement":[{"Effect":"Deny","Principal":"*","Action":"s3:*","Resource":"*"}]}`
	simulate(t, organizations.Settings{EnableTime: time.Minute}, func(t *testing.T, org *organizations.Organization, c *sdk.Client) {
		ctx, root, rcp := t.Context(), new(organizations.RootID), types.PolicyTypeResourceControlPolicy
		create := func(name, content string) (*sdk.CreatePolicyOutput, error) {
			return c.CreatePolicy(ctx, &sdk.CreatePolicyInput{Name: &name, Description: new(""), Type: rcp, Content: &content})
		}
		attach := func(id *string) string {
			return outcome(c.AttachPolicy(ctx, &sdk.AttachPolicyInput{PolicyId: id, TargetId: root}))
		}
		id := must(create("p", content)).Policy.PolicySummary.Id
		equal(t, "same name", "DuplicatePolicyException", outcome(create("p", content)))
		equal(t, "white space", "POLICY_CONTENT_LIMIT_EXCEEDED", outcome(create("q", content+strings.Repeat(" ", 5120))))
		equal(t, "an allow", "MalformedPolicyDocumentException", outcome(create("q", strings.Replace(content, "Deny", "Allow", 1))))

		must(c.EnablePolicyType(ctx, &sdk.EnablePolicyTypeInput{RootId: root, PolicyType: rcp}))
		equal(t, "status", "PENDING_ENABLE", must(c.ListRoots(ctx, nil)).Roots[0].PolicyTypes[0].Status)
		equal(t, "too early", "PolicyTypeNotEnabledException", attach(id))
		time.Sleep(time.Minute)
		equal(t, "attach twice", []string{"", "DuplicatePolicyAttachmentException"}, []string{attach(id), attach(id)})
		for i, want := range []string{"", "", "", "MAX_POLICY_TYPE_ATTACHMENT_LIMIT_EXCEEDED"} {
			equal(t, "one more", want, attach(must(create(fmt.Sprint(i), content)).Policy.PolicySummary.Id))
		}
		equal(t, "on the root", 5, len(must(c.ListPoliciesForTarget(ctx, &sdk.ListPoliciesForTargetInput{TargetId: root, Filter: rcp})).Policies))
		equal(t, "target", root, must(c.ListTargetsForPolicy(ctx, &sdk.ListTargetsForPolicyInput{PolicyId: id})).Targets[0].TargetId)
		equal(t, "AWS's own", []string{"account:" + organizations.ManagementEmail, "root"}, org.Snapshot().Policies[4].Targets)
		equal(t, "detaching it", "NON_DETACHABLE_POLICY", outcome(c.DetachPolicy(ctx, &sdk.DetachPolicyInput{PolicyId: new("p-RCPFullAWSAccess"), TargetId: root})))

		must(c.UpdatePolicy(ctx, &sdk.UpdatePolicyInput{PolicyId: id, Description: new("d")}))
		updated := must(c.DescribePolicy(ctx, &sdk.DescribePolicyInput{PolicyId: id})).Policy
		equal(t, "updated", "d"+content, *updated.PolicySummary.Description+*updated.Content)
		equal(t, "in use", "PolicyInUseException", outcome(c.DeletePolicy(ctx, &sdk.DeletePolicyInput{PolicyId: id})))
		must(c.DetachPolicy(ctx, &sdk.DetachPolicyInput{PolicyId: id, TargetId: root}))
		must(c.DeletePolicy(ctx, &sdk.DeletePolicyInput{PolicyId: id}))
		equal(t, "left", 5, len(must(c.ListPolicies(ctx, &sdk.ListPoliciesInput{Filter: rcp})).Policies))
	})
}

func TestInterceptor(t *testing.T) {
	simulate(t, organizations.Settings{}, func(t *testing.T, org *organizations.Organization, c *sdk.Client) {
		org.Intercept(func(call organizations.Call) *organizations.Fault {
			return &organizations.Fault{Code: "ConcurrentModificationException", LoseReply: call.Resource == "lost"}
		})
		equal(t, "refused", "ConcurrentModificationException", outcome(c.CreateAccount(t.Context(), request("refused"))))
		equal(t, "lost", "no reply", outcome(c.CreateAccount(t.Context(), request("lost"))))
		equal(t, "log", "[CreateAccount refused: ConcurrentModificationException CreateAccount lost (reply lost)]", fmt.Sprint(org.Calls()))
		equal(t, "creations", 1, len(org.Creations()))

		// The hazard that vending must avoid: the SDK's default retryer sends it again.
		equal(t, "retried", "no reply", outcome(sdk.NewFromConfig(org.Config()).CreateAccount(t.Context(), request("lost"))))
		equal(t, "creations with retries", 4, len(org.Creations()))
	})
}
