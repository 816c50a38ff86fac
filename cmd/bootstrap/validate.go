package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"refplat.org/bootstrap/internal/report"
)

func (a *app) validateCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "validate",
		Short:   "Check the config, offline",
		Long:    "Check the config, and that all it describes fits AWS's limits. It lists every problem at once.",
		Example: "  bootstrap validate -f platform.yaml -o json",
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) > 0 {
				return fmt.Errorf("validate takes no argument; to check another config, use -f %s", args[0])
			}
			return nil
		},
		RunE: func(*cobra.Command, []string) error {
			cfg, err := a.load()
			if err != nil {
				return err
			}
			if a.format.value != report.Text {
				return a.print(report.New(report.Target{Kind: report.Config, Name: a.file, Status: report.OK}))
			}
			_, err = fmt.Fprintf(a.stdout, "%s is valid: %s, %s, %s.\n", a.file,
				count(len(cfg.Accounts), "account"), count(len(cfg.Clusters), "cluster"), count(len(cfg.Projects), "project"))
			return err
		},
	}
	a.addOutputFlag(cmd)
	return cmd
}

func count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", n, noun)
}
