package crossplane

import (
	"slices"
	"testing"

	"refplat.org/bootstrap/internal/config"
	"refplat.org/bootstrap/internal/model"
	"refplat.org/bootstrap/internal/version"
)

// Releases record the chart's version, and are compared with the tool's.
func TestChartHasTheToolsVersion(t *testing.T) {
	ch, err := loadChart()
	if err != nil {
		t.Fatal(err)
	}
	if ch.Metadata.Version != version.Tool {
		t.Errorf("Chart.yaml says %s, and version.Tool is %s", ch.Metadata.Version, version.Tool)
	}
}

func TestEveryObjectIsKnownMarkedAndKept(t *testing.T) {
	for _, example := range []string{"platform", "environments", "clouds", "gitops"} {
		t.Run(example, func(t *testing.T) { checkObjects(t, "../../examples/"+example+".yaml") })
	}
}

func checkObjects(t *testing.T, path string) {
	cfg, err := config.Load(path)
	if err != nil {
		t.Fatal(err)
	}
	for name := range cfg.Clusters {
		stages, err := render(model.New(cfg).Cluster(name, model.Facts{}))
		if err != nil {
			t.Fatal(err)
		}
		seen := map[string]bool{}
		for _, s := range stages {
			for _, o := range s.objects {
				switch {
				case !slices.ContainsFunc(kinds, func(k kind) bool { return k.has(o) }):
					t.Errorf("%s: %s is missing from kinds, so it can't be compared", name, id(o))
				case !marked(o):
					t.Errorf("%s: %s lacks our label, so it would look like someone else's", name, id(o))
				case o.GetAnnotations()["helm.sh/resource-policy"] != "keep":
					t.Errorf("%s: Helm could delete %s", name, id(o))
				case seen[id(o)]:
					t.Errorf("%s: %s is rendered twice", name, id(o))
				}
				seen[id(o)] = true
			}
		}
		if !seen[constantsID] {
			t.Errorf("%s: %s is not rendered", name, constantsID)
		}
	}
}
