package converge

import (
	"context"

	"refplat.org/bootstrap/internal/anchors/cloud"
	"refplat.org/bootstrap/internal/anchors/state"
	"refplat.org/bootstrap/internal/report"
	"refplat.org/bootstrap/internal/run"
)

// placeJob returns the work on a Google Cloud project or an Azure subscription, unless its state is locked.
func (a *applying) placeJob(ctx context.Context, planned report.Target, task *report.Task) (cloud.Job, state.Store, error) {
	place := run.PlaceOf(planned)
	target, err := a.OpenPlace(ctx, place)
	if err != nil {
		return cloud.Job{}, nil, err
	}
	store, err := a.Store(ctx)
	if err != nil {
		return cloud.Job{}, nil, err
	}
	locked, err := run.CheckPlaceLock(ctx, store, place)
	if len(locked) > 0 {
		err = report.Refusal(locked)
	}
	return cloud.Job{Target: target, Task: task, Approve: run.Approver(planned)}, store, err
}

func (a *applying) writePlaceAnchors(ctx context.Context, planned report.Target, task *report.Task) error {
	place := run.PlaceOf(planned)
	job, store, err := a.placeJob(ctx, planned, task)
	if err != nil {
		return err
	}
	name, content, err := store.State(ctx, place.StateKey())
	if err != nil {
		return err
	}
	if err := job.Target.Root().Resources.CheckState(name, content); err != nil {
		return err
	}
	if err := state.RecordPlace(ctx, store, a.Config.Prefix, place); err != nil {
		return err
	}
	// The state bucket is on AWS.
	env, err := a.Door.Environment(ctx)
	if err != nil {
		return err
	}
	engine, err := a.StartTerraformFor(ctx, planned)
	if err != nil {
		return err
	}
	return job.Build(ctx, engine, store.Backend(place.StateKey()), env)
}

func (a *applying) removePlaceAnchors(ctx context.Context, planned report.Target, task *report.Task) error {
	place := run.PlaceOf(planned)
	job, store, err := a.placeJob(ctx, planned, task)
	if err != nil {
		return err
	}
	if err := job.Remove(ctx); err != nil || len(a.Platform.ClustersUsing(place)) > 0 {
		return err
	}
	return state.ForgetPlace(ctx, store, a.Config.Prefix, place)
}
