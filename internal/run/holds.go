package run

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"

	"refplat.org/bootstrap/internal/claims"
	"refplat.org/bootstrap/internal/inventory"
	"refplat.org/bootstrap/internal/report"
)

// holds returns what the claims in git keep from being purged. A cluster that
// was rebuilt has no claims until they are delivered, and still wants their data.
func (r *Runner) holds(ctx context.Context, clusters []inventory.Cluster) (holds []inventory.Hold, err error) {
	folder := r.cfg.Path("gitops")
	if _, err := os.Stat(folder); errors.Is(err, fs.ErrNotExist) {
		if r.cfg.GitOps != nil {
			return nil, fmt.Errorf("%s does not exist, so claims that Argo CD has yet to deliver can't be seen; run this in an up-to-date checkout of the repository", folder)
		}
		return nil, nil
	}
	listed, err := claims.NewPlatform(r.cfg, nil).List(ctx, folder)
	for _, claim := range listed {
		if claim.Decommissioning {
			if r.cfg.GitOps != nil {
				holds = append(holds, inventory.Hold{Project: claim.Project, Environment: claim.Environment, Reason: "Argo CD would put its claim back; remove " + claim.File + " first"})
			}
			continue
		}
		for _, cluster := range clusters {
			if slices.Contains(claim.Clusters, cluster.Name) && !slices.ContainsFunc(cluster.Live.Objects, func(o report.Object) bool { return o.ID() == claim.ID }) {
				reason := fmt.Sprintf("%s is in git and not on cluster %s, and may own it; deliver it, or remove %s", claim.ID, cluster.Name, claim.File)
				holds = append(holds, inventory.Hold{Project: claim.Project, Reason: reason})
			}
		}
	}
	return holds, err
}
