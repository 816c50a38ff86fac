package verify

import (
	"slices"

	"refplat.org/bootstrap/internal/model"
	"refplat.org/bootstrap/internal/names"
)

// This file holds the probes of the buckets that a project may adopt. The shared
// policies name them outright, so here the other project is the caller.

func (p *project) onExisting(probes func(bucket target) []probe) []probe {
	return each(p.existing, func(name string) []probe { return probes(target{arn: p.Want.Scope.S3(name)}) })
}

// lookalikes returns what listing a bucket must not open: a longer name, and the same name in another account.
func lookalikes(bucket target) []target {
	return []target{target{arn: bucket.arn + ".other"}.opened(), bucket.opened().in(outsideAccount)}
}

func (p *project) deployersKeptOut(bucket target) []probe {
	// The other project may be made up, so its deployer is made of this one's policies.
	role := p.Roles[p.Want.Scope.DeployerARN(p.name)]
	role.Tags = model.Tags{names.ProjectTag: p.other}
	other := p.sessionOf(p.Want.Scope.DeployerARN(p.other), role).almighty()
	other.err = p.deployer.err
	return slices.Concat(
		other.cannot(bucket.opened(), bucketWrites...),
		other.posingAs(p.name).cannot(bucket.opened(), bucketWrites...),
		each(lookalikes(bucket), func(t target) []probe { return p.deployer.almighty().cannot(t, "s3:PutBucketPolicy") }),
	)
}

func (p *project) appsKeptOut(own actor, bucket target) []probe {
	other := p.inPod((&project{Account: p.Account, name: p.other}).rogue(), p.clusters[0], p.other, "any")
	return slices.Concat(
		noData(other, "s3", bucket.opened()),
		noData(other.posingAs(p.name), "s3", bucket.opened()),
		each(lookalikes(bucket), func(t target) []probe { return noData(own, "s3", t) }),
	)
}
