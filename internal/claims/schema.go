package claims

import (
	"context"
	"regexp"
	"slices"
	"strings"

	extv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	structural "k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
	metavalidation "k8s.io/apimachinery/pkg/api/validation"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"refplat.org/bootstrap/internal/config"
	"refplat.org/bootstrap/internal/report"
	"refplat.org/bootstrap/internal/suggest"
	"refplat.org/bootstrap/internal/xrd"
)

// schema checks a claim as a file may hold it.
type schema struct {
	*xrd.Schema
	apiVersion string
	namespaced bool
}

// longestName is Crossplane's limit: a claim's name goes into a label.
const longestName = 63

// fileSchema adds what Kubernetes and Crossplane add to an XRD's schema, as far as a claim in git may set it.
func fileSchema(d xrd.Definition) extv1.JSONSchemaProps {
	type fields = map[string]extv1.JSONSchemaProps
	s := *d.Versions[0].Schema.OpenAPI.DeepCopy()
	text := extv1.JSONSchemaProps{Type: "string"}
	texts := extv1.JSONSchemaProps{Type: "object", AdditionalProperties: &extv1.JSONSchemaPropsOrBool{Allows: true, Schema: &text}}
	metadata := extv1.JSONSchemaProps{Type: "object", Required: []string{"name"}, Properties: fields{
		"name": {Type: "string", MaxLength: new(int64(longestName))}, "labels": texts, "annotations": texts,
	}}
	if d.ClaimNames != nil {
		metadata.Properties["namespace"], metadata.Required = text, append(metadata.Required, "namespace")
		spec := s.Properties["spec"].Properties
		spec["compositionRef"] = extv1.JSONSchemaProps{Type: "object", Required: []string{"name"}, Properties: fields{"name": text}}
		spec["compositionSelector"] = extv1.JSONSchemaProps{
			Description: "Picks the cloud, once, by the label provider: aws, gcp or azure.",
			Type:        "object", Required: []string{"matchLabels"}, Properties: fields{"matchLabels": texts},
		}
	}
	s.Properties["apiVersion"], s.Properties["kind"], s.Properties["metadata"] = text, text, metadata
	s.Required = append(s.Required, "metadata")
	return s
}

func newSchema(d xrd.Definition) (*schema, error) {
	compiled, err := xrd.Compile(fileSchema(d))
	return &schema{compiled, d.Group + "/" + d.Versions[0].Name, d.ClaimNames != nil}, err
}

// check gives a claim its defaults, and reports whether it is valid. With the
// claim as it was before, it also checks what may not change.
func (s *schema) check(ctx context.Context, c, before *claim) bool {
	found := len(c.file.findings)
	if c.GetAPIVersion() != s.apiVersion {
		c.addf(report.ClaimInvalid, "apiVersion", "must be %s", s.apiVersion)
		return false
	}
	if _, ok := c.Object["status"]; ok {
		c.addf(report.ClaimInvalid, "status", "is Crossplane's to write; remove it")
	}
	findUnknown(c, "", c.Object, s.Structure)
	var old *unstructured.Unstructured
	if before != nil && before.valid {
		old = &before.Unstructured
	}
	errs := s.Validate(ctx, &c.Unstructured, old)
	if len(errs) == 0 && len(c.file.findings) == found {
		meta := metav1.ObjectMeta{Name: c.GetName(), Namespace: c.GetNamespace(), Labels: c.GetLabels(), Annotations: c.GetAnnotations()}
		errs = metavalidation.ValidateObjectMeta(&meta, s.namespaced, metavalidation.NameIsDNSSubdomain, field.NewPath("metadata"))
	}
	slices.SortStableFunc(errs, func(a, b *field.Error) int { return strings.Compare(a.Error(), b.Error()) })
	for _, e := range errs {
		key, message := wordError(e)
		c.addf(report.ClaimInvalid, key, "%s", message)
	}
	return len(errs) == 0 && len(c.file.findings) == found
}

var (
	mapKey     = regexp.MustCompile(`\[([^\]0-9][^\]]*)\]`)
	bodyPrefix = regexp.MustCompile(`^\S+ in body `)
)

func wordError(e *field.Error) (key, message string) {
	key, message = mapKey.ReplaceAllString(e.Field, ".$1"), bodyPrefix.ReplaceAllString(e.Detail, "")
	if key == "<nil>" {
		return splitField(message)
	}
	if message == "" || e.Type != field.ErrorTypeInvalid && e.Type != field.ErrorTypeTypeInvalid {
		message = e.ErrorBody()
	}
	return key, message
}

// findUnknown reports the fields that the API server would drop without a word.
func findUnknown(c *claim, key string, value any, s *structural.Structural) {
	switch v := value.(type) {
	case []any:
		for i, item := range v {
			if s.Items != nil {
				findUnknown(c, config.Item(key, i), item, s.Items)
			}
		}
	case map[string]any:
		for _, name := range config.Names(v) {
			at := strings.TrimPrefix(key+"."+name, ".")
			inner, known := s.Properties[name]
			if s.AdditionalProperties != nil {
				inner, known = *s.AdditionalProperties.Structural, true
			}
			switch {
			case !known && s.Type == "object":
				c.addf(report.ClaimInvalid, at, "unknown field; %s", suggest.Remedy(name, config.Names(s.Properties)))
			case known && v[name] == nil:
				c.addf(report.ClaimInvalid, at, "has no value, and Kubernetes would drop it; give one, or write {} for an empty one")
			case known:
				findUnknown(c, at, v[name], &inner)
			}
		}
	}
}
