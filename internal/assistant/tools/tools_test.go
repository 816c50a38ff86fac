package tools

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"refplat.org/bootstrap/internal/config"
	"refplat.org/bootstrap/internal/report"
)

// Every name of the other team has "secret" in it.
const platform = `version: 1
prefix: acme
region: us-east-1
accounts:
  home: {id: "012345678901"}
clusters:
  main: {account: home, issuer: "https://oidc.example.com/main", apis: [environment, backupstore], projects: [alpha, secret]}
  secret-cluster: {account: home, issuer: "https://oidc.example.com/other", apis: [bucket], projects: [secret]}
projects:
  alpha:
    developers: [team-alpha]
    envelope: {domains: [alpha.example.com], resources: {allowedEngines: [s3, sqs]}}
  secret: {}
`

func environment(team, product, more string) string {
	return "apiVersion: platform.refplat.org/v1beta1\nkind: XEnvironment\nmetadata: {name: " + team + "-" + product + "-dev}\n" +
		"spec:\n  team: " + team + "\n  product: " + product + "\n  stage: dev\n" + more
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

type fixture struct {
	*Set
	folder string
}

func (f fixture) write(t *testing.T, name, text string) {
	t.Helper()
	path := filepath.Join(f.folder, name)
	must(t, os.MkdirAll(filepath.Dir(path), 0o700))
	must(t, os.WriteFile(path, []byte(text), 0o600))
}

func newFixture(t *testing.T) fixture {
	f := fixture{folder: t.TempDir()}
	f.write(t, "platform.yaml", platform)
	f.write(t, "gitops/environments/alpha/shop/dev.yaml", environment("alpha", "shop", "  services:\n    api: {}\n"))
	f.write(t, "gitops/environments/secret/plans/dev.yaml", environment("secret", "plans", "  domains: [taken.alpha.example.com]\n  services:\n    secret-api: {}\n"))
	file := filepath.Join(f.folder, "platform.yaml")
	var err error
	f.Set, err = New(Options{File: file, Load: func() (*config.Config, error) { return config.Load(file) }, Team: "alpha", Backstage: "https://portal.example.com/"})
	must(t, err)
	return f
}

// shows checks what a model gets from a call, whether that is a result or an error.
func (f fixture) shows(t *testing.T, tool, input, want string) {
	t.Helper()
	result, err := f.Call(t.Context(), tool, json.RawMessage(input))
	got := result.JSON
	if err != nil {
		got = err.Error()
	}
	if !strings.Contains(got, want) {
		t.Errorf("%s %.200s gave %s\nwant %s", tool, input, got, want)
	}
	if strings.Contains(got, f.folder) || strings.Contains(got, "secret-") || strings.Contains(got, "secret") && !strings.Contains(input, "secret") {
		t.Errorf("%s %.200s shows another team, or where the checkout lies: %s", tool, input, got)
	}
}

func TestADraftBuildsOnItsEarlierRequestsAndWritesNothing(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	d, err := f.Draft(t.Context(), json.RawMessage(`{"environment": {"product": "cart", "stage": "dev", "service": "api, worker", "pods": 5}, "resources": [
		{"product": "cart", "stage": "dev", "service": "api", "name": "uploads", "engine": "s3", "access": "write", "used-by": ["worker=read"]},
		{"product": "cart", "stage": "dev", "service": "worker", "name": "jobs", "engine": "sqs"}]}`))
	must(t, err)
	if d.Verdict == report.Refuse || d.File != "gitops/environments/alpha/cart/dev.yaml" || d.Change.Replaces != nil || len(d.Costs) != 3 {
		t.Fatalf("got %+v", d)
	}
	if !strings.Contains(d.Text, "uploads: {kind: objectstore") || !strings.Contains(d.Text, "jobs: {kind: stream") {
		t.Errorf("the text lacks a resource:\n%s", d.Text)
	}
	access := []string{
		"The group team-alpha may work in the namespace alpha-cart-dev.",
		"Service api may write to uploads.", "Service worker may read uploads.", "Service worker may read jobs.",
	}
	if diff := cmp.Diff(access, d.Access); diff != "" {
		t.Error(diff)
	}
	// Backstage's form has no field for pods, so this step has no link.
	first := Step{Command: "bootstrap new environment --team alpha --product cart --stage dev --tier standard --service api,worker --pods 5"}
	if diff := cmp.Diff(first, d.Steps[0]); diff != "" {
		t.Error(diff)
	}
	if link := d.Steps[1].Link; !strings.HasPrefix(link, "https://portal.example.com/create/templates/default/new-resource?formData=%7B") {
		t.Errorf("got the link %s", link)
	}
	if _, err := os.Stat(filepath.Dir(d.Change.Path)); err == nil {
		t.Error("the draft made a folder")
	}
}

func TestAccessThroughASharedServiceAccountIsShown(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.write(t, "gitops/environments/alpha/shop/dev.yaml", environment("alpha", "shop",
		"  services:\n    api: {serviceAccount: worker, resources: {orders: {kind: objectstore, engine: s3}}}\n    web: {}\n"))
	const bucket = `{"resources": [{"product": "shop", "stage": "dev", "name": "logs", "engine": "s3", "service": `
	f.shows(t, "draft", bucket+`"worker"}]}`, `"Services api and worker share the service account worker, so each has all of the others' access, including that to logs, orders."]`)
	f.shows(t, "draft", bucket+`"web"}]}`, `"access":["Service web may read logs."]`)
}

func TestADraftsStepsMustWorkInTheirOrder(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.write(t, "platform.yaml", strings.Replace(platform, "[s3, sqs]", "[sns, sqs]", 1))
	const (
		topic = `{"product": "shop", "stage": "dev", "service": "api", "name": "events", "engine": "sns"}`
		queue = `{"product": "shop", "stage": "dev", "service": "api", "name": "jobs", "engine": "sqs", "subscribes-to": ["events"]}`
	)
	f.shows(t, "draft", `{"resources": [`+queue+`, `+topic+`]}`, "step 1 needs a later one")
	f.shows(t, "draft", `{"resources": [`+topic+`, `+queue+`]}`, `"steps":[`)
}

func TestAConflictDoesNotNameTheOtherTeam(t *testing.T) {
	t.Parallel()
	newFixture(t).shows(t, "draft", `{"environment": {"product": "cart", "stage": "dev", "domain": ["taken.alpha.example.com"]}}`, "is also in another team's claim")
}

func TestAnswersNameTheCauseAndNoOtherTeam(t *testing.T) {
	f := newFixture(t)
	const queue = `"product": "shop", "stage": "dev", "service": "api", "name": "jobs", "engine": "sqs"`
	for _, c := range []struct{ tool, input, want string }{
		{"offers", ``, `"sqs":{"kind":"stream"`},
		{"offers", `{}`, `"backupstore":{"clusters":["main"],"namespaces":["alpha"]`},
		{"offers", `{"team": "beta"}`, `unknown field "team"`},
		{"claims", `{}`, `{"file":"gitops/environments/alpha/shop/dev.yaml","text":"apiVersion`},
		{"claims", `{"name": "shop"}`, "alpha-shop-dev"},
		{"claims", `{"name": "../secret/plans"}`, `{"files":[]}`},
		{"apply", `{}`, `there is no tool "apply"`},
		{"draft", `{}`, "give environment, resources"},
		{"draft", `{"resources": {}}`, "resources can't be a JSON object"},
		{"draft", `{"path": "../x"}`, `unknown field "path"`},
		{"draft", `{"resources": [{` + queue + `, "team": "beta"}]}`, "leave out team"},
		{"draft", `{"resources": [{` + queue + `, "classs": "fifo"}]}`, `did you mean "class"`},
		{"draft", `{"resources": [{` + queue + `, "engine": "sns"}]}`, "is not on offer; choose from s3, sqs"},
		{"draft", `{"resources": [{` + queue + `, "name": "a\u001b[2J"}]}`, "one line of printable text"},
		{"draft", `{"resources": [{` + queue + `}, {` + queue + `}]}`, "has a resource jobs already"},
		{"draft", `{"resources": [{` + queue + `, "product": "../secret/plans"}]}`, "choose from shop, or make that environment first"},
		{"draft", `{"resources": [{"stage": "../secret/plans/dev"}]}`, "also needs product (shop), service, name"},
		{"draft", `{"resources": [{` + queue + `}], "environment": {"product": "cart", "stage": "dev"}}`, "one draft changes one file"},
		{"draft", `{"environment": {"product": "../../x", "stage": "dev"}}`, "can't name a file"},
		{"draft", `{"environment": {"product": "shop", "stage": "dev"}}`, `"gitops/environments/alpha/shop/dev.yaml exists already`},
		{"draft", `{"environment": {"preview": "yes"}}`, "preview must be true or false"},
		{"draft", `{"bucket": {"name": "files"}}`, "no cluster offers this to alpha"},
		{"draft", `{"resources": [` + strings.Repeat("{},", mostResources) + `{}]}`, "the limit is 20"},
		{"draft", strings.Repeat(" ", mostInput+1), "the limit is 65536"},
	} {
		f.shows(t, c.tool, c.input, c.want)
	}
}

func TestALinkToAnotherTeamsFileIsNotShown(t *testing.T) {
	f := newFixture(t)
	must(t, os.Symlink("../../secret/plans/dev.yaml", filepath.Join(f.folder, "gitops/environments/alpha/shop/test.yaml")))
	f.shows(t, "claims", `{}`, "alpha-shop-dev")
	f.shows(t, "draft", `{"resources": [{"product": "shop", "stage": "test"}]}`, "holds no environment of this team")
}

func TestABrokenConfigIsNotQuoted(t *testing.T) {
	f := newFixture(t)
	f.write(t, "platform.yaml", strings.Replace(platform, "secret: {}", "secret: {colour: red}", 1))
	f.shows(t, "offers", `{}`, "`bootstrap validate` says why")
}

func TestTextBeyondTheLimitIsLeftOut(t *testing.T) {
	f := newFixture(t)
	f.write(t, "gitops/environments/alpha/big/dev.yaml", "#"+strings.Repeat("x", mostText))
	f.shows(t, "claims", `{}`, `{"file":"gitops/environments/alpha/big/dev.yaml"},`)
	f.shows(t, "claims", `{}`, "Ask for those by name")
}

func TestAShellReadsAQuotedWordAsItWas(t *testing.T) {
	for _, word := range []string{"plain", "a b", "it's", "$HOME", "`echo x`", "*", "~", "a;b", `\`, "#x"} {
		got, err := exec.Command("sh", "-c", "printf %s "+quote(word)).Output()
		if err != nil || string(got) != word {
			t.Errorf("%s came back as %s, %v", word, got, err)
		}
	}
}

func TestEveryBuiltInEngineSaysWhatDrivesItsCost(t *testing.T) {
	for name, engine := range config.BuiltInEngines() {
		if engine.Cost == "" {
			t.Errorf("%s has no cost", name)
		}
	}
}

func TestNewRefusesBadOptions(t *testing.T) {
	good := newFixture(t).options
	for want, change := range map[string]func(*Options){
		"name your team":       func(o *Options) { o.Team = "" },
		`did you mean "alpha"`: func(o *Options) { o.Team = "alpah" },
		"the portal's URL":     func(o *Options) { o.Backstage = "portal.example.com" },
	} {
		options := good
		change(&options)
		if _, err := New(options); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}
