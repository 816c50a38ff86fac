package cloud

import (
	"encoding/json"
	"io/fs"
	"path"

	"refplat.org/bootstrap/internal/anchors/tf"
	"refplat.org/bootstrap/terraform"
)

// Root is one of the embedded Terraform roots, with its inputs.
type Root struct {
	// Folder is its folder in terraform/. Its versions.tf pins the provider, and it
	// has a variable "unknown", a list of strings, and refuses to run unless that is empty.
	Folder string
	// Resources has the address of each of its resource blocks. Its state may hold nothing else.
	Resources tf.Resources
	// Variables is a struct with JSON names. Terraform never reads its strings as templates.
	Variables any
	// Env is laid over Terraform's environment.
	Env map[string]string
	// Transient, if set, is true of a failure of Terraform's apply that a later attempt may not meet.
	Transient func(error) bool
}

// Requirements returns the file that pins the root's provider.
func (r Root) Requirements() ([]byte, error) {
	return terraform.Files.ReadFile(path.Join(r.Folder, "versions.tf"))
}

// Files returns the root's files by name. Unknown says how to fill in each of its placeholders.
func (r Root) Files(backend tf.Backend, unknown []string) (map[string][]byte, error) {
	paths, err := fs.Glob(terraform.Files, r.Folder+"/*.tf")
	if err != nil {
		return nil, err
	}
	files := map[string][]byte{}
	for _, file := range paths {
		files[path.Base(file)], err = terraform.Files.ReadFile(file)
		if err != nil {
			return nil, err
		}
	}
	generated := map[string]any{"backend.tf.json": backend.File(), "terraform.tfvars.json": r.Variables}
	if len(unknown) > 0 {
		generated["unknown.auto.tfvars.json"] = map[string][]string{"unknown": unknown}
	}
	for name, content := range generated {
		data, err := json.MarshalIndent(content, "", "  ")
		if err != nil {
			return nil, err
		}
		files[name] = append(data, '\n')
	}
	return files, nil
}
