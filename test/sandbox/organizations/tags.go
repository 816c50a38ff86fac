package organizations

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/service/organizations/types"
)

type tags map[string]string

var tagForm = regexp.MustCompile(`^[\p{L}\p{Z}\p{N}_.:/=+\-@]*$`)

func checkTagKey(key string) *Fault {
	if strings.HasPrefix(strings.ToLower(key), "aws:") {
		return invalid(types.InvalidInputExceptionReasonInvalidSystemTagsParameter, "You can't add, edit or delete system tag keys.")
	}
	return checkText("A tag's key", key, 1, 128, tagForm)
}

// set takes all of a request's tags, or none.
func (t tags) set(in input) *Fault {
	merged := tags{}
	for _, tag := range in.Tags {
		if fault := cmp.Or(checkTagKey(tag.Key), checkText("A tag's value", tag.Value, 0, 256, tagForm)); fault != nil {
			return fault
		}
		if _, repeated := merged[tag.Key]; repeated {
			return invalid(types.InvalidInputExceptionReasonDuplicateTagKey, "Tag keys must be unique.")
		}
		merged[tag.Key] = tag.Value
	}
	for key, value := range t {
		if _, replaced := merged[key]; !replaced {
			merged[key] = value
		}
	}
	if len(merged) > MaxTags {
		return violation(types.ConstraintViolationExceptionReasonMaxTagLimitExceeded, "You have exceeded the number of tags allowed on this resource.")
	}
	maps.Copy(t, merged)
	return nil
}

func (o *Organization) tagsOf(in input) (tags, *Fault) {
	if n := o.byID[in.ResourceID]; n != nil {
		return n.tags, nil
	}
	switch p := o.policy(in.ResourceID); {
	case p == nil:
		return nil, notFound("Target", in.ResourceID)
	case p.managed && in.action != "ListTagsForResource":
		return nil, immutable()
	default:
		return p.tags, nil
	}
}

func (o *Organization) listTags(in input) (object, *Fault) {
	t, fault := o.tagsOf(in)
	if fault != nil {
		return nil, fault
	}
	return page(o, in, "Tags", slices.Sorted(maps.Keys(t)), every, func(key string) object { return object{"Key": key, "Value": t[key]} })
}

func (o *Organization) tagResource(in input) (object, *Fault) {
	t, fault := o.tagsOf(in)
	if fault != nil {
		return nil, fault
	}
	return object{}, t.set(in)
}

func (o *Organization) untagResource(in input) (object, *Fault) {
	t, fault := o.tagsOf(in)
	for _, key := range in.TagKeys {
		fault = cmp.Or(fault, checkTagKey(key))
	}
	if fault != nil {
		return nil, fault
	}
	for _, key := range in.TagKeys {
		delete(t, key)
	}
	return object{}, nil
}
