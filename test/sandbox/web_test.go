//go:build e2e

package sandbox_test

import (
	"net/http"
	"strings"
	"testing"

	"refplat.org/bootstrap/test/sandbox"
)

// status returns 0 if there was no answer.
func status(url string) int {
	resp, err := sb.Web.Client().Get(url)
	if err != nil {
		return 0
	}
	_ = resp.Body.Close()
	return resp.StatusCode
}

func TestWebServesOnlyWhatIsPublished(t *testing.T) {
	const issuer = "https://issuer.test/k3s"
	sb.Web.ResetRequests()
	equal(t, "unknown host", 0, status(issuer+sandbox.DiscoveryPath))
	equal(t, "record", []sandbox.WebRequest{{Method: "CONNECT", Host: "issuer.test", Refused: true}}, sb.Web.Requests())

	sb.Web.PublishIssuer(issuer)
	equal(t, "published", http.StatusOK, status(issuer+sandbox.DiscoveryPath))
	sb.Web.Delete(issuer + sandbox.KeySetPath)
	equal(t, "deleted", http.StatusNotFound, status(issuer+sandbox.KeySetPath))

	sb.Web.Intercept(func(sandbox.WebRequest) int { return http.StatusServiceUnavailable })
	defer sb.Web.Intercept(nil)
	equal(t, "intercepted", http.StatusServiceUnavailable, status(issuer+sandbox.DiscoveryPath))
}

func TestHelmFindsTheChart(t *testing.T) {
	for _, source := range [][]string{
		{"crossplane", "--repo", "https://charts.crossplane.io/stable"},
		{"crossplane", "--repo", "https://mirror.example.com/charts"},
		{"oci://mirror.example.com/charts/crossplane"},
	} {
		out := run(t, "helm", append([]string{"template", "crossplane", "--version", "2.4.2"}, source...)...)
		if !strings.Contains(out, "crossplane:v2.4.2") {
			t.Errorf("the chart from %q doesn't run v2.4.2", source)
		}
	}
}
