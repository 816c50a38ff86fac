package main

import (
	"bytes"
	"encoding/json"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"

	"refplat.org/bootstrap/internal/model"
	"refplat.org/bootstrap/internal/report"
)

func (a *app) renderCommand() *cobra.Command {
	format := choice[report.Format]{value: report.Text, from: []report.Format{report.Text, "yaml", report.JSON}}
	cmd := &cobra.Command{
		Use:   "render PATH...",
		Short: "Print what claims compose, offline",
		Long: `Print the objects that claims compose, from the templates that the clusters get.
It writes ` + model.Unknown + ` where only AWS knows a value. With -o json it prints a List.`,
		Example: "  bootstrap render gitops/environments/alpha/shop/dev.yaml --cluster preprod",
		Args:    cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, paths []string) error {
			_, platform, err := a.claimsPlatform()
			if err != nil {
				return err
			}
			objects, refused, err := platform.Render(cmd.Context(), paths)
			if err != nil {
				return err
			}
			if refused != nil {
				if err := printTo(a.stderr, report.Text, *refused); err != nil {
					return err
				}
				return exitError(exitFound)
			}
			text, err := marshalObjects(objects, format.value)
			if err == nil {
				_, err = a.stdout.Write(text)
			}
			return err
		},
	}
	cmd.Flags().VarP(&format, "output", "o", "the result's format; text is YAML")
	a.addClusterFlag(cmd)
	return cmd
}

func marshalObjects(objects []*unstructured.Unstructured, format report.Format) ([]byte, error) {
	if format == report.JSON {
		text, err := json.MarshalIndent(struct {
			APIVersion string                       `json:"apiVersion"`
			Kind       string                       `json:"kind"`
			Items      []*unstructured.Unstructured `json:"items"`
		}{"v1", "List", objects}, "", "  ")
		return append(text, '\n'), err
	}
	var all bytes.Buffer
	for _, o := range objects {
		text, err := yaml.Marshal(o)
		if err != nil {
			return nil, err
		}
		all.WriteString("---\n")
		all.Write(text)
	}
	return all.Bytes(), nil
}
