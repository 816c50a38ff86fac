package config

import (
	"fmt"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"
)

func withValue(typed string) string { return clean + "crossplane:\n  values:\n    a: " + typed + "\n" }

func TestDecodingFaults(t *testing.T) {
	checkFaults(t, []fault{
		{"- a\n", "1: found a list; write keys with values"},
		{inAccount("profle: home"), `7: accounts.home.profle: unknown key; did you mean "profile"?`},
		{inAccount("access_role: Admin"), `7: accounts.home.access_role: unknown key; did you mean "accessRole"?`},
		{clean + "zzzzzzzz: 1\n", "13: zzzzzzzz: unknown key; choose from accounts, "},
		{clean + "state: {local:here}\n", "13: state.local:here: unknown key; put a space after the colon"},
		{clean + `"\e[2J\n": 1`, `13: \x1b[2J\n: unknown key`},
		{clean + "prefix: apex\n", "13: prefix: already set on line 2"},
		{clean + "state: {{ state }}\n", "13: state: found keys with values as a key; if this is a template"},
		{clean + "state: here\n", `13: state: found "here"; write keys with values`},
		{swap("acme", "!Ref Prefix"), "2: prefix: the YAML tag !Ref has no meaning"},
		{swap("acme", ""), "2: prefix: found no value"},
		{swap("acme", "[acme]"), "2: prefix: found a list; give one value"},
		{swap("acme", `"acme "`), `2: prefix: "acme " starts or ends with white space`},
		{inCluster("projects: gitea"), `11: clusters.k3s.projects: found "gitea"; write a list`},
		{inCluster("retired: yes"), `11: clusters.k3s.retired: found "yes"; write true or false`},
		{swap("version: 1", "version: 1.0"), `1: version: found "1.0"; write a whole number`},
		{inAccount("quotas: {roles: 02000}"), `7: accounts.home.quotas.roles: found "02000"; write a whole number`},
		{withValue("1.10"), "15: crossplane.values.a: 1.10 would not stay as typed"},
		{withValue("0644"), "15: crossplane.values.a: 0644 would not stay as typed"},
		{withValue("9007199254740993"), "15: crossplane.values.a: 9007199254740993 would not stay as typed"},
		{withValue("[no]"), "15: crossplane.values.a[0]: no is text to some YAML readers"},
	})
}

func TestHelmValuesKeepTheirTypes(t *testing.T) {
	got := mustParse(t, withValue(`[2, 0.5, true, null, "no", "1.10", 2024-01-02, {b: []}]`)).Crossplane.Values
	want := HelmValues{"a": []any{2.0, 0.5, true, nil, "no", "1.10", "2024-01-02", map[string]any{"b": []any{}}}}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

// Whatever is typed is either refused or arrives as typed.
func TestNoValueIsSilentlyChanged(t *testing.T) {
	bare := rapid.OneOf(
		rapid.StringMatching(`[-+]?0?[0-9]{1,20}`),
		rapid.StringMatching(`[0-9]{12}`),
		rapid.StringMatching(`[-+]?[0-9_]{0,4}[.:][0-9]{1,3}([eE][-+]?[0-9]{1,3})?`),
		rapid.StringMatching(`0[xob][0-9a-f]{1,6}`),
		rapid.StringMatching(`20[0-9]{2}-[01][0-9]-[0-2][0-9]`),
		rapid.StringMatching(`(?i:yes|no|on|off|y|n|\.inf|\.nan)|true|false`),
		rapid.StringMatching(`[a-zé][\w./@-]{0,12}`),
	)
	quoted := rapid.StringOf(rapid.OneOf(rapid.Rune(), rapid.RuneFrom([]rune(" \t#:\\\u0085\u00a0\u2028\ufeff")))).
		Filter(func(s string) bool { return !strings.ContainsAny(s, "\r\n") })
	fields := []struct {
		file func(typed string) string
		read func(*Config) string
	}{
		{func(s string) string { return swap(`"012345678901"`, s) }, func(c *Config) string { return c.Accounts["home"].ID }},
		{func(s string) string { return inCluster("context: " + s) }, func(c *Config) string { return c.Clusters["k3s"].Context }},
		{func(s string) string { return inAccount("quotas:\n      roles: " + s) }, func(c *Config) string { return strconv.Itoa(c.Accounts["home"].Quotas.Roles) }},
		{withValue, func(c *Config) string {
			if number, ok := c.Crossplane.Values["a"].(float64); ok {
				return strconv.FormatFloat(number, 'f', -1, 64)
			}
			return fmt.Sprint(c.Crossplane.Values["a"])
		}},
	}
	accepted := 0
	rapid.Check(t, func(t *rapid.T) {
		want := bare.Draw(t, "bare")
		typed := want
		if rapid.Bool().Draw(t, "in quotes") {
			want = quoted.Draw(t, "text")
			typed = "'" + strings.ReplaceAll(want, "'", "''") + "'"
		}
		for _, field := range fields {
			cfg, err := Parse("platform.yaml", []byte(field.file(typed)))
			if err != nil {
				continue
			}
			accepted++
			if got := field.read(cfg); got != want {
				t.Fatalf("%q became %q in\n%s", want, got, field.file(typed))
			}
		}
	})
	if accepted == 0 {
		t.Error("every value was refused")
	}
}
