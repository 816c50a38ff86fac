package claims

import (
	"fmt"
	"slices"
	"sync"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"

	"refplat.org/bootstrap/internal/config"
	"refplat.org/bootstrap/internal/crossplane"
	"refplat.org/bootstrap/internal/memo"
	"refplat.org/bootstrap/internal/model"
	"refplat.org/bootstrap/internal/recast"
)

// Platform is a config's clusters, as claims meet them.
type Platform struct {
	model *model.Platform
	only  []string // the clusters to consider; all if empty
	facts func(cluster string) model.Facts
	apis  memo.Map[*api]
}

// NewPlatform prepares nothing until a claim needs it.
func NewPlatform(cfg *config.Config, clusters []string) *Platform {
	return &Platform{model: model.New(cfg), only: clusters, facts: func(string) model.Facts { return model.Facts{} }}
}

// Knowing returns a platform that composes with these facts, in place of placeholders.
func (p *Platform) Knowing(facts func(cluster string) model.Facts) *Platform {
	return &Platform{model: p.model, only: p.only, facts: facts}
}

// An api is one kind of claim on one cluster.
type api struct {
	schema      *schema
	rules       func() (*rules, error) // slow to compile, and not always needed
	composition *unstructured.Unstructured
	constants   *unstructured.Unstructured
	function    memo.Value[*function]
}

// definition is the part of an XRD that the gate reads.
type definition struct {
	Spec struct {
		Names    struct{ Kind, Plural string } `json:"names"`
		Versions []struct {
			Name   string `json:"name"`
			Schema struct {
				OpenAPI runtime.RawExtension `json:"openAPIV3Schema"`
			} `json:"schema"`
		} `json:"versions"`
	} `json:"spec"`
}

func (p *Platform) api(cluster, kindName string) (*api, error) {
	return p.apis.Get(cluster+" "+kindName, func() (*api, error) {
		want := p.model.Cluster(cluster, p.facts(cluster))
		want.Values.APIs = []string{kinds[kindName].api}
		// Kyverno gets the same expressions, in another wrapper.
		want.Values.PolicyEngine = config.NativeEngine
		objects, err := crossplane.Objects(want)
		if err != nil {
			return nil, err
		}
		find := func(kind, name string) *unstructured.Unstructured {
			return objects[slices.IndexFunc(objects, func(o *unstructured.Unstructured) bool {
				return o.GetKind() == kind && (name == "" || o.GetName() == name)
			})]
		}
		a := &api{composition: find("Composition", ""), constants: find("EnvironmentConfig", "")}
		var xrd definition
		if err := recast.Into(find("CompositeResourceDefinition", "").Object, &xrd); err != nil {
			return nil, err
		}
		version := xrd.Spec.Versions[0]
		if a.schema, err = newSchema(want.Values.APIGroup+"/"+version.Name, version.Schema.OpenAPI.Raw); err != nil {
			return nil, fmt.Errorf("read the schema of %s: %w", kindName, err)
		}
		var policy admissionv1.ValidatingAdmissionPolicy
		if err := recast.Into(find("ValidatingAdmissionPolicy", "bootstrap-"+xrd.Spec.Names.Plural+"-envelope").Object, &policy); err != nil {
			return nil, err
		}
		a.rules = sync.OnceValues(func() (*rules, error) { return newRules(policy.Spec) })
		return a, nil
	})
}
