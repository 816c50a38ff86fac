package run

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"sync"

	"refplat.org/bootstrap/internal/anchors"
	"refplat.org/bootstrap/internal/report"
	"refplat.org/bootstrap/internal/state"
	"refplat.org/bootstrap/internal/tf"
)

// applying is one run of Apply.
type applying struct {
	*Runner
	slots  chan struct{}
	engine func() (*tf.Engine, error)
}

// Apply makes a gated plan's changes and no others, and returns the plan with
// each target's outcome. Each account goes its own way: its anchors, then its
// clusters, then whatever is to be removed from it.
func (r *Runner) Apply(ctx context.Context, plan report.Report) report.Report {
	a := &applying{
		Runner: r, slots: make(chan struct{}, cmp.Or(r.opts.Parallel, defaultWriters)),
		engine: sync.OnceValues(func() (*tf.Engine, error) { return r.startTerraform(ctx) }),
	}
	targets := report.New(plan.Targets...).Targets
	accounts, clusters := map[string]*report.Target{}, map[string][]*report.Target{}
	stateFailed := false
	for i := range targets {
		switch t := &targets[i]; t.Kind {
		case report.State:
			a.step(ctx, t, report.Finding.Pending, a.prepareState)
			stateFailed = stopped(*t)
		case report.Account:
			if accounts[t.Name] = t; stateFailed {
				skip(t, "the state is not ready")
			}
		case report.Cluster:
			account := r.cfg.Clusters[t.Name].Account
			clusters[account] = append(clusters[account], t)
		}
	}
	var wg sync.WaitGroup
	for name := range r.cfg.Accounts {
		wg.Go(func() { a.applyAccount(ctx, accounts[name], clusters[name]) })
	}
	wg.Wait()
	return report.New(targets...)
}

// applyAccount takes a nil account if only its clusters were picked.
func (a *applying) applyAccount(ctx context.Context, account *report.Target, clusters []*report.Target) {
	if account != nil {
		a.step(ctx, account, builds, a.build)
	}
	var wg sync.WaitGroup
	for _, t := range clusters {
		if account != nil && stopped(*account) {
			skip(t, account.String()+" is not anchored")
		}
		wg.Go(func() { a.step(ctx, t, needsWork, a.applyCluster) })
	}
	wg.Wait()
	if account == nil {
		return
	}
	if i := slices.IndexFunc(clusters, func(t *report.Target) bool { return stopped(*t) }); i >= 0 {
		skip(account, "removal waits for "+clusters[i].String())
	}
	a.step(ctx, account, removes, a.remove)
}

type work func(ctx context.Context, planned report.Target, task *report.Task) error

// step does work for the findings that it concerns, if the target has any, and
// records the outcome in the target.
func (a *applying) step(ctx context.Context, t *report.Target, concerns func(report.Finding) bool, do work) {
	if stopped(*t) || !slices.ContainsFunc(t.Findings, concerns) {
		return
	}
	a.slots <- struct{}{}
	defer func() { <-a.slots }()
	ctx, cancel := a.limited(ctx)
	defer cancel()

	task := a.progress.Start(t.String())
	err := context.Cause(ctx)
	if err == nil {
		err = do(ctx, *t, task)
	}
	if err != nil {
		*t = failed(ctx, *t, report.ApplyFailed, err)
		task.End("failed")
		return
	}
	task.End("done")
	// What work waited out is no longer true.
	t.Findings = slices.DeleteFunc(t.Findings, func(f report.Finding) bool { return f.Code == report.NotReady || f.Code == report.StateLocked })
	for i, f := range t.Findings {
		t.Findings[i].Applied = f.Applied || concerns(f)
	}
	t.Status = statusOf(t.Findings)
}

func (a *applying) prepareState(ctx context.Context, _ report.Target, task *report.Task) error {
	task.Stepf("securing the bucket")
	store, err := a.store(ctx)
	if err != nil {
		return err
	}
	return store.Prepare(ctx)
}

func (r *Runner) startTerraform(ctx context.Context) (*tf.Engine, error) {
	task := r.progress.Start("terraform")
	defer task.End("")
	task.Stepf("finding the binary and its provider")
	requirements, err := anchors.Requirements()
	if err != nil {
		return nil, err
	}
	ctx, cancel := r.limited(ctx)
	defer cancel()
	settings := r.cfg.Terraform
	options := tf.Options{Binary: settings.Binary, Version: settings.Version, PluginDir: r.cfg.Path(settings.PluginDir)}
	if strings.ContainsAny(options.Binary, `/\`) { // A bare name is looked for on the PATH.
		options.Binary = r.cfg.Path(options.Binary)
	}
	return tf.Start(ctx, options, requirements)
}

// job returns the work on an account, unless its state is locked.
func (a *applying) job(ctx context.Context, planned report.Target, task *report.Task) (anchors.Job, state.Store, error) {
	want, session, err := a.account(ctx, planned.Name)
	if err != nil {
		return anchors.Job{}, nil, err
	}
	store, err := a.store(ctx)
	if err != nil {
		return anchors.Job{}, nil, err
	}
	locked, err := checkLock(ctx, store, want)
	if len(locked) > 0 {
		err = refusal(locked)
	}
	return anchors.Job{Want: want, Session: session, Task: task, Approve: approver(planned)}, store, err
}

func (a *applying) build(ctx context.Context, planned report.Target, task *report.Task) error {
	job, store, err := a.job(ctx, planned, task)
	if err != nil {
		return err
	}
	engine, err := a.engine()
	if err != nil {
		return err
	}
	if err = job.Build(ctx, engine, store.Backend(job.Want.Scope.Account)); err == nil || ctx.Err() != nil {
		return err
	}
	// terraform-exec has no error for a lock that another run took meanwhile.
	if locked, _ := checkLock(ctx, store, job.Want); len(locked) > 0 && strings.Contains(err.Error(), "state lock") {
		return refusal(locked)
	}
	return err
}

func (a *applying) remove(ctx context.Context, planned report.Target, task *report.Task) error {
	job, _, err := a.job(ctx, planned, task)
	if err != nil {
		return err
	}
	return job.Remove(ctx)
}

func (a *applying) applyCluster(ctx context.Context, planned report.Target, task *report.Task) error {
	cluster, _, err := a.connect(ctx, planned.Name)
	if err != nil {
		return err
	}
	return cluster.Apply(ctx, task, approver(planned))
}
