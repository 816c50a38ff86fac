package model

import (
	"fmt"
	"strings"
	"testing"

	"refplat.org/bootstrap/internal/config"
)

func TestAdoptionIsChecked(t *testing.T) {
	adopting := func(list string) string { return twoClusters + "  wiki: {existingBuckets: [" + list + "]}\n" }
	standby := func(keys string) string {
		return withClusters(1, "  next%d: {issuer: https://oidc.example.com/next, standby: true, "+keys+"}\n")
	}
	const valid = "<nil>"
	for _, c := range []struct{ text, want string }{
		{adopting("old.example.com, acme-shopping, acme-wiki-old"), valid},
		{adopting(`"old-*"`), `existingBuckets[0]: "old-*" is not valid`},
		{adopting("old, old"), `existingBuckets[1]: "old" is listed twice`},
		{adopting("old") + "  blog: {existingBuckets: [old]}", "old is also at projects.blog.existingBuckets[0]"},
		{adopting("acme-shop"), "among project shop's names"},
		{adopting("acme-shop-old"), "among project shop's names"},
		{adopting("tfstate-acme-012345678901"), "is a state bucket"},
		{adopting("states") + "state: {bucket: states}", "is a state bucket"},
		{adopting("0logs-0123abcd-acme-shop"), "log bucket"},
		{adopting(numbered(30, "an-old-bucket-%d, ")), "projects.wiki.existingBuckets: policy boundary-acme of account home names each existing bucket"},

		{standby("account: home, projects: [shop]"), valid},
		{standby("account: home, projects: [shop], apis: [environment]"), "no active cluster of account home offers environment to project shop"},
		{standby("account: home, projects: [shop], apis: [environment], retired: true"), valid},
		{
			strings.Replace(standby("account: home, projects: [shop], apis: [environment], stages: [dev, prod]"), "eks: prod,", "eks: prod, apis: [environment], stages: [prod],", 1),
			"holds project shop's stage dev",
		},
		{
			strings.Replace(withClusters(1, "  next%d: {account: home, eks: next, projects: [shop], apis: [environment]}\n"), "eks: prod,", "eks: prod, apis: [environment], stages: [prod],", 1),
			"also manages project shop's stage prod",
		},
		{strings.ReplaceAll(twoClusters, "account: home,", "account: home, standby: true,"), "clusters.k3s.standby: a standby only observes"},
	} {
		if _, err := config.Parse("platform.yaml", []byte(c.text), Check); !strings.Contains(fmt.Sprint(err), c.want) {
			t.Errorf("got %v\nwant %s", err, c.want)
		}
	}
}
