package doctor

import (
	"context"
	"slices"

	"refplat.org/bootstrap/internal/anchors"
	"refplat.org/bootstrap/internal/anchors/state"
	"refplat.org/bootstrap/internal/model"
	"refplat.org/bootstrap/internal/report"
	"refplat.org/bootstrap/internal/run"
)

func checkTerraform(ctx context.Context, d *Doctor, t report.Target) (result, error) {
	engine, err := d.StartTerraformFor(ctx, t)
	if err != nil {
		return result{}, report.Refusef(report.TerraformUnavailable, "terraform", "%v", err)
	}
	return result{seen: engine.String()}, nil
}

// store returns the state, unless the plan could not reach it.
func (d *Doctor) store(ctx context.Context) (state.Store, error) {
	if slices.ContainsFunc(d.plan.Targets, func(t report.Target) bool { return t.Kind == report.State && t.Stopped() }) {
		return nil, blockedError("the state can't be reached")
	}
	return d.Store(ctx)
}

func checkOrganizationLock(ctx context.Context, d *Doctor, _ report.Target) (result, error) {
	store, err := d.store(ctx)
	if err != nil {
		return result{}, err
	}
	lock, err := store.OrganizationLock(ctx)
	if lock == nil {
		return result{}, err
	}
	return result{findings: state.OrganizationLocked(lock, report.Warning)}, nil
}

// stateOf returns the state, and an account as far as its id.
func (d *Doctor) stateOf(ctx context.Context, name string) (state.Store, model.Account, error) {
	store, err := d.store(ctx)
	if err != nil {
		return nil, model.Account{}, err
	}
	id, err := d.AccountID(ctx, name)
	if err != nil {
		return nil, model.Account{}, blockedError("the account can't be found")
	}
	return store, model.Account{Name: name, Scope: d.Platform.ScopeOf(id)}, nil
}

func checkAccountLock(ctx context.Context, d *Doctor, t report.Target) (result, error) {
	store, account, err := d.stateOf(ctx, t.Name)
	if err != nil {
		return result{}, err
	}
	findings, err := run.CheckLock(ctx, store, account.StateKey(), account.Name)
	return result{findings: findings}, err
}

func checkStateFile(ctx context.Context, d *Doctor, t report.Target) (result, error) {
	store, account, err := d.stateOf(ctx, t.Name)
	if err != nil {
		return result{}, err
	}
	return result{}, checkStoredState(ctx, store, account.StateKey(), anchors.CheckState)
}

func checkStoredState(ctx context.Context, store state.Store, key string, check func(name string, content []byte) error) error {
	name, content, err := store.State(ctx, key)
	if err != nil {
		return err
	}
	if err := check(name, content); err != nil {
		return report.Refusef(report.StateUnusable, name, "%v", err)
	}
	return nil
}
