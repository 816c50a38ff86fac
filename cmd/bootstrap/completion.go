package main

import (
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"refplat.org/bootstrap/internal/config"
	"refplat.org/bootstrap/internal/run"
)

// addCompletions lets the shell complete the values of the flags that commands share.
func (a *app) addCompletions(cmd *cobra.Command) {
	cmd.Flags().VisitAll(func(flag *pflag.Flag) {
		if names := a.valuesOf(flag); names != nil {
			// It fails only for a flag that its command completes itself.
			_ = cmd.RegisterFlagCompletionFunc(flag.Name, func(_ *cobra.Command, _ []string, typed string) (all []cobra.Completion, _ cobra.ShellCompDirective) {
				for _, name := range names() {
					all = append(all, typed[:strings.LastIndex(typed, ",")+1]+name)
				}
				return all, cobra.ShellCompDirectiveNoFileComp
			})
		}
	})
	for _, inner := range cmd.Commands() {
		a.addCompletions(inner)
	}
}

func (a *app) valuesOf(flag *pflag.Flag) func() []string {
	if fixed, ok := flag.Value.(interface{ names() []string }); ok {
		return fixed.names
	}
	if _, ok := flag.Value.(*list); !ok {
		return nil
	}
	return func() []string {
		if flag.Name == "only" {
			return run.Parts
		}
		cfg, err := a.load()
		if err != nil {
			return nil // A shell has no place for the reason.
		}
		return map[string][]string{"account": config.Names(cfg.Accounts), "cluster": config.Names(cfg.Clusters)}[flag.Name]
	}
}
