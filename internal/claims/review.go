package claims

import (
	"cmp"
	"strings"

	"refplat.org/bootstrap/internal/config"
	"refplat.org/bootstrap/internal/report"
)

// review gives the reasons for a person to look at a new or changed claim.
func review(c, before *claim) {
	s := c.spec
	reason := func(key, format string, args ...any) { c.addf(report.NeedsReview, key, format, args...) }
	if s.Stage == "prod" {
		reason("spec.stage", "it is production")
	}
	if s.Tier != "" && s.Tier != "standard" {
		reason("spec.tier", "it is regulated")
	}
	if s.Lifecycle.Phase == "decommissioning" {
		reason("spec.lifecycle.phase", "it is being decommissioned")
	}
	for _, key := range config.Names(c.GetAnnotations()) {
		domain, _, _ := strings.Cut(key, "/")
		if steers := strings.HasSuffix(domain, "argoproj.io") || strings.HasSuffix(domain, "crossplane.io"); steers {
			reason("metadata.annotations", "%s can pause, replace or prune it", key)
		}
	}
	sharers, holds := map[string][]string{}, map[string]bool{}
	for _, name := range config.Names(s.Services) {
		service := s.Services[name]
		raw := len(service.Permissions.AWS.PolicyStatements) > 0
		if raw {
			reason("spec.services."+name+".permissions", "it has raw IAM statements, which the boundary holds to the team's own stores")
		}
		account := cmp.Or(service.ServiceAccount, name)
		sharers[account], holds[account] = append(sharers[account], name), holds[account] || raw || len(service.Resources) > 0
	}
	for _, account := range config.Names(sharers) {
		if services := sharers[account]; len(services) > 1 && holds[account] {
			reason("spec.services."+services[0], "%s share the service account %s, so each gets the others' resources", strings.Join(services, " and "), account)
		}
	}
	// Whether the bucket has settings that aren't ours: someone else's, or changed while it was observed.
	foreign := s.BucketName != ""
	if before != nil && before.valid {
		foreign = before.spec.observed()
		reviewLosses(s, before.spec, reason)
	}
	if s.KeyID != "" && !s.observed() && (before == nil || !before.valid || before.spec.KeyID != s.KeyID) {
		reason("spec.keyId", "taking a key replaces its policy")
	}
	if foreign && !s.observed() {
		reason("spec.management", "managing replaces the bucket's policy, lifecycle rules and tags, and its retention expires older objects; see `bootstrap adopt`")
	}
}

// reviewLosses finds the changes that leave data behind, or let it expire sooner.
func reviewLosses(now, was spec, reason func(key, format string, args ...any)) {
	if was.Tier != now.Tier && now.Tier == "standard" {
		reason("spec.tier", "it is no longer regulated")
	}
	stores := func(s spec) map[string]params {
		expiry := map[string]params{}
		for _, service := range s.Services {
			for name, r := range service.Resources {
				expiry[r.Class+" "+r.Engine+" resource "+name] = r.Params
			}
		}
		return expiry
	}
	had, has := stores(was), stores(now)
	for _, store := range config.Names(had) {
		if expiry, kept := has[store]; !kept {
			reason("spec.services", "the %s is removed, which leaves its data with no owner", store)
		} else if expiry != had[store] {
			reason("spec.services", "the %s changes its keys, which AWS refuses, or when its data expires", store)
		}
	}
	for _, name := range config.Names(was.Writers) {
		old := was.Writers[name]
		switch w, kept := now.Writers[name]; {
		case !kept || w.Prefix != old.Prefix:
			reason("spec.writers", "writer %s no longer has %s, which leaves its data with no owner", name, old.Prefix)
		case cmp.Or(w.RetentionDays, now.RetentionDays) < cmp.Or(old.RetentionDays, was.RetentionDays):
			reason("spec.writers."+name, "its retention is shorter, so older backups expire")
		}
	}
	prefixes := map[string]bool{}
	for _, w := range was.Writers {
		prefixes[w.Prefix] = true
	}
	for _, name := range config.Names(now.Writers) {
		if _, had := was.Writers[name]; !had && !prefixes[now.Writers[name].Prefix] && !now.observed() {
			reason("spec.writers."+name, "its retention also expires whatever lies under %s already", now.Writers[name].Prefix)
		}
	}
	if now.observed() && !was.observed() {
		reason("spec.management", "changes to the bucket's settings are no longer put back")
	}
	if now.LockDays < was.LockDays {
		reason("spec.lockDays", "new backups are locked for less long")
	}
}
