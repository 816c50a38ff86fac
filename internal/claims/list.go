package claims

import "context"

// Listed is a claim in a file, whether or not a cluster would admit it.
type Listed struct {
	File, ID, Project string
	Environment       string // its name, if it is one
	Decommissioning   bool
	Clusters          []string
}

// List returns the claims in a folder.
func (p *Platform) List(ctx context.Context, folder string) (all []Listed, err error) {
	files, err := p.read(ctx, []string{folder}, func(*claim) error { return nil })
	if err != nil {
		return nil, err
	}
	for _, f := range files {
		for _, c := range f.claims {
			listed := Listed{File: f.path, ID: c.id(), Project: c.project(), Clusters: c.clusters}
			if c.GetKind() == kindEnvironment {
				listed.Environment, listed.Decommissioning = c.GetName(), c.text("lifecycle", "phase") == "decommissioning"
			}
			all = append(all, listed)
		}
	}
	return all, nil
}
