package claims

import (
	"context"
	"encoding/json"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"
	extv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	structural "k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/cel"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/defaulting"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/listtype"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/validation"
	metavalidation "k8s.io/apimachinery/pkg/api/validation"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"
	celconfig "k8s.io/apiserver/pkg/apis/cel"

	"refplat.org/bootstrap/internal/config"
	"refplat.org/bootstrap/internal/report"
	"refplat.org/bootstrap/internal/suggest"
)

// schema checks a claim with the API server's own code.
type schema struct {
	apiVersion string
	structure  *structural.Structural
	openAPI    validation.SchemaValidator
	cel        *cel.Validator
}

// longestName is Crossplane's limit: a claim's name goes into a label.
const longestName = 63

func newSchema(apiVersion string, openAPI []byte) (*schema, error) {
	var external extv1.JSONSchemaProps
	if err := json.Unmarshal(openAPI, &external); err != nil {
		return nil, err
	}
	// A claim in git sets no status, and of its metadata only these.
	text := extv1.JSONSchemaProps{Type: "string"}
	texts := extv1.JSONSchemaProps{Type: "object", AdditionalProperties: &extv1.JSONSchemaPropsOrBool{Allows: true, Schema: &text}}
	external.Properties["apiVersion"], external.Properties["kind"] = text, text
	external.Properties["metadata"] = extv1.JSONSchemaProps{Type: "object", Required: []string{"name"}, Properties: map[string]extv1.JSONSchemaProps{
		"name": {Type: "string", MaxLength: new(int64(longestName))}, "labels": texts, "annotations": texts,
	}}
	external.Required = append(external.Required, "metadata")

	var internal apiextensions.JSONSchemaProps
	if err := extv1.Convert_v1_JSONSchemaProps_To_apiextensions_JSONSchemaProps(&external, &internal, nil); err != nil {
		return nil, err
	}
	s := &schema{apiVersion: apiVersion}
	var err error
	if s.structure, err = structural.NewStructural(&internal); err != nil {
		return nil, err
	}
	s.cel = cel.NewValidator(s.structure, true, celconfig.PerCallLimit)
	s.openAPI, _, err = validation.NewSchemaValidator(&internal)
	return s, err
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
	findUnknown(c, "", c.Object, s.structure)
	defaulting.PruneNonNullableNullsWithoutDefaults(c.Object, s.structure)
	defaulting.Default(c.Object, s.structure)

	errs := validation.ValidateCustomResource(nil, c.Object, s.openAPI)
	errs = append(errs, listtype.ValidateListSetsAndMaps(nil, s.structure, c.Object)...)
	if len(errs) == 0 {
		meta := metav1.ObjectMeta{Name: c.GetName(), Labels: c.GetLabels(), Annotations: c.GetAnnotations()}
		errs = metavalidation.ValidateObjectMeta(&meta, false, metavalidation.NameIsDNSSubdomain, field.NewPath("metadata"))
		var old any
		if before != nil && before.valid {
			old = before.Object
		}
		broken, _ := s.cel.Validate(ctx, nil, s.structure, c.Object, old, celconfig.RuntimeCELCostBudget)
		errs = append(errs, broken...)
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
