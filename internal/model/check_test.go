package model

import (
	"fmt"
	"strings"
	"testing"

	"refplat.org/bootstrap/internal/config"
)

func withClusters(n int, format string) string {
	return strings.Replace(twoClusters, "\nprojects:", "\n"+numbered(n, format)+"projects:", 1)
}

func TestCheckRefuses(t *testing.T) {
	prefixed := func(prefix string) string { return strings.Replace(twoClusters, "acme", prefix, 1) }
	for _, c := range []struct{ text, want string }{
		{twoClusters + "  shop-eu: {}", ":11:3: projects.shop-eu: project shop could reach everything of shop-eu"},
		{twoClusters + "  shop-eu-west: {}", "projects.shop-eu-west: project shop could reach"},
		{prefixed("sthree"), ":2:1: prefix: S3 reserves"},
		{prefixed(strings.Repeat("a", 20)) + "  " + strings.Repeat("b", 34) + ": {}", "has 55 characters, and bucket and role names leave room for 54"},
		{twoClusters + "state: {bucket: acme-shop-state}", "projects.shop: this project's deployer could reach the state bucket"},
		{prefixed("tfstate") + "  tfstate: {}", "projects.tfstate: this project's deployer could reach the state bucket"},
		{prefixed("deployer") + "  deployer: {}", "projects.deployer: this project's roles could take a deployer's name"},
		{twoClusters + "  kube: {}", "projects.kube: a project owns the namespaces that start with its name"},
		{twoClusters + "  crossplane-project: {}", "projects.crossplane-project: a project owns the namespaces"},
		{twoClusters + "crossplane: {namespace: shop-system}", "here the system's shop-system"},
		{twoClusters + "  wiki: {namespaces: [shop-docs]}", "projects.wiki.namespaces[0]: namespace shop-docs belongs to project shop"},
		{twoClusters + "  a: {namespaces: [x]}\n  b: {namespaces: [x]}", "projects.b.namespaces[0]: namespace x belongs to project a"},
		{twoClusters + "  wiki: {namespaces: [crossplane-project-shop]}", "crossplane-project-shop is a system namespace"},
		{withClusters(3, "  e%d: {account: home, eks: e%[1]d, projects: [shop]}\n"), "accounts.home.quotas.trustPolicySize: role deployer-acme-shop would trust 5 issuers"},
		{withClusters(20, "  c%d: {account: home, issuer: https://oidc.example.com/c%[1]d, projects: []}\n"), "accounts.home: policy boundary-acme names this account's clusters"},
		{twoClusters + numbered(500, "  p%d: {}\n"), "accounts.home.quotas.roles: 501 projects need at least 1002 roles"},
		{
			strings.Replace(twoClusters, "eks: prod, projects: [shop]", "eks: prod, projects: [], additionalIssuers: ["+numbered(99, "https://a.example.com/%d, ")+"]", 1),
			"accounts.home.quotas.oidcProviders: 101 issuers, and IAM allows 100",
		},
	} {
		if _, err := config.Parse("platform.yaml", []byte(c.text), Check); !strings.Contains(fmt.Sprint(err), c.want) {
			t.Errorf("got %v\nwant %s", err, c.want)
		}
	}
}

func TestCheckAccepts(t *testing.T) {
	for name, text := range map[string]string{
		"a name that merely starts with another": twoClusters + "  shopping: {}\n  wiki-a: {}\n  wiki-b: {}",
		"the longest name":                       strings.Replace(twoClusters, "acme", strings.Repeat("a", 20), 1) + "  " + strings.Repeat("b", 33) + ": {}",
		"four clusters":                          withClusters(2, "  e%d: {account: home, eks: e%[1]d, projects: [shop]}\n"),
		"a raised quota": strings.Replace(withClusters(3, "  e%d: {account: home, eks: e%[1]d, projects: [shop]}\n"),
			"home: {id", "home: {quotas: {trustPolicySize: 4096}, id", 1),
	} {
		if _, err := config.Parse("platform.yaml", []byte(text), Check); err != nil {
			t.Errorf("%s: %v", name, err)
		}
	}
}

// Check runs on files that are faulty already, so that all problems show at once.
func TestCheckOnAFaultyFile(t *testing.T) {
	text := strings.NewReplacer("account: home, eks", "account: gone, eks", `["*"]`, "[gone]").Replace(twoClusters) + "  shop-eu: []\n  kube: {}\n"
	_, err := config.Parse("platform.yaml", []byte(text), Check)
	if got := strings.Count(fmt.Sprint(err), "platform.yaml:"); got != 4 {
		t.Errorf("got %d problems, want 4:\n%v", got, err)
	}
}

func TestTwoThousandAccounts(t *testing.T) {
	p := platformOf(t, "version: 1\nprefix: acme\nregion: us-east-1\nstate: {account: a0}\nprojects: {shop: {}, wiki: {}}\n"+
		"accounts:\n"+numbered(2000, "  a%d: {id: %012[1]d, accessRole: Admin}\n")+
		"clusters:\n"+numbered(2000, "  c%d: {account: a%[1]d, eks: main, projects: [shop, wiki]}\n"))
	if got, want := p.Account("a1777", Facts{}).Roles[1].ARN, "arn:aws:iam::000000001777:role/deployer/deployer-acme-wiki"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
