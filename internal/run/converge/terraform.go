package converge

import (
	"context"
	"slices"

	"refplat.org/bootstrap/internal/report"
	"refplat.org/bootstrap/internal/run"
)

func needsTerraform(t report.Target) bool {
	return !t.Stopped() && slices.ContainsFunc(t.Findings, madeBy(report.WriteAnchors, report.RunModule))
}

// requireTerraform finds Terraform and the providers that the plan needs, or
// else stops every target: an account that has been vended can't be taken back.
func (r *Converger) requireTerraform(ctx context.Context, plan report.Report) report.Report {
	targets, isReady := slices.Clone(plan.Targets), true
	// A download that ran out of time is not tried again for each target of a kind.
	failures := map[report.Kind]error{}
	for i, t := range targets {
		if !needsTerraform(t) {
			continue
		}
		if failures[t.Kind] == nil {
			_, failures[t.Kind] = r.StartTerraformFor(ctx, t)
		}
		if err := failures[t.Kind]; err != nil {
			targets[i], isReady = run.Failed(ctx, t, report.ApplyFailed, err), false
		}
	}
	if isReady {
		return plan
	}
	for i := range targets {
		run.Skip(&targets[i], "Terraform is not ready, so nothing was changed")
	}
	return report.New(targets...)
}
