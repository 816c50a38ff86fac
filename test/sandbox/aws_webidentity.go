package sandbox

import (
	"context"
	"encoding/xml"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
)

// assumeRoleWithWebIdentity checks each link of the chain that bootstrap builds.
// It gives AWS's error codes, but says more than AWS would about the cause.
func (a *AWS) assumeRoleWithWebIdentity(ctx context.Context, req request) reply {
	invalid := func(err error) reply { return req.refuse(Fault{Code: "InvalidIdentityToken", Message: err.Error()}) }
	denied := func(err error) reply {
		return req.refuse(Fault{
			Status: http.StatusForbidden, Code: "AccessDenied",
			Message: fmt.Sprintf("Not authorized to perform sts:AssumeRoleWithWebIdentity on %s: %v", req.Resource, err),
		})
	}

	claims, err := a.web.verifyToken(req.form.Get("WebIdentityToken"))
	if err != nil {
		return invalid(err)
	}
	r, err := a.findRole(ctx, req.Resource)
	if err != nil {
		return denied(err)
	}
	id := webIdentity{host: strings.TrimPrefix(claims.Issuer, "https://"), subject: claims.Subject}
	id.providerARN = "arn:aws:iam::" + r.account + ":oidc-provider/" + id.host
	if id.audience, err = a.acceptedAudience(ctx, id.providerARN, claims.Audiences); err != nil {
		return invalid(err)
	}
	if err := id.admittedBy(r); err != nil {
		return denied(err)
	}
	return a.grantSession(req, r)
}

// acceptedAudience returns the audience of a token that an OIDC provider lists.
func (a *AWS) acceptedAudience(ctx context.Context, providerARN string, audiences []string) (string, error) {
	body, err := a.iam(ctx, accountOf(providerARN), "GetOpenIDConnectProvider", url.Values{"OpenIDConnectProviderArn": {providerARN}})
	if err != nil {
		return "", fmt.Errorf("no OpenIDConnect provider %s: %w", providerARN, err)
	}
	var provider struct {
		ClientIDs []string `xml:"GetOpenIDConnectProviderResult>ClientIDList>member"`
	}
	if err := xml.Unmarshal(body, &provider); err != nil {
		return "", err
	}
	for _, audience := range audiences {
		if slices.Contains(provider.ClientIDs, audience) {
			return audience, nil
		}
	}
	return "", fmt.Errorf("incorrect token audience %q: %s accepts %q", audiences, providerARN, provider.ClientIDs)
}

// webIdentity is a verified token, as a trust policy sees it.
type webIdentity struct{ providerARN, host, audience, subject string }

// admittedBy checks only that the trust policy mentions the provider and subject.
func (id webIdentity) admittedBy(r role) error {
	trust, err := url.PathUnescape(r.Trust)
	if err != nil {
		return err
	}
	if !strings.Contains(trust, id.providerARN) || !strings.Contains(trust, id.subject) {
		return fmt.Errorf("its trust policy doesn't admit %s from %s", id.subject, id.host)
	}
	return nil
}
