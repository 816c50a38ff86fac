package main

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"refplat.org/bootstrap/internal/model"
)

// exportMarker tells an earlier export, which may be overwritten, from a folder
// of someone's own.
const exportMarker = ".bootstrap-export"

func (a *app) exportCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "export DIR",
		Short: "Write the Terraform roots and manifests that apply would use",
		Long: `Write a runnable Terraform root to accounts/NAME/ and the manifests to
clusters/NAME/. It works offline, and writes ` + model.Unknown + ` where only AWS knows a value.`,
		Example: "  bootstrap export out && terraform -chdir=out/accounts/prod init",
		Args:    takes("the folder to write to"),
		RunE:    func(_ *cobra.Command, args []string) error { return a.export(args[0]) },
	}
	a.addSelectionFlags(cmd)
	return cmd
}

func (a *app) export(dir string) error {
	entries, _ := os.ReadDir(dir) // If it can't be read, writing says why.
	if _, err := os.Stat(filepath.Join(dir, exportMarker)); err != nil && len(entries) > 0 {
		return fmt.Errorf("%s is not empty, and is no earlier export; name a new folder", dir)
	}
	runner, err := a.runner()
	if err != nil {
		return err
	}
	files, err := runner.Export()
	if err != nil {
		return err
	}
	if err := writeFile(filepath.Join(dir, exportMarker), []byte("bootstrap export may overwrite the files in this folder.\n")); err != nil {
		return err
	}
	if err := writeFiles(dir, files); err != nil {
		return err
	}
	for name, data := range files {
		if filepath.Ext(name) != ".tf" && bytes.Contains(data, []byte(model.Unknown)) {
			a.progress.Notef("Values that only AWS knows are marked %s. To fill them in, give each account its id and each EKS cluster its issuer.", model.Unknown)
			break
		}
	}
	_, err = fmt.Fprintf(a.stdout, "Wrote %s to %s.\n", count(len(files), "file"), dir)
	return err
}
