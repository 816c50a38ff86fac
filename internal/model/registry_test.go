package model_test

import (
	"fmt"
	"strings"
	"testing"

	"refplat.org/bootstrap/internal/config"
	"refplat.org/bootstrap/internal/model"
	"refplat.org/bootstrap/internal/policy"
)

// fleetWithRegistry has n accounts with a cluster each, all serving one team.
func fleetWithRegistry(n int, entry func(i int) string) []byte {
	var accounts, clusters strings.Builder
	for i := range n {
		fmt.Fprintf(&accounts, "  a%d: %s\n", i, entry(i))
		fmt.Fprintf(&clusters, "  c%[1]d: {account: a%[1]d, eks: main, apis: [environment], projects: [alpha]}\n", i)
	}
	return fmt.Appendf(nil, "{version: 1, prefix: acme, region: us-east-1, organization: {}, registry: {account: hub}, projects: {alpha: {}},\naccounts: {hub: {id: \"999999999999\"},\n%s}, clusters: {\n%s}}",
		strings.ReplaceAll(accounts.String(), "\n", ",\n"), strings.ReplaceAll(clusters.String(), "\n", ",\n"))
}

func TestTheRegistryRolesTrust(t *testing.T) {
	listed := func(i int) string { return fmt.Sprintf(`{id: "%012d"}`, i+1) }
	vended := func(i int) string { return fmt.Sprintf("{email: a%d@example.com, ou: Workloads/U%d}", i, i%4) }
	const unit = "o-abcdefghij/r-ab12/ou-ab12-11111111/ou-ab12-22222222/"
	deployer := func(account, project, path string) policy.Principal {
		return policy.Role("arn:aws:iam::"+account+":role/deployer/deployer-acme-"+project).With("aws:PrincipalOrgPaths", path)
	}
	for name, c := range map[string]struct {
		text    []byte
		trusted policy.Principal
	}{
		"a few accounts":   {fleetWithRegistry(3, listed), deployer("000000000002", "alpha", "elsewhere")},
		"a hundred listed": {fleetWithRegistry(100, listed), deployer("000000000100", "alpha", "elsewhere")},
		"200 by unit":      {fleetWithRegistry(200, vended), deployer("000000000150", "alpha", unit)},
	} {
		t.Run(name, func(t *testing.T) {
			cfg, err := config.Parse("platform.yaml", c.text, model.Check)
			if err != nil {
				t.Fatal(err)
			}
			role := model.New(cfg).Account("hub", model.Facts{Units: map[string]string{"Workloads/U0": unit}}).Roles[0]
			in := policy.Policies{
				Identity: []policy.Named{{Document: policy.New(policy.Statement{Effect: policy.Allow, Action: policy.Values{"*"}, Resource: policy.Values{"*"}})}},
				Resource: &policy.Named{Document: role.Trust},
			}
			for i, caller := range []policy.Principal{c.trusted, deployer("000000000002", "beta", unit), deployer("555555555555", "alpha", "o-abcdefghij/r-ab12/")} {
				if d, err := policy.Evaluate(caller.Asks("sts:AssumeRole", role.ARN), in); err != nil || d.Allowed != (i == 0) {
					t.Errorf("caller %d: %v %v", i, d, err)
				}
			}
		})
	}
	if _, err := config.Parse("platform.yaml", fleetWithRegistry(200, listed), model.Check); err == nil || !strings.Contains(err.Error(), "registry-acme-alpha") {
		t.Errorf("200 unguarded accounts: got %v, want a problem with the trust's size", err)
	}
}

func TestAnchorsWidenOnlyForWhatIsEnabled(t *testing.T) {
	for more, want := range map[string]string{
		"apis: [backupstore]}}, projects: {a: {envelope: {allowedTiers: [pci]}}":               "iam kms s3",
		"apis: [environment]}}, projects: {a: {envelope: {resources: {allowedEngines: [s3]}}}": "iam kms s3 ecr",
		"apis: [environment]}}, projects: {a: {envelope: {allowedTiers: [pci]}}":               "dynamodb iam kms s3 sns sqs ecr alias/team/acme-a",
	} {
		cfg, err := config.Parse("platform.yaml", []byte(`{version: 1, prefix: acme, region: us-east-1, accounts: {home: {id: "012345678901"}},
  clusters: {c: {account: home, issuer: "https://oidc.example.com", `+more+"}}"), model.Check)
		if err != nil {
			t.Fatal(err)
		}
		account := model.New(cfg).Account("home", model.Facts{})
		var got []string
		for _, p := range account.Policies[1:] {
			got = append(got, strings.TrimPrefix(p.Name, "deployer-acme-"))
		}
		for _, team := range account.Teams {
			got = append(got, team.KeyAlias)
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%s: got %v, want %s", more, got, want)
		}
	}
}
