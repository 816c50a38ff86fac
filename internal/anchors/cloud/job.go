package cloud

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"refplat.org/bootstrap/internal/anchors/tf"
	"refplat.org/bootstrap/internal/report"
	"refplat.org/bootstrap/internal/support/poll"
)

// Job changes one target.
type Job struct {
	Target Target
	Task   *report.Task
	// Approve sees each fresh difference before anything is written, and stops
	// the job by returning an error.
	Approve func(report.Findings) error
}

const (
	// settleTime bounds the wait for reads, which lag behind writes by minutes on both clouds.
	settleTime = 7 * time.Minute
	// longestPause keeps the reads within Azure's limit on lists of one resource.
	longestPause = 8 * time.Second
	mostAttempts = 6
)

// Build creates, repairs and updates anchors. Terraform deletes nothing.
// Env is laid over Terraform's environment, and has the credentials for the state.
func (j Job) Build(ctx context.Context, engine *tf.Engine, backend tf.Backend, env map[string]string) error {
	got, err := j.Target.Observe(ctx)
	if err != nil {
		return err
	}
	approved := got.Compare()
	if err := j.Approve(approved); err != nil {
		return err
	}
	if err := got.Repair(ctx, j.Task); err != nil {
		return err
	}
	err = poll.Until(ctx, longestPause, j.attempts(func(ctx context.Context) (Root, error) {
		// What Repair has restored must be imported, and what it has deleted must not.
		got, err := j.Target.Observe(ctx)
		if err != nil {
			return Root{}, err
		}
		return got.Root(), j.runTerraform(ctx, engine, backend, env, got.Root(), approved)
	}))
	if err != nil {
		return err
	}
	return j.settle(ctx, report.WriteAnchors)
}

// attempts has a poll repeat a run of Terraform a few times, while its root calls the failure transient.
func (j Job) attempts(run func(context.Context) (Root, error)) func(context.Context) error {
	made := 0
	return func(ctx context.Context) error {
		made++
		root, err := run(ctx)
		if err == nil || made == mostAttempts || root.Transient == nil || !root.Transient(err) {
			return err
		}
		j.Task.Stepf("trying again, since the failure may pass")
		return poll.NotYetf("%w", err)
	}
}

func (j Job) runTerraform(ctx context.Context, engine *tf.Engine, backend tf.Backend, env map[string]string, source Root, approved report.Findings) error {
	files, err := source.Files(backend, nil)
	if err != nil {
		return err
	}
	own := tf.OwnRoot{Files: files, Resources: source.Resources, Env: map[string]string{}}
	maps.Copy(own.Env, env)
	maps.Copy(own.Env, source.Env)
	return engine.Converge(ctx, j.Task, own, func(changes []tf.Change) error {
		// Terraform read the target later than we did. If our difference is still
		// the approved one, its updates are those, or change only a spelling.
		got, err := j.Target.Observe(ctx)
		if err != nil {
			return err
		}
		findings := got.Compare()
		if err := j.Approve(notLeftByRepair(approved, findings)); err != nil {
			return err
		}
		return checkPlan(got, changes, findings)
	})
}

// notLeftByRepair leaves out the changes that finish an approved one: updating what
// was to be created and has been restored, and creating what was to be updated and has been deleted.
func notLeftByRepair(approved, fresh report.Findings) report.Findings {
	return slices.DeleteFunc(slices.Clone(fresh), func(now report.Finding) bool {
		return slices.ContainsFunc(approved, func(was report.Finding) bool {
			restored := was.Action == report.Create && now.Action == report.Update
			deleted := was.Action == report.Update && now.Action == report.Create
			return was.Resource == now.Resource && (restored || deleted)
		})
	})
}

// checkPlan refuses a Terraform plan that goes beyond our own difference.
func checkPlan(got Snapshot, changes []tf.Change, findings report.Findings) error {
	isMissing := func(resource string) bool {
		return slices.ContainsFunc(findings, func(f report.Finding) bool { return f.Resource == resource && f.Action == report.Create })
	}
	for _, c := range changes {
		if c.Destroys() || c.Action == "create" && got.ResourceOf(c) != "" && !isMissing(got.ResourceOf(c)) {
			return fmt.Errorf("terraform would %s %s, which is not in bootstrap's plan; Terraform changed nothing, so run again", c.Action, c.Resource.Address)
		}
	}
	return nil
}

// Remove deletes the anchors that are no longer wanted. It uses the SDK, since
// Terraform can delete only what its state holds, and state may have been lost.
func (j Job) Remove(ctx context.Context) error {
	got, err := j.Target.Observe(ctx)
	if err != nil {
		return err
	}
	if err := j.Approve(got.Compare()); err != nil {
		return err
	}
	if err := got.Remove(ctx, j.Task); err != nil {
		return err
	}
	return j.settle(ctx, report.RemoveAnchors)
}

// settle waits until a fresh read needs none of a step's changes.
func (j Job) settle(ctx context.Context, step report.Step) error {
	return poll.Within(ctx, settleTime, longestPause, func(ctx context.Context) error {
		got, err := j.Target.Observe(ctx)
		if err != nil {
			return err
		}
		for _, f := range got.Compare() {
			if f.Change != nil && f.Change.Step == step {
				j.Task.Stepf("waiting for reads to show the changes")
				return poll.NotYetf("%s still differs: %s", f.Resource, f.Message)
			}
		}
		return nil
	})
}
