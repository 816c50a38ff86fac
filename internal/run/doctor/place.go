package doctor

import (
	"context"

	"refplat.org/bootstrap/internal/model"
	"refplat.org/bootstrap/internal/report"
	"refplat.org/bootstrap/internal/run"
)

// placeChecks are those of an Azure subscription, or of a Google Cloud project.
// The plan has tried the credentials and the issuers.
func placeChecks(kind report.Kind) []check {
	return []check{
		{id: "plan", on: kind, title: planTitle, run: checkPlan},
		{id: "terraform", on: kind, title: "Terraform's provider for this cloud can be had", run: checkTerraform},
		{id: "lock", on: kind, title: "No other run holds its state's lock", run: checkPlaceLock},
		{id: "state-file", on: kind, title: "Its state holds only anchors", run: checkPlaceStateFile},
		{id: "permissions", on: kind, title: "The caller may make the plan's writes", when: hasChanges, needs: "plan", run: checkPlacePermissions},
	}
}

func checkPlaceLock(ctx context.Context, d *Doctor, t report.Target) (result, error) {
	store, err := d.store(ctx)
	if err != nil {
		return result{}, err
	}
	findings, err := run.CheckPlaceLock(ctx, store, run.PlaceOf(t))
	return result{findings: findings}, err
}

func checkPlaceStateFile(ctx context.Context, d *Doctor, t report.Target) (result, error) {
	store, err := d.store(ctx)
	if err != nil {
		return result{}, err
	}
	target, _ := d.CloudTarget(run.PlaceOf(t), model.Facts{})
	return result{}, checkStoredState(ctx, store, run.PlaceOf(t).StateKey(), target.Root().Resources.CheckState)
}

func checkPlacePermissions(ctx context.Context, d *Doctor, t report.Target) (result, error) {
	target, err := d.OpenPlace(ctx, run.PlaceOf(t))
	if err != nil {
		return result{}, err
	}
	findings, err := target.CheckPermissions(ctx, t.Changes())
	return result{findings: findings}, err
}
