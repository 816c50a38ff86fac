package model

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"refplat.org/bootstrap/internal/config"
	"refplat.org/bootstrap/internal/names"
)

// A Place is a Google Cloud project or an Azure subscription in which we make anchors.
type Place struct {
	Cloud, ID string
}

func (p Place) String() string { return p.Cloud + " " + p.ID }

// StateKey is where the state of the place's anchors lies.
func (p Place) StateKey() string { return names.CloudStateKey(p.Cloud, p.ID) }

// placesOf returns the places in which a project leaves its identity to us.
func placesOf(project *config.Project) (places []Place) {
	if project.Azure.IsAnchored() {
		places = append(places, Place{config.CloudAzure, strings.ToLower(project.Azure.SubscriptionID)})
	}
	if project.GCP.IsAnchored() {
		places = append(places, Place{config.CloudGCP, project.GCP.Project})
	}
	return places
}

func (p *Platform) indexPlaces() {
	p.places = map[Place][]string{}
	for _, name := range config.Names(p.Config.Projects) {
		for _, place := range placesOf(p.Config.Projects[name]) {
			p.places[place] = append(p.places[place], name)
		}
	}
	p.sortedPlaces = slices.SortedFunc(maps.Keys(p.places), func(a, b Place) int { return cmp.Or(cmp.Compare(a.Cloud, b.Cloud), cmp.Compare(a.ID, b.ID)) })
}

// Places returns all places, sorted. That of a retired project counts, since its anchors are to be removed.
func (p *Platform) Places() []Place { return slices.Clone(p.sortedPlaces) }

// PlacesUsedBy returns the places in which a cluster builds Buckets.
func (p *Platform) PlacesUsedBy(cluster string) []Place {
	return slices.DeleteFunc(p.Places(), func(place Place) bool {
		return !slices.ContainsFunc(p.places[place], func(project string) bool { return p.buildsBuckets(cluster, project) })
	})
}

// ClustersUsing returns the clusters that build Buckets in a place, sorted.
func (p *Platform) ClustersUsing(place Place) (clusters []string) {
	for _, project := range p.places[place] {
		clusters = append(clusters, p.bucketClusters(project)...)
	}
	return distinct(clusters)
}

// bucketClusters returns the clusters that build a project's Buckets, sorted.
func (p *Platform) bucketClusters(project string) []string {
	return slices.DeleteFunc(config.Names(p.Config.Clusters), func(cluster string) bool { return !p.buildsBuckets(cluster, project) })
}

func (p *Platform) buildsBuckets(cluster, project string) bool {
	c := p.Config.Clusters[cluster]
	return !c.Retired && !p.Config.Projects[project].Retired && slices.Contains(c.APIs, config.APIBucket) && slices.Contains(c.Projects, project)
}

// issuers returns a cluster's issuer, and then those that are trusted besides.
func (r *resolver) issuers(cluster string) []string {
	issuers := []string{r.issuer(cluster)}
	for _, additional := range r.Config.Clusters[cluster].AdditionalIssuers {
		if additional != issuers[0] {
			issuers = append(issuers, additional)
		}
	}
	return issuers
}

func (p *Platform) providerSubject(cluster, cloud string) string {
	return names.ProviderSubject(p.Config.Clusters[cluster].Crossplane.Namespace, cloud)
}
