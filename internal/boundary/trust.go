package boundary

import (
	"refplat.org/bootstrap/internal/names"
	"refplat.org/bootstrap/internal/policy"
)

// DeployerTrust admits the providers' service account of each cluster that
// serves the project. It allows no sts:TagSession, which could override the
// project tag, and has no Sids, which would spend the small size quota.
func DeployerTrust(s names.Scope, clusters []Cluster) policy.Document {
	var statements []statement
	for _, c := range clusters {
		for _, issuer := range c.Issuers {
			statements = append(statements, webIdentity(s, issuer, names.Subject(c.Namespace, names.ProviderServiceAccount)))
		}
	}
	return policy.New(statements...)
}

func webIdentity(s names.Scope, issuer string, subjects ...string) statement {
	key := names.IssuerKey(issuer)
	return statement{
		Effect:    allow,
		Principal: policy.Principals{"Federated": {s.ProviderARN(issuer)}},
		Action:    values{"sts:AssumeRoleWithWebIdentity"},
		Condition: conditions{"StringEquals": {key + ":aud": {names.Audience}, key + ":sub": subjects}},
	}
}
