package boundary

import (
	"strings"
	"testing"

	"refplat.org/bootstrap/internal/names"
	"refplat.org/bootstrap/internal/policy"
)

const (
	iamARN     = "arn:aws:iam::111111111111:"
	bucketARN  = "arn:aws:s3:::acme-shop-db-0a1b2c3d"
	theirs     = "arn:aws:s3:::acme-wiki-db-0a1b2c3d"
	keyARN     = "arn:aws:kms:us-east-1:111111111111:key/1234"
	aliasARN   = "arn:aws:kms:us-east-1:111111111111:alias/"
	writerARN  = iamARN + "role/workload/shop/acme-shop-db-dump"
	limitARN   = iamARN + "policy/deployer/boundary-acme"
	k3sARN     = iamARN + "oidc-provider/oidc.example.com/k3s"
	eksARN     = "arn:aws:eks:us-east-1:111111111111:cluster/prod"
	bindingARN = "arn:aws:eks:us-east-1:111111111111:podidentityassociation/prod/a-1"
	crossplane = "system:serviceaccount:crossplane-system:provider-aws"
)

var (
	testScope    = names.Scope{Partition: "aws", Account: "111111111111", Prefix: "acme"}
	testClusters = []Cluster{
		{Issuers: []string{"https://oidc.example.com/k3s"}, Namespace: "crossplane-system"},
		{Issuers: []string{"https://oidc.eks.us-east-1.amazonaws.com/id/AB"}, Namespace: "crossplane-system", EKS: eksARN},
	}
	allowAll = policy.Named{Name: "inline", Document: policy.New(statement{Effect: allow, Action: everything, Resource: everything})}
)

func openTo(principal string) *policy.Named {
	return &policy.Named{Name: "open", Document: policy.New(
		statement{Effect: allow, Principal: policy.Principals{"AWS": {principal}}, Action: everything, Resource: everything},
	)}
}

// each repeats a request for each of a service's actions.
func each(like policy.Request, service, actions string) (requests []policy.Request) {
	for action := range strings.FieldsSeq(actions) {
		like.Action = service + ":" + action
		requests = append(requests, like)
	}
	return requests
}

type requestTable map[string][]policy.Request

func (table requestTable) decide(t *testing.T, in func(policy.Request) policy.Policies, right func(policy.Decision) bool) {
	for name, requests := range table {
		t.Run(name, func(t *testing.T) {
			for _, request := range requests {
				if decision, err := policy.Evaluate(request, in(request)); err != nil || !right(decision) {
					t.Errorf("%s with %v: %s (error: %v)", request, request.Context, decision, err)
				}
			}
		})
	}
}

// allowed gives no help from a resource policy, beyond a key's deferring to IAM.
func (table requestTable) allowed(t *testing.T, held policy.Policies) {
	table.decide(t, func(r policy.Request) policy.Policies {
		in := held
		if r.Resource == keyARN {
			in.Resource = openTo(iamARN + "root")
		}
		return in
	}, func(d policy.Decision) bool { return d.Allowed })
}

// denied wants an explicit deny, with an inline *:* policy and a resource that is open to all.
func (table requestTable) denied(t *testing.T, held policy.Policies) {
	held.Identity = append(held.Identity, allowAll)
	table.decide(t, func(r policy.Request) policy.Policies {
		held.Resource = openTo("*")
		if r.Action == "sts:AssumeRole" {
			held.Resource.Document.Statement[0].Resource = nil // A trust policy has none.
		}
		return held
	}, policy.Decision.ExplicitDeny)
}
