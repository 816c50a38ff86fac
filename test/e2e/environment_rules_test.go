//go:build e2e

package e2e

import (
	"fmt"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"refplat.org/bootstrap/internal/claims"
	"refplat.org/bootstrap/test/envelope"
)

type workloadCase struct{ manifest, refusal string }

// workloadCases try the two policies that each environment brings.
var workloadCases = func() (cases []workloadCase) {
	add := func(head, namespace, spec, refusal string) {
		cases = append(cases, workloadCase{fmt.Sprintf("{%s, metadata: {name: w%d, namespace: %s}, spec: {%s}}", head, len(cases), namespace, spec), refusal})
	}
	const images, hosts = "only images from the environment's own repositories", "must name their hostnames"
	own := `containers: [{name: a, image: "` + shopImages + `storefront:1"}]`
	pod := func(spec, refusal string) { add("apiVersion: v1, kind: Pod", "alpha-shop-dev", spec, refusal) }
	pod(own, "")
	pod(`containers: [{name: a, image: "`+shopImages+`storefront@sha256:`+strings.Repeat("0", 64)+`"}]`, "")
	pod(`containers: [{name: a, image: nginx}]`, images)
	pod(`containers: [{name: a, image: "`+shopImages+`admin-storefront:1"}]`, images)
	pod(`containers: [{name: a, image: "`+shopImages+`storefront-admin:1"}]`, images)
	pod(own+`, initContainers: [{name: b, image: busybox}]`, images)

	route := func(namespace, spec, refusal string) {
		add("apiVersion: gateway.networking.k8s.io/v1, kind: HTTPRoute", namespace, spec, refusal)
	}
	route("alpha-shop-dev", "hostnames: [alpha-shop-dev.apps.example.com]", "")
	route("alpha-shop-dev", "hostnames: [alpha-shop-dev.apps.example.com, test.shop.example.com]", hosts)
	route("alpha-shop-dev", "hostnames: [alpha-shop-dev-pr-1.apps.example.com]", hosts)
	route("alpha-shop-dev", "parentRefs: [{name: gateway}]", hosts)
	route("alpha-shop-test", "hostnames: [test.shop.example.com, alpha-shop-test-pr-12.apps.example.com]", "")
	route("alpha-shop-test", "hostnames: [alpha-shop-test-pr-12.appsxexample.com]", hosts)
	ingress := func(spec, refusal string) {
		add("apiVersion: networking.k8s.io/v1, kind: Ingress", "alpha-shop-dev", spec, refusal)
	}
	ingress("rules: [{host: alpha-shop-dev.apps.example.com}]", "")
	ingress(`rules: [{host: "*.apps.example.com"}]`, hosts)
	ingress("defaultBackend: {service: {name: web, port: {number: 80}}}", hosts)
	service := func(spec, refusal string) {
		add("apiVersion: v1, kind: Service", "alpha-shop-dev", "ports: [{port: 80}], "+spec, refusal)
	}
	service("type: ClusterIP", "")
	service("type: ExternalName, externalName: web.beta-shop-prod.svc", "a Service here is a ClusterIP")
	service("externalIPs: [192.0.2.1]", "a Service here is a ClusterIP")
	return cases
}()

// gateAnswers returns the gate's refusal of each case that it refuses, by name.
func (c *clusterWorld) gateAnswers() map[string]string {
	args := []string{"validate", "-o", "json"}
	for _, one := range envelope.Cases() {
		c.write(one.Name+".yaml", one.Manifest)
		args = append(args, one.Name+".yaml")
	}
	answers := map[string]string{}
	for _, target := range c.bootstrap(2, args...).report().Targets {
		for _, f := range target.Findings {
			if claims.Refused(f) {
				answers[strings.TrimSuffix(target.Name, ".yaml")] = f.Message
			}
		}
	}
	return answers
}

func (c *clusterWorld) agreeWithTheAPIServer() {
	gate := c.gateAnswers()
	for _, one := range envelope.Cases() {
		err := c.create(one.Manifest, metav1.DryRunAll)
		if message, refused := gate[one.Name]; refused != (one.Refusal != "") || refused != (err != nil) || refused && !strings.HasSuffix(err.Error(), message) {
			c.t.Errorf("%s\nthe gate says %q\nthe API server says %v", one.Manifest, message, err)
		}
	}
}

func (c *clusterWorld) agreeWithKyverno() {
	want := c.gateAnswers()
	for _, one := range envelope.Cases() {
		c.storeForKyverno(c.create, one.Manifest)
	}
	for i, w := range workloadCases {
		must(c.t, c.create(w.manifest))
		if w.refusal != "" {
			want[fmt.Sprint("w", i)] = w.refusal
		}
	}
	c.kyvernoRefuses(want, clusterWide, inNamespaces)
}
