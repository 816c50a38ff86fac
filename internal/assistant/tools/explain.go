package tools

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"refplat.org/bootstrap/internal/catalog"
	"refplat.org/bootstrap/internal/claims"
	"refplat.org/bootstrap/internal/config"
	"refplat.org/bootstrap/internal/support/recast"
)

// An explanation says what a request makes, what drives its cost, and who gains access by it.
type explanation struct {
	subject  string
	cost     string
	access   []string
	services []string // those of an environment to which it gives access
}

func (e *explanation) grantf(format string, args ...any) {
	e.access = append(e.access, fmt.Sprintf(format, args...))
}

const (
	environmentCost = "The share of the cluster that its pods and volumes use, and its services' stored images. A regulated tier adds requests to the team's key, and access logs."
	backupStoreCost = "Stored backups for as long as they are kept, requests, data that is restored to outside the region, and the store's own KMS key."
	bucketCost      = "Stored data, requests, and data that leaves the region."
)

func engineCost(e catalog.Engine) string {
	return cmp.Or(e.Cost, "The engine's entry doesn't say; ask the platform team.")
}

func explainEnvironment(v view, a answers) explanation {
	name := v.team + "-" + a.text("product") + "-" + a.text("stage")
	e := explanation{subject: name + " (environment)", cost: environmentCost}
	for _, group := range v.project.Developers {
		e.grantf("The group %s may work in the namespace %s.", group, name)
	}
	for service, grant := range a.pairs("grant") {
		e.grantf("Service %s gets the grant %s.", service, grant)
	}
	for _, caller := range a.list("allow-from") {
		e.grantf("The pods of %s may call every port of %s.", caller, name)
	}
	return e
}

var verbs = map[string]string{"read": "read", "write": "write to", "readwrite": "read and write"}

func explainResource(v view, a answers) explanation {
	name, engine := a.text("name"), v.config.Catalog()[a.text("engine")]
	e := explanation{subject: name + " (" + engine.Name + ")", cost: engineCost(engine), services: []string{a.text("service")}}
	e.grantf("Service %s may %s %s.", a.text("service"), verbs[a.text("access")], name)
	for service, access := range a.pairs("used-by") {
		e.grantf("Service %s may %s %s.", service, verbs[access], name)
		e.services = append(e.services, service)
	}
	if topics := a.list("subscribes-to"); len(topics) > 0 {
		e.grantf("Whoever reads %s gets every message of %s.", name, strings.Join(topics, " and "))
	}
	return e
}

// explainSharing says who else gains access, because one of these services shares its service account in an environment's file.
func explainSharing(draft claims.Draft, services []string) (lines []string, err error) {
	if len(services) == 0 {
		return nil, nil
	}
	documents, err := config.ParseDocuments(draft.Path, draft.Text)
	if err != nil {
		return nil, err
	}
	var claim struct{ Spec claims.Environment }
	if err := recast.Into(documents[0].Value, &claim); err != nil {
		return nil, err
	}
	env := claim.Spec
	for _, service := range services {
		account := env.AccountOf(service)
		sharers := env.ServicesOf(account)
		if len(sharers) < 2 {
			continue
		}
		var reached []string
		for _, name := range sharers {
			reached = slices.Concat(reached, config.Names(env.Services[name].Resources), config.Names(env.Services[name].Uses))
		}
		line := fmt.Sprintf("Services %s share the service account %s, so each has all of the others' access, including that to %s.",
			strings.Join(sharers, " and "), account, strings.Join(slices.Compact(slices.Sorted(slices.Values(reached))), ", "))
		if !slices.Contains(lines, line) {
			lines = append(lines, line)
		}
	}
	return lines, nil
}

func explainBackupStore(_ view, a answers) explanation {
	e := explanation{subject: a.text("name") + " (backup store)", cost: backupStoreCost}
	account, may := a.text("namespace")+"/"+a.text("service-account"), "write"
	if a.text("access") != "write-only" {
		may = "read, write and delete"
	}
	e.grantf("The service account %s may %s backups under %s.", account, may, a.text("prefix"))
	if a.isOn("list-bucket") {
		e.grantf("The service account %s may list the whole bucket.", account)
	}
	return e
}

// A Bucket's claim gives nobody access.
func explainBucket(_ view, a answers) explanation {
	return explanation{subject: a.text("name") + " (bucket on " + a.text("cloud") + ")", cost: bucketCost}
}
