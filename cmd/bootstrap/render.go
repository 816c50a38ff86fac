package main

import (
	"github.com/spf13/cobra"

	"refplat.org/bootstrap/internal/model"
)

func (a *app) renderCommand() *cobra.Command {
	format := objectFormat()
	cmd := &cobra.Command{
		Use:   "render PATH...",
		Short: "Print what claims compose, offline",
		Long: `Print the objects that claims compose, from the templates that the clusters get.
It writes ` + model.Mark + ` where only AWS knows a value. With -o json it prints a List.`,
		Example: "  bootstrap render gitops/environments/alpha/shop/dev.yaml --cluster preprod",
		Args:    cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, paths []string) error {
			_, platform, err := a.claimsPlatform()
			if err != nil {
				return err
			}
			defer collectLessOften(16)()
			rendered, refused, err := platform.Render(cmd.Context(), paths)
			if err != nil {
				return err
			}
			if refused != nil {
				return a.printRefusal(*refused)
			}
			out := objectWriter{to: a.stdout, format: format.value}
			for composed, err := range rendered {
				if err != nil {
					return err
				}
				if err := out.write(composed.Sorted()); err != nil {
					return err
				}
			}
			return out.end()
		},
	}
	cmd.Flags().VarP(&format, "output", "o", "the result's format; text is YAML")
	a.addClusterFlag(cmd)
	return cmd
}
