//go:build e2e

package e2e

import (
	"slices"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/iam"
	"github.com/aws/aws-sdk-go-v2/service/kms"
	sdk "github.com/aws/aws-sdk-go-v2/service/organizations"
	orgtypes "github.com/aws/aws-sdk-go-v2/service/organizations/types"

	"refplat.org/bootstrap/internal/report"
	"refplat.org/bootstrap/test/fleet"
	"refplat.org/bootstrap/test/sandbox/organizations"
)

// guaranteesThat returns the ids that have an outcome in the report's one account.
func (p *process) guaranteesThat(outcome report.Outcome) (ids []string) {
	for _, g := range p.report().Targets[0].Guarantees {
		if g.Outcome == outcome {
			ids = append(ids, g.ID)
		}
	}
	return ids
}

func TestVerifyDeployedEvaluatesWhatIsInTheAccount(t *testing.T) {
	w, ctx := newWorld(t), t.Context()
	id := orgID("prod")
	must(t, w.AWS.Org.AddAccount(organizations.Account{ID: id, Name: "prod", Email: orgEmail("prod")}))
	text := orgConfig(`prod: {id: "`+id+`", ou: Workloads/Prod, guardrails: true}`) +
		"clusters: {prod: {account: prod, eks: prod, apis: [backupstore, environment]}}\nprojects: {shop: {}}\n"
	w.configure(text)
	f, err := fleet.Open(w.Sandbox, text)
	must(t, err)
	w.orgApply(0)
	verify := func(status int) *process { return w.readsOnly(status, "verify", "--deployed", "-o", "json") }

	if undecided := verify(1).guaranteesThat(report.Undecided); !slices.Contains(undecided, "deployer-no-data") {
		t.Errorf("with no anchors, only %v are undecided", undecided)
	}
	must(t, f.Anchor(ctx))
	if holding := verify(0).guaranteesThat(report.Holds); !slices.Contains(holding, "anchors-fixed") || slices.Contains(holding, "key-named-users") {
		t.Errorf("anchored, and with no key yet, these hold: %v", holding)
	}

	// Someone else's SCP, on a unit above the account, counts.
	org := w.orgAPI()
	parents, err := org.ListParents(ctx, &sdk.ListParentsInput{ChildId: &id})
	must(t, err)
	strict, err := org.CreatePolicy(ctx, &sdk.CreatePolicyInput{
		Name: new("no-queues"), Description: new(""), Type: orgtypes.PolicyTypeServiceControlPolicy,
		Content: new(`{"Version":"2012-10-17","Statement":{"Effect":"Deny","Action":"sqs:CreateQueue","Resource":"*"}}`),
	})
	must(t, err)
	_, err = org.AttachPolicy(ctx, &sdk.AttachPolicyInput{PolicyId: strict.Policy.PolicySummary.Id, TargetId: parents.Parents[0].Id})
	must(t, err)
	orgSame(t, "under a stricter SCP", []string{"deployer-builds"}, verify(2).says("no-queues").guaranteesThat(report.Broken))

	// So do a detached policy, and a key whose policy leaves all to IAM.
	account := f.Accounts[0]
	_, err = f.IAM(account).DetachRolePolicy(ctx, &iam.DetachRolePolicyInput{RoleName: new("deployer-acme-shop"), PolicyArn: new(account.Scope.PolicyARN("deployer-acme-s3"))})
	must(t, err)
	keys := kms.NewFromConfig(w.AWS.Config(id))
	key, err := keys.CreateKey(ctx, &kms.CreateKeyInput{
		Policy: new(`{"Version":"2012-10-17","Statement":{"Effect":"Allow","Principal":{"AWS":"` + account.Scope.IAM("root") + `"},"Action":"kms:*","Resource":"*"}}`),
	})
	must(t, err)
	_, err = keys.CreateAlias(ctx, &kms.CreateAliasInput{AliasName: new("alias/acme-shop-ledger"), TargetKeyId: key.KeyMetadata.KeyId})
	must(t, err)
	if broken := verify(2).guaranteesThat(report.Broken); !slices.Contains(broken, "deployer-no-data") || !slices.Contains(broken, "key-named-users") {
		t.Errorf("only %v are broken", broken)
	}
	w.readsOnly(0, "verify", "can", "admin", "kms:Decrypt", "alias/acme-shop-ledger", "--deployed").says("Yes")
	w.readsOnly(0, "verify") // The config's own policies still hold.
}
