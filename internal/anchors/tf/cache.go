package tf

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"

	"refplat.org/bootstrap/internal/report"
)

// OwnRoot is one of our own roots, ready to run.
type OwnRoot struct {
	Files     map[string][]byte // by name
	Resources Resources
	Env       map[string]string // laid over Terraform's environment
}

// Resources are the addresses of the resource blocks of one of our own roots, whose state is only a cache.
type Resources []string

func (own Resources) has(address string) bool {
	resource, _, _ := strings.Cut(address, "[")
	return slices.Contains(own, resource)
}

// CheckState refuses a state file that is damaged, or that holds what the root
// would drop from it. The name is for messages.
func (own Resources) CheckState(name string, data []byte) error {
	addresses, err := Addresses(data)
	if err != nil {
		return fmt.Errorf("%s is damaged (%w); deleting it is safe, since it is only a cache, and the next apply rebuilds it by import", name, err)
	}
	if foreign := slices.DeleteFunc(addresses, own.has); len(foreign) > 0 {
		return foreignState(name, foreign)
	}
	return nil
}

func foreignState(name string, addresses []string) error {
	return fmt.Errorf("%s holds what bootstrap did not make, and apply would lose track of it: %s; "+
		"move that to a root with a state of its own, and run again", name, strings.Join(addresses, ", "))
}

// Destroys reports whether the change deletes or replaces its resource.
func (c Change) Destroys() bool { return c.Action == "delete" || c.Action == "replace" }

// Converge plans one of our own roots in a temporary folder, and applies the plan if review accepts it.
func (e *Engine) Converge(ctx context.Context, task *report.Task, own OwnRoot, review func([]Change) error) error {
	dir, err := WriteTemp(own.Files)
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)

	task.Stepf("planning with %s", e)
	root, err := e.Init(ctx, dir, own.Env)
	if err != nil {
		return err
	}
	changes, err := root.planWithoutDestroying(ctx, own.Resources)
	if err != nil {
		return err
	}
	if err := review(changes); err != nil {
		return err
	}
	task.Stepf("applying with %s", e)
	return root.Apply(ctx)
}

// planWithoutDestroying is Plan for one of our own roots. Whatever of ours Terraform would destroy
// is dropped from the state instead: if still wanted, as after a create that failed halfway,
// it is imported again; if not, the SDK deletes it.
func (r *Root) planWithoutDestroying(ctx context.Context, own Resources) ([]Change, error) {
	changes, err := r.Plan(ctx)
	if err != nil || !slices.ContainsFunc(changes, Change.Destroys) {
		return changes, err
	}
	// CheckState ran without the lock, so someone may have added to the state since.
	for _, change := range changes {
		if !own.has(change.Resource.Address) {
			return nil, foreignState("the anchors' state", []string{change.Resource.Address})
		}
	}
	for _, change := range changes {
		if change.Destroys() {
			if err := r.Forget(ctx, change.Resource.Address); err != nil {
				return nil, err
			}
		}
	}
	return r.Plan(ctx)
}
