package main

import (
	"io"

	"github.com/spf13/cobra"

	"refplat.org/bootstrap/internal/claims"
)

func (a *app) codeownersCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "codeowners",
		Short: "Print a CODEOWNERS file that ties each folder of claims to its team",
		Long: `Print a CODEOWNERS file, offline. Each project's folders under gitops/ go to its
gitops.owners, and every other file to gitops.platformOwners.

GitHub enforces the file only on a branch that requires review from code owners.`,
		Example: `  bootstrap codeowners > .github/CODEOWNERS
  bootstrap codeowners | diff .github/CODEOWNERS -`,
		Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			cfg, err := a.load()
			if err != nil {
				return err
			}
			file, err := claims.CodeOwners(cfg)
			if err != nil {
				return err
			}
			_, err = io.WriteString(a.stdout, file)
			return err
		},
	}
}
