package main

import (
	"time"

	"github.com/spf13/cobra"

	"refplat.org/bootstrap/internal/report"
	"refplat.org/bootstrap/internal/run"
)

func (a *app) cleanupCommands() []*cobra.Command {
	return []*cobra.Command{a.statusCommand(), a.orphansCommand(), a.purgeCommand()}
}

func addStatusFileFlags(cmd *cobra.Command, files *run.StatusFiles, maxAge time.Duration) {
	cmd.Flags().StringArrayVar(&files.Paths, "status", nil, "a `FILE` from status -o json, for clusters that can't be reached; may be repeated")
	cmd.Flags().DurationVar(&files.MaxAge, "max-age", maxAge, "how old a status file may be")
}

// conclude prints a report. A warning that remains makes the exit status 2.
func (a *app) conclude(r report.Report) error {
	if err := a.print(r); err != nil {
		return err
	}
	a.failOn.value = report.Warning
	return outcome(r, a.severe)
}
