package run

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"refplat.org/bootstrap/internal/anchors"
	"refplat.org/bootstrap/internal/crossplane"
	"refplat.org/bootstrap/internal/issuer"
	"refplat.org/bootstrap/internal/model"
	"refplat.org/bootstrap/internal/names"
	"refplat.org/bootstrap/internal/report"
	"refplat.org/bootstrap/internal/state"
)

// A reading finds how one target differs from the config.
type reading struct {
	kind report.Kind
	name string
	read func(context.Context) (report.Findings, error)
}

// Plan reads every picked target and returns what Apply would do. It takes no
// lock and writes nothing.
func (r *Runner) Plan(ctx context.Context) report.Report {
	var found []report.Target
	var readings []reading
	if len(r.picked.anchors) > 0 {
		var held *heldState
		found = r.readAll(ctx, reading{report.State, stateTarget, func(ctx context.Context) (findings report.Findings, err error) {
			findings, held, err = r.planState(ctx)
			return findings, err
		}})
		for _, name := range r.picked.anchors {
			readings = append(readings, reading{report.Account, name, func(ctx context.Context) (report.Findings, error) {
				return r.planAccount(ctx, name, held)
			}})
		}
	}
	for _, name := range r.picked.clusters {
		readings = append(readings, reading{report.Cluster, name, func(ctx context.Context) (report.Findings, error) {
			return r.planCluster(ctx, name)
		}})
	}
	found = append(found, r.readAll(ctx, readings...)...)
	for i, t := range found {
		if slices.ContainsFunc(t.Findings, report.Finding.Refuses) {
			found[i].Status = report.Error
		}
	}
	return report.New(found...)
}

// readAll does the readings side by side. One's failure doesn't stop the others.
func (r *Runner) readAll(ctx context.Context, readings ...reading) []report.Target {
	found := make([]report.Target, len(readings))
	var group errgroup.Group
	group.SetLimit(cmp.Or(r.opts.Parallel, defaultReaders))
	for i, one := range readings {
		group.Go(func() error {
			t := report.Target{Kind: one.kind, Name: one.name}
			task := r.progress.Start(t.String())
			defer task.End("")
			ctx, cancel := r.limited(ctx)
			defer cancel()
			if ctx.Err() == nil {
				task.Stepf("reading")
			}
			findings, err := one.read(ctx)
			t.Findings, t.Status = findings, statusOf(findings)
			if err != nil {
				t = failed(ctx, t, report.Unreadable, err)
			}
			found[i] = t
			return nil
		})
	}
	_ = group.Wait() // The readings return their errors in found.
	return found
}

func statusOf(findings []report.Finding) report.Status {
	if slices.ContainsFunc(findings, func(f report.Finding) bool { return !f.Applied }) {
		return report.Differs
	}
	return report.OK
}

// A refusal is an error that is already worded as findings.
type refusal report.Findings

func (r refusal) Error() string { return r[0].Resource + ": " + r[0].Message }

// failed returns the target with the error among its findings.
func failed(ctx context.Context, t report.Target, code report.Code, err error) report.Target {
	findings := report.Findings(slices.Clone(t.Findings))
	if refused, ok := errors.AsType[refusal](err); ok {
		for _, f := range refused {
			// The plan may have named it already, as it does a lock.
			if !slices.ContainsFunc(findings, func(p report.Finding) bool { return p.Resource == f.Resource && p.Message == f.Message }) {
				findings = append(findings, f)
			}
		}
	} else {
		// Libraries say only "context canceled"; the cause says who ended it.
		if cause := context.Cause(ctx); cause != nil && !errors.Is(err, cause) {
			err = fmt.Errorf("%w: %w", cause, err)
		}
		findings.Addf(code, report.Critical, "", string(t.Kind)+"/"+t.Name, "%v", err)
	}
	t.Findings, t.Status = findings, report.Error
	return t
}

const stateTarget = "terraform"

// heldState is a store with what it held when it was read.
type heldState struct {
	state.Store
	state.Contents
}

func (r *Runner) planState(ctx context.Context) (report.Findings, *heldState, error) {
	store, err := r.store(ctx)
	if err != nil {
		return nil, nil, err
	}
	findings, contents, err := store.Survey(ctx)
	if err != nil {
		return nil, nil, err
	}
	return findings, &heldState{store, contents}, nil
}

func (r *Runner) planAccount(ctx context.Context, name string, held *heldState) (report.Findings, error) {
	want, session, err := r.account(ctx, name)
	if err != nil {
		return nil, err
	}
	got, err := anchors.Observe(ctx, session.AWS, want)
	if err != nil {
		return nil, err
	}
	findings := anchors.Compare(want, got)
	findings = append(findings, got.InUse(want.Scope, findings)...)
	if slices.ContainsFunc(findings, builds) {
		findings = append(findings, r.checkIssuers(ctx, want)...)
	}
	if held == nil {
		return findings, nil
	}
	if id := want.Scope.Account; !held.Has(id) && !want.Retired && !slices.ContainsFunc(findings, builds) && !slices.ContainsFunc(findings, report.Finding.Refuses) {
		findings.Addf(report.StateMissing, report.Info, report.Create, names.StateKey(id), "Terraform's state is missing, and is rebuilt by import")
	}
	if !held.Locked(want.Scope.Account) {
		return findings, nil
	}
	locked, err := checkLock(ctx, held, want)
	return append(findings, locked...), err
}

// builds is true of the findings that need Terraform.
func builds(f report.Finding) bool { return f.Action == report.Create || f.Action == report.Update }

func removes(f report.Finding) bool { return f.Action == report.Delete }

func checkLock(ctx context.Context, store state.Store, account model.Account) (report.Findings, error) {
	lock, err := store.Lock(ctx, account.Scope.Account)
	if lock == nil {
		return nil, err
	}
	var findings report.Findings
	findings.Addf(report.StateLocked, report.Warning, "", lock.URL,
		"the state has %s; if that run is dead, release it with `bootstrap unlock --account %s`", lock, account.Name)
	return findings, nil
}

func (r *Runner) checkIssuers(ctx context.Context, want model.Account) (findings report.Findings) {
	for _, p := range want.Providers {
		if r.opts.SkipIssuerCheck {
			break
		}
		if _, err := r.publishedBy(ctx, p.URL); err != nil {
			findings.Addf(report.IssuerInvalid, report.Critical, "", p.URL, "%v (--skip-issuer-check goes on regardless)", err)
		}
	}
	return findings
}

// connect returns a cluster once it has shown that it is the config's.
func (r *Runner) connect(ctx context.Context, name string) (*crossplane.Cluster, issuer.Documents, error) {
	facts, err := r.facts(ctx, r.cfg.Clusters[name].Account, name)
	if err != nil {
		return nil, issuer.Documents{}, err
	}
	cluster, err := crossplane.Connect(r.platform.Cluster(name, facts))
	if err != nil {
		return nil, issuer.Documents{}, err
	}
	own, err := cluster.Issuer(ctx)
	if err != nil {
		return nil, own, err
	}
	if wrong := cluster.CheckIssuer(own); len(wrong) > 0 {
		return nil, own, refusal(wrong)
	}
	return cluster, own, nil
}

func (r *Runner) planCluster(ctx context.Context, name string) (report.Findings, error) {
	cluster, own, err := r.connect(ctx, name)
	if err != nil {
		return nil, err
	}
	findings, err := cluster.Plan(ctx)
	return append(findings, r.checkKeys(ctx, name, own)...), err
}

// checkKeys finds tokens that AWS could not verify.
func (r *Runner) checkKeys(ctx context.Context, cluster string, own issuer.Documents) (findings report.Findings) {
	if r.opts.SkipIssuerCheck || r.cfg.Clusters[cluster].Retired {
		return nil
	}
	url := own.Discovery.Issuer
	published, err := r.publishedBy(ctx, url)
	if err != nil {
		findings.Addf(report.IssuerInvalid, report.Critical, "", url, "%v (--skip-issuer-check goes on regardless)", err)
	} else if lacking := published.KeySet.Lacks(own.KeySet); len(lacking) > 0 {
		findings.Addf(report.SigningKeyMissing, report.Critical, "", url,
			"does not publish the cluster's signing key %s, so AWS rejects its tokens; publish the files that `bootstrap issuer export` writes", strings.Join(lacking, ", "))
	}
	return findings
}
