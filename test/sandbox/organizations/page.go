package organizations

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/aws/aws-sdk-go-v2/service/organizations/types"
)

// page answers a List operation with the items that keep accepts, under member.
func page[T any](o *Organization, in input, member string, all []T, keep func(T) bool, wire func(T) object) (object, *Fault) {
	size := min(cmp.Or(o.settings.PageSize, MaxPageSize), MaxPageSize)
	switch {
	case in.MaxResults == nil:
	case *in.MaxResults < 1:
		return nil, invalid(types.InvalidInputExceptionReasonMinValueExceeded, "MaxResults must be at least 1.")
	case *in.MaxResults > MaxPageSize:
		return nil, invalid(types.InvalidInputExceptionReasonMaxValueExceeded, "MaxResults must be at most 20.")
	default:
		size = min(size, *in.MaxResults)
	}

	items, prefix := []object{}, in.action+"/"
	if in.NextToken == "" && o.settings.EmptyPages {
		return object{member: items, "NextToken": prefix + "0"}, nil
	}
	index, ours := strings.CutPrefix(cmp.Or(in.NextToken, prefix+"0"), prefix)
	start, err := strconv.Atoi(index)
	if !ours || err != nil || start < 0 {
		return nil, invalid(types.InvalidInputExceptionReasonInvalidPaginationToken, "NextToken is not from this operation.")
	}
	for i := start; i < len(all); i++ {
		if !keep(all[i]) {
			continue
		}
		if len(items) == size {
			return object{member: items, "NextToken": prefix + strconv.Itoa(i)}, nil
		}
		items = append(items, wire(all[i]))
	}
	return object{member: items}, nil
}

func every[T any](T) bool { return true }
