package claims

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"refplat.org/bootstrap/internal/model"
	"refplat.org/bootstrap/internal/names"
	"refplat.org/bootstrap/internal/report"
)

// observed reports whether a store leaves its bucket as it is.
func (s spec) observed() bool {
	return s.Management == "observe" || s.Management == "" && s.BucketName != ""
}

// checkAdoptions finds a bucket that one claim names, and another names or makes.
func (p *Platform) checkAdoptions(claims []*claim) {
	// A claim that admission refuses has no bucket, and may not even compose.
	claims = slices.DeleteFunc(slices.Clone(claims), func(c *claim) bool { return c.refused })
	var adopters []*claim
	// Only a name within a project's pattern can be one that its claims make.
	atRisk := map[string]bool{}
	for _, c := range claims {
		if bucket := c.spec.BucketName; bucket != "" {
			adopters = append(adopters, c)
			atRisk[c.project()] = atRisk[c.project()] || names.Under(bucket, names.Scope{Prefix: p.model.Config.Prefix}.Stem(c.project()))
		}
	}
	made := map[string]*claim{}
	for _, c := range claims {
		if atRisk[c.project()] && c.spec.BucketName == "" {
			for _, bucket := range p.bucketsOf(c) {
				made[bucket] = c
			}
		}
	}
	const key, remedy = "spec.bucketName", "give each bucket one claim"
	taken := owners{}
	for _, c := range adopters {
		bucket := c.spec.BucketName
		for _, name := range []string{bucket, anyHash(bucket)} {
			if maker := made[name]; maker != nil {
				taken["the bucket "+bucket] = owner{claim: maker}
			}
		}
		for _, cluster := range c.clusters {
			// A standby's copy of the claim is the same owner.
			taken.take(c, key, "the bucket "+bucket, p.model.Config.Clusters[cluster].Account+" "+c.id(), remedy)
		}
	}
}

// bucketsOf returns the S3 buckets that a claim makes. A name's hash covers the
// account's id, so where the config lacks that, any hash will do.
func (p *Platform) bucketsOf(c *claim) (buckets []string) {
	for _, cluster := range c.clusters {
		composed, err := p.compose(c, cluster, model.Unknown)
		if err != nil {
			c.addf(report.ClaimRefused, "spec", "can't tell whether another claim adopts its buckets: %v", err)
		}
		for _, o := range composed.Objects {
			if o.GetKind() != "Bucket" || !strings.HasPrefix(o.GetAPIVersion(), "s3.") {
				continue
			}
			name := o.GetAnnotations()["crossplane.io/external-name"]
			if cfg := p.model.Config; cfg.Accounts[cfg.Clusters[cluster].Account].ID == "" {
				name = anyHash(name)
			}
			buckets = append(buckets, name)
		}
	}
	return buckets
}

var hashSuffix = regexp.MustCompile(`-[0-9a-f]{8}$`)

func anyHash(name string) string { return hashSuffix.ReplaceAllString(name, "-*") }

// ComposeManaged is Compose for the BackupStores alone, each as it would be with management: manage.
func (p *Platform) ComposeManaged(ctx context.Context, paths []string) (all []Composed, refused *report.Report, err error) {
	admitted, refused, err := p.admitted(ctx, paths)
	if refused != nil || err != nil {
		return nil, refused, err
	}
	for _, c := range admitted {
		if c.GetKind() != kindBackupStore {
			continue
		}
		if err := unstructured.SetNestedField(c.Object, "manage", "spec", "management"); err != nil {
			return nil, nil, err
		}
		for _, cluster := range c.clusters {
			// A claim in a cluster's folder is routed there, whichever clusters were picked.
			if len(p.only) > 0 && !slices.Contains(p.only, cluster) {
				continue
			}
			composed, err := p.compose(c, cluster, model.Unknown)
			if err != nil {
				return nil, nil, err
			}
			all = append(all, composed)
		}
	}
	if len(all) == 0 {
		return nil, nil, fmt.Errorf("%s holds no BackupStore for these clusters", strings.Join(paths, ", "))
	}
	return all, nil, nil
}
