//go:build e2e

package sandbox_test

import (
	"fmt"
	"io"
	"net/url"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/credentials/stscreds"
	"github.com/aws/aws-sdk-go-v2/service/eks"
	"github.com/aws/aws-sdk-go-v2/service/iam"
	iamtypes "github.com/aws/aws-sdk-go-v2/service/iam/types"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	s3types "github.com/aws/aws-sdk-go-v2/service/s3/types"
	"github.com/aws/aws-sdk-go-v2/service/sts"

	"refplat.org/bootstrap/test/sandbox"
)

const document = `{"Version":"2012-10-17","Statement":[{"Effect":"Allow","Action":"s3:GetObject","Resource":"arn:aws:s3:::a/${aws:PrincipalTag/project} +"}]}`

func addRole(t *testing.T, account, name string) {
	t.Helper()
	if err := sb.AWS.AddRole(account, name); err != nil {
		t.Fatal(err)
	}
}

func TestAssumeRoleNeedsTheRole(t *testing.T) {
	cfg := sb.AWS.Config(sandbox.ManagementAccount)
	cfg.Credentials = stscreds.NewAssumeRoleProvider(sts.NewFromConfig(cfg), "arn:aws:iam::000000000001:role/access")
	equal(t, "without the role", "AccessDenied", code(cfg.Credentials.Retrieve(t.Context())))

	addRole(t, "000000000001", "access")
	equal(t, "account", "000000000001", *must(sts.NewFromConfig(cfg).GetCallerIdentity(t.Context(), nil)).Account)
	equal(t, "roles", 1, len(must(iam.NewFromConfig(cfg).ListRoles(t.Context(), nil)).Roles))
}

func TestAuthorizationDetailsAreCompleteAndPaged(t *testing.T) {
	ctx, client := t.Context(), iam.NewFromConfig(sb.AWS.Config("000000000002"))
	addRole(t, "000000000002", "r")
	arn := must(client.CreatePolicy(ctx, &iam.CreatePolicyInput{PolicyName: new("p"), PolicyDocument: new(document)})).Policy.Arn
	must(client.CreatePolicyVersion(ctx, &iam.CreatePolicyVersionInput{PolicyArn: arn, PolicyDocument: new(document), SetAsDefault: true}))
	must(client.PutRolePermissionsBoundary(ctx, &iam.PutRolePermissionsBoundaryInput{RoleName: new("r"), PermissionsBoundary: arn}))
	must(client.PutRolePolicy(ctx, &iam.PutRolePolicyInput{RoleName: new("r"), PolicyName: new("inline"), PolicyDocument: new(document)}))
	must(client.TagRole(ctx, &iam.TagRoleInput{RoleName: new("r"), Tags: []iamtypes.Tag{{Key: new("k"), Value: new("v")}}}))
	must(client.UpdateRole(ctx, &iam.UpdateRoleInput{RoleName: new("r"), MaxSessionDuration: new(int32(7200))}))
	must(client.UpdateRole(ctx, &iam.UpdateRoleInput{RoleName: new("r"), Description: new("d")}))
	must(client.CreateUser(ctx, &iam.CreateUserInput{UserName: new("u")}))
	must(client.CreateGroup(ctx, &iam.CreateGroupInput{GroupName: new("g")}))

	sb.AWS.SetPageSize(1)
	defer sb.AWS.SetPageSize(0)
	var pages []*iam.GetAccountAuthorizationDetailsOutput
	for p := iam.NewGetAccountAuthorizationDetailsPaginator(client, nil); p.HasMorePages(); {
		pages = append(pages, must(p.NextPage(ctx)))
	}
	if len(pages) != 5 {
		t.Fatalf("got %d pages, want one each for a user, a group, a role and two policies", len(pages))
	}
	role, policy := pages[2].RoleDetailList[0], pages[3].Policies[0]
	equal(t, "boundary", arn, role.PermissionsBoundary.PermissionsBoundaryArn)
	equal(t, "tag", "v", *role.Tags[0].Value)
	equal(t, "attached", "AdministratorAccess", *role.AttachedManagedPolicies[0].PolicyName)
	equal(t, "inline", document, must(url.QueryUnescape(*role.RolePolicyList[0].PolicyDocument)))
	equal(t, "policy", "p v2", *policy.PolicyName+" "+*policy.DefaultVersionId)
	equal(t, "defaults", []bool{true, false}, []bool{policy.PolicyVersionList[0].IsDefaultVersion, policy.PolicyVersionList[1].IsDefaultVersion})
	equal(t, "duration", 7200, *must(client.ListRoles(ctx, nil)).Roles[0].MaxSessionDuration)
	equal(t, "deleting a boundary in use", "DeleteConflict", code(client.DeletePolicy(ctx, &iam.DeletePolicyInput{PolicyArn: arn})))
}

func TestOIDCProvider(t *testing.T) {
	ctx, client := t.Context(), iam.NewFromConfig(sb.AWS.Config("000000000003"))
	arn := must(client.CreateOpenIDConnectProvider(ctx, &iam.CreateOpenIDConnectProviderInput{
		Url: new("https://oidc.example.com"), ClientIDList: []string{"old"},
	})).OpenIDConnectProviderArn
	must(client.AddClientIDToOpenIDConnectProvider(ctx, &iam.AddClientIDToOpenIDConnectProviderInput{OpenIDConnectProviderArn: arn, ClientID: new("new")}))
	must(client.RemoveClientIDFromOpenIDConnectProvider(ctx, &iam.RemoveClientIDFromOpenIDConnectProviderInput{OpenIDConnectProviderArn: arn, ClientID: new("old")}))

	got := must(client.GetOpenIDConnectProvider(ctx, &iam.GetOpenIDConnectProviderInput{OpenIDConnectProviderArn: arn}))
	equal(t, "audiences", []string{"new"}, got.ClientIDList)
	equal(t, "thumbprints", 1, len(got.ThumbprintList))
}

func TestBuckets(t *testing.T) {
	ctx, client, bucket := t.Context(), s3.NewFromConfig(sb.AWS.Config("000000000004")), new("owned")
	sb.AWS.ResetCalls()
	must(client.CreateBucket(ctx, &s3.CreateBucketInput{Bucket: bucket, CreateBucketConfiguration: &s3types.CreateBucketConfiguration{
		Tags: []s3types.Tag{{Key: new("k"), Value: new("v")}},
	}}))
	equal(t, "tag", "v", *must(client.GetBucketTagging(ctx, &s3.GetBucketTaggingInput{Bucket: bucket})).TagSet[0].Value)
	equal(t, "another owner", "Forbidden", code(client.HeadBucket(ctx, &s3.HeadBucketInput{Bucket: bucket, ExpectedBucketOwner: new("000000000005")})))
	for _, want := range []string{"", "PreconditionFailed"} {
		equal(t, "conditional write", want, code(client.PutObject(ctx, &s3.PutObjectInput{
			Bucket: bucket, Key: new("a/b c"), Body: strings.NewReader("x"), IfNoneMatch: new("*"),
		})))
	}
	object := must(client.GetObject(ctx, &s3.GetObjectInput{Bucket: bucket, Key: new("a/b c")}))
	equal(t, "content", "x", string(must(io.ReadAll(object.Body))))
	equal(t, "key", "a/b c", *must(client.ListObjectsV2(ctx, &s3.ListObjectsV2Input{Bucket: bucket})).Contents[0].Key)

	var calls []string
	for _, c := range sb.AWS.Calls() {
		calls = append(calls, fmt.Sprintf("%s %t", c, c.Write))
	}
	equal(t, "calls", []string{
		"s3:CreateBucket owned true", "s3:GetBucketTagging owned false", "s3:HeadBucket owned false",
		"s3:PutObject owned/a/b c true", "s3:PutObject owned/a/b c true", "s3:GetObject owned/a/b c false",
		"s3:ListObjectsV2 owned false",
	}, calls)
}

func TestDescribeCluster(t *testing.T) {
	client, in := eks.NewFromConfig(sb.AWS.Config("000000000006")), &eks.DescribeClusterInput{Name: new("c")}
	equal(t, "missing", "ResourceNotFoundException", code(client.DescribeCluster(t.Context(), in)))
	sb.AWS.AddEKSCluster("000000000006", sandbox.Region, "c", "https://issuer")
	equal(t, "issuer", "https://issuer", *must(client.DescribeCluster(t.Context(), in)).Cluster.Identity.Oidc.Issuer)
}

func TestFaults(t *testing.T) {
	ctx, cfg := t.Context(), sb.AWS.Config("000000000007")
	cfg.Retryer = func() aws.Retryer { return aws.NopRetryer{} }
	defer sb.AWS.Intercept(nil)

	sb.AWS.Intercept(func(sandbox.Call) *sandbox.Fault { return &sandbox.Fault{Code: "Throttling"} })
	equal(t, "query protocol", "Throttling", code(iam.NewFromConfig(cfg).ListRoles(ctx, nil)))
	equal(t, "REST and XML", "Throttling", code(s3.NewFromConfig(cfg).ListBuckets(ctx, nil)))
	equal(t, "REST and JSON", "Throttling", code(eks.NewFromConfig(cfg).ListClusters(ctx, nil)))

	sb.AWS.Intercept(func(sandbox.Call) *sandbox.Fault { return &sandbox.Fault{LoseReply: true} })
	create := &iam.CreateUserInput{UserName: new("u")}
	if _, err := iam.NewFromConfig(cfg).CreateUser(ctx, create); err == nil {
		t.Error("the reply arrived")
	}
	sb.AWS.Intercept(nil)
	equal(t, "after a lost reply", "EntityAlreadyExists", code(iam.NewFromConfig(cfg).CreateUser(ctx, create)))
}
