package claims

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"refplat.org/bootstrap/internal/config"
	"refplat.org/bootstrap/internal/model"
	"refplat.org/bootstrap/internal/report"
)

// Render returns what the claims compose once all of it is ready. If a cluster
// would refuse one of them, it returns a report that says why instead.
func (p *Platform) Render(ctx context.Context, paths []string) ([]*unstructured.Unstructured, *report.Report, error) {
	files, err := p.read(ctx, paths, func(c *claim) error {
		if err := p.conform(ctx, c, nil); err != nil || !c.valid {
			return err
		}
		return p.admit(c, nil)
	})
	if err != nil {
		return nil, nil, err
	}
	if r := verdict(files, false); r.Verdict == report.Refuse {
		return nil, &r, nil
	}
	var objects []*unstructured.Unstructured
	claims := 0
	for _, f := range files {
		for _, c := range f.claims {
			if claims++; len(c.clusters) > 1 {
				return nil, nil, fmt.Errorf("%s would go to %s; pick one with --cluster", c.id(), strings.Join(c.clusters, " and "))
			}
			composed, err := p.compose(c)
			if err != nil {
				return nil, nil, fmt.Errorf("%s: %s: %w", f.path, c.id(), err)
			}
			objects = append(objects, composed...)
		}
	}
	if claims == 0 {
		return nil, nil, fmt.Errorf("%s holds no claim", strings.Join(paths, ", "))
	}
	return objects, nil, nil
}

const mostPasses = 10

// compose runs the Composition again and again, each time as if all that it
// composed before had become ready, until it adds nothing more.
func (p *Platform) compose(c *claim) ([]*unstructured.Unstructured, error) {
	a, err := p.api(c.clusters[0], c.GetKind())
	if err != nil {
		return nil, err
	}
	function, err := a.function.Get(func() (*function, error) { return newFunction(a.composition) })
	if err != nil {
		return nil, err
	}
	observed := map[string]*unstructured.Unstructured{}
	for range mostPasses {
		desired, err := function.run(&c.Unstructured, a.constants, observed)
		if err != nil {
			return nil, err
		}
		if len(desired) == len(observed) {
			var objects []*unstructured.Unstructured
			for _, key := range config.Names(desired) {
				objects = append(objects, desired[key])
			}
			slices.SortStableFunc(objects, func(a, b *unstructured.Unstructured) int { return strings.Compare(a.GetNamespace(), b.GetNamespace()) })
			return objects, nil
		}
		for key, o := range desired {
			o.Object["status"] = readyStatus()
			observed[key] = o
		}
	}
	return nil, errors.New("the Composition never settles")
}

// readyStatus has every sign of readiness that a Composition looks for, and a
// placeholder for the one id that AWS makes up.
func readyStatus() map[string]any {
	return map[string]any{
		"conditions":      []any{map[string]any{"type": "Ready", "status": "True"}},
		"conditionStatus": map[string]any{"ready": true},
		"atProvider":      map[string]any{"keyId": model.Unknown},
	}
}
