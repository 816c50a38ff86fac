//go:build e2e

package sandbox_test

import (
	"fmt"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/credentials/stscreds"
	sdk "github.com/aws/aws-sdk-go-v2/service/organizations"
	"github.com/aws/aws-sdk-go-v2/service/s3control"
	controltypes "github.com/aws/aws-sdk-go-v2/service/s3control/types"
	"github.com/aws/aws-sdk-go-v2/service/sts"

	"refplat.org/bootstrap/test/sandbox"
	"refplat.org/bootstrap/test/sandbox/organizations"
)

func assume(cfg aws.Config, account, role string) aws.Config {
	cfg.Credentials = stscreds.NewAssumeRoleProvider(sts.NewFromConfig(cfg), "arn:aws:iam::"+account+":role/"+role)
	return cfg
}

func TestVendedAccount(t *testing.T) {
	ctx, management := t.Context(), sb.AWS.Config(sandbox.ManagementAccount)
	vend := func(name string, roleDelay time.Duration) string {
		sb.AWS.Org.Configure(organizations.Settings{RoleDelay: roleDelay})
		defer sb.AWS.Org.Configure(organizations.Settings{})
		must(sdk.NewFromConfig(management).CreateAccount(ctx, &sdk.CreateAccountInput{AccountName: &name, Email: new(name + "@example.com")}))
		return organizations.AccountID(name + "@example.com")
	}
	enter := func(from aws.Config, account string) string {
		return code(assume(from, account, organizations.DefaultAccessRole).Credentials.Retrieve(ctx))
	}
	sb.AWS.ResetCalls()
	id := vend("vended", 0)
	call := sb.AWS.Calls()[0]
	equal(t, "call", "organizations:CreateAccount vended true", fmt.Sprint(call, call.Write))
	equal(t, "entering", "", enter(management, id))
	equal(t, "from an untrusted account", "AccessDenied", enter(sb.AWS.Config("000000000020"), id))
	equal(t, "before the role", "AccessDenied", enter(management, vend("late", time.Hour)))
	equal(t, "a member's call", "AccessDeniedException", code(sdk.NewFromConfig(sb.AWS.Config(id)).ListAccounts(ctx, nil)))
	equal(t, "suspending", nil, sb.AWS.Org.SetState(id, "SUSPENDED"))
	equal(t, "suspended", "AccessDenied", enter(management, id))
}

func TestProvisionOrganization(t *testing.T) {
	config := filepath.Join(t.TempDir(), "platform.yaml")
	equal(t, "writing", nil, os.WriteFile(config, []byte(`
organization: {role: "arn:aws:iam::123456789012:role/ci/vending"}
ci: {issuer: "https://ci.test"}
accounts: {old: {id: "000000000021", ou: Later}, new: {email: new@example.com}}`), 0o600))
	equal(t, "provisioning", nil, sb.Provision(t.Context(), config))

	member, _ := sb.AWS.Org.Account("000000000021")
	equal(t, "member", organizations.Account{ID: "000000000021", Name: "old", Email: "000000000021@example.com", State: "ACTIVE"}, member)
	vending := assume(sb.AWS.Config(sandbox.ManagementAccount), sandbox.ManagementAccount, "ci/vending")
	equal(t, "chain", "", code(assume(vending, member.ID, organizations.DefaultAccessRole).Credentials.Retrieve(t.Context())))
	discovery, err := sb.Web.Client().Get("https://ci.test" + sandbox.DiscoveryPath)
	if err != nil {
		t.Fatal(err)
	}
	defer discovery.Body.Close()
	equal(t, "issuer", http.StatusOK, discovery.StatusCode)
}

func TestAccountPublicAccessBlock(t *testing.T) {
	ctx, id, other := t.Context(), "000000000022", "000000000023"
	// The way that a child's requests take, by HTTP_PROXY.
	cfg := sb.AWS.Config(id)
	cfg.HTTPClient = &http.Client{Transport: &http.Transport{Proxy: http.ProxyURL(must(url.Parse(sb.Web.URL)))}}
	client := s3control.NewFromConfig(cfg)

	sb.AWS.ResetCalls()
	must(client.PutPublicAccessBlock(ctx, &s3control.PutPublicAccessBlockInput{
		AccountId: &id, PublicAccessBlockConfiguration: &controltypes.PublicAccessBlockConfiguration{BlockPublicAcls: new(true)},
	}))
	block := must(client.GetPublicAccessBlock(ctx, &s3control.GetPublicAccessBlockInput{AccountId: &id})).PublicAccessBlockConfiguration
	equal(t, "settings", []bool{true, false}, []bool{*block.BlockPublicAcls, *block.BlockPublicPolicy})
	calls := sb.AWS.Calls()
	equal(t, "calls", "s3control:PutPublicAccessBlock "+id+" true false", fmt.Sprint(calls[0], calls[0].Write, calls[1].Write))

	in := &s3control.GetPublicAccessBlockInput{AccountId: &other}
	equal(t, "another's", "AccessDenied", code(client.GetPublicAccessBlock(ctx, in)))
	equal(t, "unset", "NoSuchPublicAccessBlockConfiguration", code(s3control.NewFromConfig(sb.AWS.Config(other)).GetPublicAccessBlock(ctx, in)))
}
