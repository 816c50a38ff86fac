package sufficiency

import (
	"fmt"

	"k8s.io/apimachinery/pkg/runtime"

	"refplat.org/bootstrap/internal/config"
	"refplat.org/bootstrap/internal/names"
	"refplat.org/bootstrap/internal/policy"
)

// edited returns the resource with a tag dropped and one added, its policies
// reworded to the same effect, and its kind's own edit.
func (r resource) edited() (resource, error) {
	r.fields = runtime.DeepCopyJSON(r.fields)
	if tags, ok := r.fields["tags"].(fields); ok {
		for _, key := range config.Names(tags) {
			if key != names.ProjectTag {
				delete(tags, key)
				break
			}
		}
		tags["crossplane-edited"] = "true"
	}
	for _, field := range []string{"policy", "assumeRolePolicy"} {
		// A repository's lifecycle policy is not IAM's.
		if r.text(field) == "" || r.kindName == "ecr/LifecyclePolicy" {
			continue
		}
		document, err := policy.Parse(r.text(field))
		if err != nil {
			return r, fmt.Errorf("%s: %w", r.address(), err)
		}
		document.Statement[0].Sid += "Edited"
		r.fields[field] = document.JSON()
	}
	if r.kind.edit != nil {
		r.kind.edit(r.fields)
	}
	return r, nil
}
