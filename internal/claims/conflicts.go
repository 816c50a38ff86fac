package claims

import (
	"fmt"

	"refplat.org/bootstrap/internal/config"
	"refplat.org/bootstrap/internal/report"
)

// spec is the part of any claim's spec that the checks across claims read.
type spec struct {
	Product, Stage, Tier string
	Domains              []string
	Lifecycle            struct{ Phase string }
	Services             map[string]struct {
		ServiceAccount string
		Resources      map[string]struct {
			Engine, Class string
			Params        params
		}
		Permissions struct {
			AWS struct{ PolicyStatements []struct{} }
		}
	}
	BucketName, Management, KeyID string
	RetentionDays, LockDays       int
	Writers                       map[string]struct {
		Prefix        string
		RetentionDays int
	}
}

// params are those that decide a store's fate. Each is a number or text.
type params struct{ NoncurrentDays, TTLAttribute, MessageRetentionSeconds, HashKey, RangeKey any }

// owners records who has each name that must have one owner.
type owners map[string]owner

type owner struct {
	claim *claim
	as    string // owners that are the same in this may share
}

// take reports whether the name was free, or could be shared.
func (o owners) take(c *claim, key, name, as, remedy string) bool {
	first, taken := o[name]
	switch {
	case !taken:
		o[name] = owner{c, as}
		return true
	case as != "" && first.as == as:
		return true
	case first.claim == c:
		c.addf(report.ClaimConflict, key, "two clusters would each own %s; %s", name, remedy)
	default:
		c.addf(report.ClaimConflict, key, "%s is also %s's, in %s; %s", name, first.claim.id(), first.claim.file.path, remedy)
	}
	return false
}

func placed(c *claim, on *config.Cluster) string {
	return c.project() + "'s " + c.id() + " in account " + on.Account
}

func dataOf(c *claim, on *config.Cluster) string { return "the data of " + placed(c, on) }

// takeData gives a claim's cloud resources to one active cluster of an account.
// A standby may hold the claim too, but only as it is: promotion must change nothing.
func (o owners) takeData(c *claim, on *config.Cluster) {
	if on.Standby || o.take(c, "metadata.name", dataOf(c, on), "", "keep it to one cluster of the account, or make the other a standby") {
		o.take(c, "spec", "the spec of "+placed(c, on), fmt.Sprintf("%#v", c.Object["spec"]), "give a standby's copy the same spec")
	}
}

// checkConflicts finds two claims with one cloud name, which would each take
// the other's resource for its own. The schemas make every other name unique.
func (p *Platform) checkConflicts(claims []*claim) {
	p.checkAdoptions(claims)
	taken := owners{}
	for _, c := range claims {
		s := c.spec
		for _, cluster := range c.clusters {
			if taken.take(c, "metadata.name", c.id()+" on cluster "+cluster, "", "rename one") {
				taken.takeData(c, p.model.Config.Clusters[cluster])
			}
		}
		if s.KeyID != "" {
			taken.take(c, "spec.keyId", "the key "+s.KeyID, c.id(), "each store writes its key's policy, so give each its own")
		}
		// Stages share a product's repositories, and nothing else does.
		for _, service := range config.Names(s.Services) {
			taken.take(c, "spec.services."+service, "the repository team-"+c.project()+"/"+s.Product+"-"+service, s.Product, "rename the service")
		}
		for i, domain := range s.Domains {
			taken.take(c, config.Item("spec.domains", i), "the hostname "+domain, "", "give each environment its own")
		}
	}
	for _, c := range claims {
		for _, cluster := range c.clusters {
			if on := p.model.Config.Clusters[cluster]; on.Standby && taken[dataOf(c, on)].claim == nil && c.GetKind() != kindEnvironment {
				c.addf(report.NeedsReview, "metadata.name", "cluster %s is a standby, and among these files no active cluster has this claim, so nothing manages it", cluster)
			}
		}
	}
}
