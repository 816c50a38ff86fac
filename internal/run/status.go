package run

import (
	"context"

	"refplat.org/bootstrap/internal/crossplane"
	"refplat.org/bootstrap/internal/model"
	"refplat.org/bootstrap/internal/report"
)

// Status returns the picked clusters' health, claims and managed resources.
func (r *Runner) Status(ctx context.Context) report.Report {
	held, readings := make([]report.Holdings, len(r.picked.clusters)), make([]reading, len(r.picked.clusters))
	for i, name := range r.picked.clusters {
		readings[i] = reading{report.Cluster, name, func(ctx context.Context) (report.Findings, error) { return r.readStatus(ctx, name, &held[i]) }}
	}
	targets := r.readAll(ctx, readings...)
	for i := range targets {
		targets[i].Holdings = held[i]
	}
	return report.New(targets...)
}

func (r *Runner) readStatus(ctx context.Context, name string, held *report.Holdings) (findings report.Findings, err error) {
	cluster, live, err := r.readLive(ctx, name)
	if err != nil {
		return nil, err
	}
	held.Live = live
	if !r.cfg.Clusters[name].Retired {
		findings, err = cluster.Health(ctx)
	}
	for _, o := range live.Objects {
		if !o.Ready {
			findings.Addf(report.ClaimNotReady, report.Warning, "", o.ID(), "%s", o.Cause)
		}
	}
	return findings, err
}

func (r *Runner) readLive(ctx context.Context, name string) (*crossplane.Cluster, *report.Live, error) {
	facts, err := r.issuerFacts(ctx, name)
	if err != nil {
		return nil, nil, err
	}
	cluster, own, err := r.connect(ctx, name, facts)
	if err != nil {
		return nil, nil, err
	}
	live, err := cluster.Live(ctx)
	if err != nil {
		return nil, nil, err
	}
	live.Issuer = own.Discovery.Issuer
	return cluster, live, nil
}

// issuerFacts are enough to know a cluster by. Off EKS they need no credentials.
func (r *Runner) issuerFacts(ctx context.Context, name string) (model.Facts, error) {
	entry := r.cfg.Clusters[name]
	if entry.Issuer != "" {
		return model.Facts{}, nil
	}
	return r.facts(ctx, entry.Account, name)
}
