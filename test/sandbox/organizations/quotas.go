package organizations

import (
	"cmp"
	"time"
)

// AWS's fixed limits.
const (
	MaxCreationsInProgress = 5
	MaxClosuresInProgress  = 3
	MaxOUDepth             = 5
	MaxTags                = 50
	MaxPageSize            = 20
)

// Quota is a token bucket.
type Quota struct {
	Rate  float64 // Calls a second.
	Burst int
}

// Quotas holds, by operation, the per-account limits of the page "Quotas and
// service limits for AWS Organizations".
var Quotas = map[string]Quota{
	"AttachPolicy":                     {2, 3},
	"CloseAccount":                     {0.05, 1},
	"CreateAccount":                    {0.1, 3},
	"CreateOrganizationalUnit":         {1, 2},
	"CreatePolicy":                     {2, 3},
	"DeletePolicy":                     {2, 3},
	"DescribeAccount":                  {20, 30},
	"DescribeCreateAccountStatus":      {2, 2},
	"DescribeOrganization":             {1, 2},
	"DescribePolicy":                   {2, 2},
	"DetachPolicy":                     {2, 3},
	"EnablePolicyType":                 {1, 1},
	"ListAccounts":                     {8, 12},
	"ListAccountsForParent":            {5, 8},
	"ListCreateAccountStatus":          {5, 8},
	"ListOrganizationalUnitsForParent": {5, 8},
	"ListParents":                      {5, 8},
	"ListPolicies":                     {5, 8},
	"ListPoliciesForTarget":            {5, 8},
	"ListRoots":                        {1, 2},
	"ListTagsForResource":              {10, 15},
	"ListTargetsForPolicy":             {5, 8},
	"MoveAccount":                      {2, 3},
	"TagResource":                      {4, 6},
	"UntagResource":                    {4, 6},
	"UpdatePolicy":                     {2, 3},
}

// admit takes a token if there is one. It counts in time rather than in fractions
// of a token, so that rounding never refuses a caller who keeps the exact pace.
func (o *Organization) admit(action string) bool {
	if !o.settings.Throttle {
		return true
	}
	quota := Quotas[action]
	interval := time.Duration(float64(time.Second) / (quota.Rate * cmp.Or(o.settings.SpeedUp, 1)))
	owed := max(o.refilled[action].Sub(o.now), 0) + interval
	if owed > time.Duration(quota.Burst)*interval {
		return false
	}
	o.refilled[action] = o.now.Add(owed)
	return true
}
