package run

import (
	"context"
	"errors"
	"fmt"
	"path"

	"refplat.org/bootstrap/internal/anchors"
	"refplat.org/bootstrap/internal/crossplane"
	"refplat.org/bootstrap/internal/model"
	"refplat.org/bootstrap/internal/state"
)

// Files are file contents by slash-separated relative path.
type Files map[string][]byte

func (f Files) add(dir string, files map[string][]byte) {
	for name, data := range files {
		f[path.Join(dir, name)] = data
	}
}

// Export returns what Apply would use, without asking AWS or a cluster.
func (r *Runner) Export() (Files, error) {
	var store state.Store = state.Folder(r.cfg.Path(r.cfg.State.Local))
	if r.cfg.State.Local == "" {
		store = new(r.stateBucket(model.Facts{}))
	}
	out := Files{}
	for _, name := range r.picked.accounts {
		want := r.platform.Account(name, model.Facts{})
		if want.Retired || !r.picked.anchors {
			continue
		}
		files, err := anchors.Root(want, r.configuredRoute(name), store.Backend(want.Scope.Account))
		if err != nil {
			return nil, fmt.Errorf("account %s: %w", name, err)
		}
		out.add("accounts/"+name, files)
	}
	for _, name := range r.picked.clusters {
		files, err := crossplane.Manifests(r.platform.Cluster(name, model.Facts{}))
		if err != nil {
			return nil, fmt.Errorf("cluster %s: %w", name, err)
		}
		out.add("clusters/"+name, files)
	}
	return out, nil
}

// IssuerFiles returns the documents that the one picked self-hosted cluster
// must publish, and the URL below which they go.
func (r *Runner) IssuerFiles(ctx context.Context) (files Files, url string, err error) {
	var selfHosted []string
	for _, name := range r.picked.clusters {
		if r.cfg.Clusters[name].EKS == "" {
			selfHosted = append(selfHosted, name)
		}
	}
	switch {
	case len(selfHosted) == 0:
		return nil, "", errors.New("no self-hosted cluster is picked; EKS publishes its issuer by itself")
	case len(selfHosted) > 1:
		return nil, "", fmt.Errorf("each cluster has documents of its own; pick one of %v with --cluster", selfHosted)
	}
	ctx, cancel := r.limited(ctx)
	defer cancel()
	_, own, err := r.connect(ctx, selfHosted[0], model.Facts{})
	if err != nil {
		return nil, "", err
	}
	documents, err := own.Publishable()
	files = Files{}
	files.add(".", documents)
	return files, own.Discovery.Issuer, err
}
