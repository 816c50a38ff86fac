package config

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"
)

// TestMain makes runs repeatable. -rapid.seed and -rapid.checks still override it.
func TestMain(m *testing.M) {
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.checks": "1000", "rapid.nofailfile": "true"} {
		if err := flag.Set(name, value); err != nil {
			panic(err)
		}
	}
	os.Exit(m.Run())
}

// clean has 12 lines, so whatever is added to it starts on line 13.
const clean = `version: 1
prefix: acme
region: us-east-1
accounts:
  home:
    id: "012345678901"
clusters:
  k3s:
    account: home
    issuer: https://oidc.example.com/k3s
projects:
  gitea: {}
`

func swap(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(clean) }

// inAccount adds line 7.
func inAccount(line string) string { return swap("clusters:", "    "+line+"\nclusters:") }

// inCluster adds line 11.
func inCluster(line string) string { return swap("projects:", "    "+line+"\nprojects:") }

func mustParse(t *testing.T, text string) *Config {
	t.Helper()
	cfg, err := Parse("platform.yaml", []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return cfg
}

// problemsOf returns each problem as "LINE: KEY: MESSAGE".
func problemsOf(t *testing.T, text string) (lines []string) {
	t.Helper()
	_, err := Parse("platform.yaml", []byte(text))
	problems, ok := errors.AsType[Problems](err)
	if !ok {
		t.Fatalf("got %v, want problems", err)
	}
	for _, p := range problems {
		lines = append(lines, fmt.Sprintf("%d: %s", p.Line, p.What()))
	}
	return lines
}

// A fault is a file with exactly one problem, and how its report starts.
type fault struct{ text, want string }

func checkFaults(t *testing.T, faults []fault) {
	t.Helper()
	for _, f := range faults {
		t.Run(f.want, func(t *testing.T) {
			if got := problemsOf(t, f.text); len(got) != 1 || !strings.HasPrefix(got[0], f.want) {
				t.Errorf("got %q", got)
			}
		})
	}
}
