package claims

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"refplat.org/bootstrap/internal/config"
	"refplat.org/bootstrap/internal/recast"
	"refplat.org/bootstrap/internal/report"
)

// Change is a set of claims to judge.
type Change struct {
	Paths []string
	// Base, if set, is a folder that holds the same paths as they were before. Then
	// only what changed needs review, and removals are seen.
	Base          string
	RequireReview bool
}

// Gate checks claims as their clusters would, and against each other, and says
// whether the change may merge by itself.
func (p *Platform) Gate(ctx context.Context, change Change) (report.Report, error) {
	before, err := p.readBase(ctx, change)
	if err != nil {
		return report.Report{}, err
	}
	files, err := p.read(ctx, change.Paths, func(c *claim) error { return p.judge(ctx, c, before) })
	if err != nil {
		return report.Report{}, err
	}
	if len(files) == 0 && len(before) == 0 {
		return report.Report{}, fmt.Errorf("%s holds no .yaml, .yml or .json file", strings.Join(change.Paths, ", "))
	}
	var valid []*claim
	for _, f := range files {
		for _, c := range f.claims {
			if delete(before, c.identity()); c.valid {
				valid = append(valid, c)
			}
		}
	}
	p.checkConflicts(valid)
	for _, key := range config.Names(before) {
		gone := &file{path: before[key].file.path}
		gone.add(report.NeedsReview, before[key].document.Problem("", before[key].id()+" is removed: its stores are left with no owner, and an environment's namespace goes with its volumes"))
		files = append(files, gone)
	}
	return verdict(files, change.RequireReview), nil
}

// identity tells a claim from its namesake on another cluster.
func (c *claim) identity() string { return c.id() + " " + strings.Join(c.clusters, ",") }

// read reads files side by side, and gives each claim, routed, to visit.
func (p *Platform) read(ctx context.Context, paths []string, visit func(*claim) error) ([]*file, error) {
	names, err := p.findFiles(paths)
	if err != nil {
		return nil, err
	}
	files := make([]*file, len(names))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, name := range names {
		group.Go(func() (err error) {
			if files[i], err = p.readFile(name); err != nil {
				return err
			}
			for _, c := range files[i].claims {
				c.clusters = p.route(c)
				if err := errors.Join(context.Cause(ctx), visit(c)); err != nil {
					return err
				}
			}
			return nil
		})
	}
	return files, group.Wait()
}

// conform checks a claim against its schema on each of its clusters.
func (p *Platform) conform(ctx context.Context, c, before *claim) error {
	for _, cluster := range c.clusters {
		a, err := p.api(cluster, c.GetKind())
		if err != nil {
			return err
		}
		if c.valid = a.schema.check(ctx, c, before); !c.valid {
			return nil
		}
	}
	_ = recast.Into(c.Object["spec"], &c.spec) // What fits the schema fits spec.
	return nil
}

func (p *Platform) admit(c, before *claim) error {
	for _, cluster := range c.clusters {
		a, err := p.api(cluster, c.GetKind())
		if err != nil {
			return err
		}
		rules, err := a.rules()
		if err != nil {
			return err
		}
		rules.check(c, before)
	}
	return nil
}

func (p *Platform) judge(ctx context.Context, c *claim, base map[string]*claim) error {
	before := base[c.identity()]
	if err := p.conform(ctx, c, before); err != nil || !c.valid {
		return err
	}
	p.checkPlace(c)
	if before == nil || !reflect.DeepEqual(before.Object, c.Object) {
		review(c, before)
	}
	return p.admit(c, before)
}

func (p *Platform) readBase(ctx context.Context, change Change) (map[string]*claim, error) {
	if change.Base == "" {
		return nil, nil
	}
	if _, err := os.ReadDir(change.Base); err != nil {
		return nil, fmt.Errorf("--base must be a checkout of the earlier version: %w", err)
	}
	var paths []string
	for _, path := range change.Paths {
		if !filepath.IsLocal(path) {
			return nil, fmt.Errorf("%s can't be found in --base; give paths relative to the repository's root", path)
		}
		if _, err := os.Stat(filepath.Join(change.Base, path)); !errors.Is(err, fs.ErrNotExist) {
			paths = append(paths, filepath.Join(change.Base, path))
		}
	}
	files, err := p.read(ctx, paths, func(c *claim) error { return p.conform(ctx, c, nil) })
	claims := map[string]*claim{}
	for _, f := range files {
		for _, c := range f.claims {
			claims[c.identity()] = c
		}
	}
	return claims, err
}

func verdict(files []*file, requireReview bool) report.Report {
	var targets []report.Target
	for _, f := range files {
		t := report.Target{Kind: report.Claims, Name: f.path, Status: report.OK, Findings: f.findings}
		if len(f.findings) > 0 {
			t.Status = report.Differs
		}
		targets = append(targets, t)
	}
	r := report.New(targets...)
	switch {
	case r.Any(Refused):
		r.Verdict = report.Refuse
	case requireReview || slices.ContainsFunc(files, func(f *file) bool { return len(f.findings) > 0 }):
		r.Verdict = report.Review
	default:
		r.Verdict = report.Merge
	}
	return r
}

// Refused is true of the findings that refuse a claim.
func Refused(f report.Finding) bool { return f.Code != report.NeedsReview }
