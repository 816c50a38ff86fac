package claims

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"slices"

	"refplat.org/bootstrap/internal/config"
	"refplat.org/bootstrap/internal/model"
	"refplat.org/bootstrap/internal/report"
)

// Draft is a file of claims that is not written yet.
type Draft struct {
	Path     string
	Text     []byte
	Replaces []byte // nil if the file is new
}

// Effect is one object that a draft would create or change.
type Effect struct {
	Cluster    string        `json:"cluster"`
	Action     report.Action `json:"action"`
	APIVersion string        `json:"apiVersion"`
	Kind       string        `json:"kind"`
	Namespace  string        `json:"namespace,omitempty"`
	Name       string        `json:"name,omitempty"` // empty if Crossplane picks it
	CloudName  string        `json:"cloudName,omitempty"`
}

// Stem returns the path of an API's claims under a gitops folder. With fewer than three
// names that is a folder. With three it is a claim's file, without its extension.
func Stem(gitops, api string, names ...string) string {
	for _, k := range kinds {
		if k.api == api {
			gitops = filepath.Join(gitops, k.folder)
		}
	}
	return filepath.Join(gitops, filepath.Join(names...))
}

// FileAt returns the file of claims that has a stem, or "".
func FileAt(stem string) string {
	for _, extension := range claimExtensions {
		if _, err := os.Lstat(stem + extension); err == nil {
			return stem + extension
		}
	}
	return ""
}

// Neighbors are the claims that a draft may conflict with.
type Neighbors struct {
	Folder string
	// SeenBy, if set, is a project. Findings and errors then name no claim or file of another.
	SeenBy string
}

// Try runs the gate on one draft. Its neighbors matter only if the draft
// conflicts with them. Unless the draft is refused, Try also returns what it would create or change.
func (p *Platform) Try(ctx context.Context, neighbors Neighbors, draft Draft) (report.Report, []Effect, error) {
	f, before, err := p.judgeDraft(ctx, draft)
	if err != nil {
		return report.Report{}, nil, err
	}
	all, err := p.otherClaims(ctx, neighbors.Folder, draft.Path)
	if err != nil && neighbors.SeenBy != "" {
		err = cmp.Or(context.Cause(ctx), errors.New("the other claims can't be read; `bootstrap validate gitops` says why"))
	}
	if err != nil {
		return report.Report{}, nil, err
	}
	for _, c := range all {
		c.hidden = neighbors.SeenBy != "" && c.project() != neighbors.SeenBy
	}
	for _, c := range f.claims {
		if c.valid {
			all = append(all, c) // It goes last, because a conflict is reported on the later claim.
		}
	}
	p.checkConflicts(all)
	r, effects := verdict([]*file{f}, false), []Effect{}
	if r.Verdict == report.Refuse {
		return r, effects, nil
	}
	for _, c := range f.claims {
		for _, cluster := range c.clusters {
			more, err := p.effects(c, before[c.identity()], cluster)
			if err != nil {
				return report.Report{}, nil, err
			}
			effects = append(effects, more...)
		}
	}
	return r, effects, nil
}

// TryAlone runs the gate on one draft as if there were no other claims.
func (p *Platform) TryAlone(ctx context.Context, draft Draft) (report.Report, error) {
	f, _, err := p.judgeDraft(ctx, draft)
	if err != nil {
		return report.Report{}, err
	}
	return verdict([]*file{f}, false), nil
}

// judgeDraft returns a draft's file with its findings, and the claims that it replaces, by identity.
func (p *Platform) judgeDraft(ctx context.Context, draft Draft) (*file, map[string]*claim, error) {
	old, err := p.validClaims(ctx, draft.Path, readFrom(draft.Replaces))
	if err != nil {
		return nil, nil, err
	}
	before := map[string]*claim{}
	for _, c := range old {
		before[c.identity()] = c
	}
	f, err := p.loadFile(draft.Path, readFrom(draft.Text))
	if err != nil {
		return nil, nil, err
	}
	for _, c := range f.claims {
		c.clusters = p.route(c)
		if err := p.judge(ctx, c, before); err != nil {
			return nil, nil, err
		}
	}
	return f, before, nil
}

// readFrom returns a function that reads this text in place of a file.
func readFrom(text []byte) func(string) ([]byte, error) {
	return func(string) ([]byte, error) { return text, nil }
}

// validClaims returns those of a file's claims that fit their schema.
func (p *Platform) validClaims(ctx context.Context, path string, read func(string) ([]byte, error)) ([]*claim, error) {
	f, err := p.loadFile(path, read)
	if err != nil {
		return nil, err
	}
	for _, c := range f.claims {
		c.clusters = p.route(c)
		if err := p.checkSchema(ctx, c, nil); err != nil {
			return nil, err
		}
	}
	return slices.DeleteFunc(f.claims, func(c *claim) bool { return !c.valid }), context.Cause(ctx)
}

// otherClaims returns the valid claims in a folder, except those of one file. It skips
// a file that can't be read, so that one team's broken file doesn't block the others.
func (p *Platform) otherClaims(ctx context.Context, folder, except string) (all []*claim, err error) {
	paths, err := p.findFiles([]string{folder})
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	for _, path := range slices.DeleteFunc(paths, func(path string) bool { return path == filepath.Clean(except) }) {
		claims, err := p.validClaims(ctx, path, config.ReadFile)
		_, unreadable := errors.AsType[*fs.PathError](err)
		if err != nil && !unreadable {
			return nil, err
		}
		all = append(all, claims...)
	}
	return all, nil
}

func (p *Platform) effects(c, before *claim, cluster string) (effects []Effect, err error) {
	var was Composed
	if before != nil {
		was, err = p.compose(before, cluster, toShow)
		if err != nil {
			return nil, err
		}
	}
	now, err := p.compose(c, cluster, toShow)
	for _, key := range config.Names(now.Objects) {
		o, old := now.Objects[key], was.Objects[key]
		if reflect.DeepEqual(old, o) {
			continue
		}
		action := report.Create
		if old != nil {
			action = report.Update
		}
		cloudName := externalName(o)
		if cloudName == model.Mark {
			cloudName = "" // AWS will make one up.
		}
		effects = append(effects, Effect{
			Cluster: cluster, Action: action, APIVersion: o.GetAPIVersion(), Kind: o.GetKind(),
			Namespace: o.GetNamespace(), Name: o.GetName(), CloudName: cloudName,
		})
	}
	slices.SortStableFunc(effects, func(a, b Effect) int {
		return cmp.Or(cmp.Compare(a.Action, b.Action), cmp.Compare(a.APIVersion, b.APIVersion), cmp.Compare(a.Kind, b.Kind))
	})
	return effects, err
}
