package main

import (
	"time"

	"github.com/spf13/cobra"

	"refplat.org/bootstrap/internal/run/cleanup"
)

func (a *app) orphansCommand() *cobra.Command {
	var files cleanup.StatusFiles
	cmd := &cobra.Command{
		Use:   "orphans",
		Short: "List our AWS resources that no claim owns",
		Long: `List the buckets, keys, queues, topics, tables, databases, repositories and workload
roles that no claim owns or whose environment is decommissioning, and the keys with
no project tag. It does not list GCP or Azure.

It reads every cluster, whichever accounts are picked. With one missing it calls
nothing an orphan, and exits with 1. It exits with 2 if it finds something.`,
		Example: `  bootstrap orphans
  bootstrap orphans --account prod --status edge.json`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			runner, err := a.reader()
			if err != nil {
				return err
			}
			found, err := cleanup.New(runner).Orphans(cmd.Context(), files)
			if err != nil {
				return err
			}
			return a.conclude(found, warns)
		},
	}
	addStatusFileFlags(cmd, &files, time.Hour)
	a.addAccountFlag(cmd)
	a.addClusterFlag(cmd)
	a.addShardFlag(cmd)
	a.addOutputFlag(cmd)
	a.addTimeoutFlag(cmd)
	a.addParallelFlag(cmd)
	return cmd
}
