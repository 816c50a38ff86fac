//go:build e2e

package e2e

import (
	"encoding/json"
	"fmt"
	"strings"
)

// storeForKyverno stores a claim that Crossplane then leaves alone. Kyverno's CLI
// takes kinds of our own only from a cluster; none runs there, so nothing is refused.
func (c *clusterWorld) storeForKyverno(create func(string, ...string) error, claim string) {
	c.t.Helper()
	paused := strings.Replace(claim, "metadata: {", `metadata: {annotations: {crossplane.io/paused: "true"}, `, 1)
	c.await(func() string { // The native rules take a moment to go.
		if err := create(paused); err != nil {
			return err.Error()
		}
		return ""
	})
}

// kyvernoScope is the objects that one run of the CLI takes.
type kyvernoScope string

const (
	clusterWide  kyvernoScope = "--cluster-wide-resources=true"
	inNamespaces kyvernoScope = "--cluster-wide-resources=false"
)

// kyvernoRefuses runs Kyverno's CLI on the cluster's policies and objects. It
// must refuse just these, by name, each with a message that holds the text.
func (c *clusterWorld) kyvernoRefuses(want map[string]string, scopes ...kyvernoScope) {
	c.t.Helper()
	var policies strings.Builder
	for _, p := range c.list("ValidatingPolicy", "") {
		text, err := json.Marshal(map[string]any{"apiVersion": p.GetAPIVersion(), "kind": p.GetKind(), "metadata": map[string]string{"name": p.GetName()}, "spec": p.at("spec")})
		must(c.t, err)
		fmt.Fprintf(&policies, "---\n%s\n", text)
	}
	c.write("policies.yaml", policies.String())

	got := map[string]string{}
	for _, scope := range scopes {
		out := c.start("kyverno", "apply", "policies.yaml", "--cluster", "--policy-report", "--output-format", "json", string(scope)).wait(1).stdout.String()
		var report struct {
			Results []struct {
				Result, Message string
				Resources       []struct{ Name string }
			}
		}
		if err := json.NewDecoder(strings.NewReader(out[max(0, strings.Index(out, `{"`)):])).Decode(&report); err != nil {
			c.t.Fatalf("%v:\n%s", err, out)
		}
		for _, r := range report.Results {
			if r.Result != "pass" && r.Result != "skip" {
				got[r.Resources[0].Name] = r.Message
			}
		}
	}
	for name, message := range want {
		if !strings.Contains(got[name], message) {
			c.t.Errorf("%s: Kyverno says %q, want %q", name, got[name], message)
		}
		delete(got, name)
	}
	c.equal("what only Kyverno refuses", map[string]string{}, got)
}
