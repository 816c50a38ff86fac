package azure

import (
	"context"
	"slices"
	"strings"

	"refplat.org/bootstrap/internal/anchors/cloud"
	"refplat.org/bootstrap/internal/config"
	"refplat.org/bootstrap/internal/model"
	"refplat.org/bootstrap/internal/names"
	"refplat.org/bootstrap/internal/report"
)

// mostCredentials is Azure's limit for one identity.
const mostCredentials = 20

func (c *comparison) compareCredentials(want model.AzureIdentity, got *identity) {
	wanted := map[string]bool{}
	for _, credential := range want.Credentials {
		wanted[key(credential.Name)] = true
		c.compareCredential(credential, got)
	}
	former := 0
	for _, name := range config.Names(got.credentials) {
		if wanted[name] {
			continue
		}
		found := got.credentials[name]
		id, call := c.credentialID(got.name, found.name), c.deleteCredential(got.name, found.name)
		if !c.couldBeOurs(found) {
			change := revoke(report.CredentialAdded, id, found.fields()...)
			c.planWrite(call, change, report.Critical, "was added, and lets %q of the issuer %q act as the deployer", found.subject, found.issuer)
			continue
		}
		// Anyone can work out such a name, so this is as severe as any other.
		former++
		change := remove(id, "issuer/"+names.IssuerKey(found.issuer))
		c.planWrite(call, change, report.Critical, "lets %q of the issuer %q act as the deployer, which is not in the config", found.subject, found.issuer)
	}
	// Former credentials go last, after the clusters have moved on.
	if len(wanted)+former > mostCredentials {
		c.Addf(report.CredentialsFull, report.Critical, c.want.Scope.IdentityID(got.name),
			"would hold %d federated credentials until the old ones are removed, and Azure allows %d; remove issuers in one apply, and add the new ones in the next",
			len(wanted)+former, mostCredentials)
	}
}

func (c *comparison) compareCredential(want model.AzureCredential, of *identity) {
	id := c.credentialID(of.name, want.Name)
	got, exists := of.credentials[key(want.Name)]
	if !exists {
		change := cloud.Create(id, "trusts a new issuer", "+ issuer "+want.Issuer, "+ subject "+want.Subject)
		c.Plan(change, report.Warning, "the federated credential for the cluster %s does not exist", want.Cluster)
		return
	}
	if got.issuer != want.Issuer {
		c.Plan(cloud.Update(report.TrustChanged, id, "trusts another issuer", "issuer", got.issuer), report.Critical, "trusts the issuer %q, not %q", got.issuer, want.Issuer)
	}
	if got.subject != want.Subject {
		c.Plan(cloud.Update(report.TrustChanged, id, "trusts another subject", "subject", got.subject), report.Critical, "trusts the subject %q, not %q", got.subject, want.Subject)
	}
	if !slices.Equal(got.audiences, []string{want.Audience}) {
		change := cloud.Update(report.AudiencesChanged, id, "accepts another audience", got.audiences...)
		c.Plan(change, report.Critical, "accepts the audiences %q, not %q", got.audiences, want.Audience)
	}
}

// couldBeOurs reports whether some config would have made this credential.
func (c *comparison) couldBeOurs(found credential) bool {
	parts := strings.Split(found.subject, ":")
	return len(parts) == 4 && found.subject == names.ProviderSubject(parts[2], config.CloudAzure) &&
		key(found.name) == c.want.Scope.Credential(found.issuer, found.subject) &&
		slices.Equal(found.audiences, []string{names.AzureAudience})
}

func (c credential) fields() []string { return append([]string{c.issuer, c.subject}, c.audiences...) }

func (s *snapshot) deleteCredential(identity, name string) func(context.Context) error {
	return func(ctx context.Context) error {
		_, err := s.api.credentials.Delete(ctx, s.want.Scope.IdentityGroup(), identity, name, nil)
		return err
	}
}
