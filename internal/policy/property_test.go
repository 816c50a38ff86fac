package policy

import (
	"flag"
	"net/url"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"
)

// TestMain makes runs repeatable. -rapid.seed and -rapid.checks still override it.
func TestMain(m *testing.M) {
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.checks": "300", "rapid.nofailfile": "true"} {
		if err := flag.Set(name, value); err != nil {
			panic(err)
		}
	}
	os.Exit(m.Run())
}

// The vocabulary is small so that random statements overlap.
func some(t *rapid.T, from ...string) Values {
	return rapid.SliceOfN(rapid.SampledFrom(from), 1, 3).Draw(t, "values")
}

func rarely(t *rapid.T) bool { return rapid.IntRange(0, 3).Draw(t, "rarely") == 3 }

func drawStatement(t *rapid.T) Statement {
	s := Statement{
		Sid:       rapid.SampledFrom([]string{"", "A", "B", "C"}).Draw(t, "sid"),
		Effect:    Allow,
		Principal: Principals{"AWS": some(t, "*", home, rootARN, roleARN, sessionARN, away)},
		Action:    some(t, "*", "s3:*", "s3:Get*", "s3:GetObject", "s3:PutObject", "s3:???Object"),
		Resource:  some(t, "*", "arn:aws:s3:::b/*", "arn:aws:s3:::b/x", "arn:aws:s3:::b/?", "arn:aws:s3:::b/${a:k}", "arn:aws:s3:::c/*"),
	}
	if rarely(t) {
		s.Effect = Deny
		if rarely(t) {
			s.Principal, s.NotPrincipal = nil, s.Principal
		}
	}
	if rarely(t) {
		s.Action, s.NotAction = nil, s.Action
	}
	if rarely(t) {
		s.Resource, s.NotResource = nil, s.Resource
	}
	if rapid.Bool().Draw(t, "conditional") {
		s.Condition = Conditions{}
		for _, name := range some(t, "StringEquals", "StringEqualsIfExists", "StringNotEquals", "StringLike", "StringNotLikeIfExists",
			"ForAllValues:StringLike", "ForAnyValue:StringNotLike") {
			s.Condition[name] = Keys{"a:k": some(t, "x", "yy", "*", "?")}
		}
	}
	return s
}

func drawDocument(t *rapid.T) Document {
	return New(rapid.SliceOfN(rapid.Custom(drawStatement), 1, 4).Draw(t, "statements")...)
}

// mutate changes one thing, which may or may not change the meaning.
func mutate(t *rapid.T, d Document) Document {
	d.Statement = slices.Clone(d.Statement)
	i := rapid.IntRange(0, len(d.Statement)-1).Draw(t, "index")
	s, other := &d.Statement[i], drawStatement(t)
	switch rapid.IntRange(0, 6).Draw(t, "mutation") {
	case 0:
		s.Action, s.NotAction = other.Action, other.NotAction
	case 1:
		s.Resource, s.NotResource = other.Resource, other.NotResource
	case 2:
		s.Condition = other.Condition
	case 3:
		s.Effect, s.Principal, s.NotPrincipal = other.Effect, other.Principal, other.NotPrincipal
	case 4:
		d.Statement = append(d.Statement, other)
	case 5:
		d.Statement = slices.Delete(d.Statement, i, i+1)
	case 6:
		d.Version = ""
	}
	return d
}

// reword writes each action as a statement of its own, in another case and order.
func reword(t *rapid.T, d Document) Document {
	var statements []Statement
	for _, s := range d.Statement {
		s.Sid = ""
		if len(s.Action) == 0 {
			statements = append(statements, s, s)
		}
		for _, action := range s.Action {
			s.Action = Values{strings.ToUpper(action)}
			statements = append(statements, s)
		}
	}
	return New(rapid.Permutation(statements).Draw(t, "order")...)
}

// allowed decides every request of the vocabulary, with d as the bucket's policy.
func allowed(t *rapid.T, d Document) []bool {
	var answers []bool
	for _, identity := range [][]Named{nil, {FullAWSAccess()}} {
		for _, action := range []string{"s3:GetObject", "s3:PutObject", "s3:GetObjectAcl", "sqs:SendMessage"} {
			for _, resource := range []string{"b/x", "b/yy", "c/x"} {
				for _, values := range [][]string{nil, {"x"}, {"yy"}} {
					req := Role(roleARN).Asks(action, "arn:aws:s3:::"+resource).With("a:k", values...)
					decision, err := Evaluate(req, Policies{Identity: identity, Resource: &Named{Document: d}})
					if err != nil {
						t.Fatal(err)
					}
					answers = append(answers, decision.Allowed)
				}
			}
		}
	}
	return answers
}

func gains(before, after []bool) bool {
	for i := range before {
		if after[i] && !before[i] {
			return true
		}
	}
	return false
}

func TestRewordingChangesNothing(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		a := drawDocument(t)
		b := reword(t, a)
		if !Equal(a, b) || !slices.Equal(allowed(t, a), allowed(t, b)) {
			t.Fatalf("%s\n%s\n%v", a.JSON(), b.JSON(), Compare(a, b))
		}
	})
}

func TestComparisonAgreesWithEvaluation(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		want := drawDocument(t)
		got := mutate(t, want)
		if rarely(t) {
			got = reword(t, got)
		}
		equal, differences := Equal(want, got), Compare(want, got)
		before, after := allowed(t, want), allowed(t, got)
		t.Logf("%s\n%s\n%v", want.JSON(), got.JSON(), differences)
		switch {
		case equal != (len(differences) == 0) || equal != (len(Edits(want, got)) == 0) || equal != Equal(got, want):
			t.Fatal("Equal, Compare and Edits disagree")
		case equal && !slices.Equal(before, after):
			t.Fatal("equal documents decide differently")
		case gains(before, after) && !slices.ContainsFunc(differences, func(d Difference) bool { return d.Widens }):
			t.Fatal("more is allowed, yet nothing widens")
		}
	})
}

func TestADenyNeverGrantsAndAnAllowNeverRefuses(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		d, s := drawDocument(t), drawStatement(t)
		before, after := allowed(t, d), allowed(t, New(append(d.Statement, s)...))
		if s.Effect == Deny && gains(before, after) || s.Effect == Allow && gains(after, before) {
			t.Fatalf("adding %s to %s", compact(s), d.JSON())
		}
	})
}

func TestParseReadsWhatJSONWrites(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		want := drawDocument(t)
		want.ID = rapid.String().Draw(t, "id")
		got, err := ParseEncoded(url.PathEscape(want.JSON()))
		if diff := cmp.Diff(want, got); err != nil || diff != "" {
			t.Fatal(err, diff)
		}
	})
}

func TestMatchAgreesWithRegexp(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.StringOfN(rapid.RuneFrom([]rune("*?aé/")), 0, 6, -1)
		pattern := text.Draw(t, "pattern")
		re := regexp.MustCompile("^" + strings.NewReplacer("*", ".*", "?", ".").Replace(pattern) + "$")
		for _, value := range rapid.SliceOfN(text, 20, 20).Draw(t, "values") {
			if got := Match(pattern, value); got != re.MatchString(value) {
				t.Fatalf("Match(%q, %q) = %v", pattern, value, got)
			}
		}
	})
}
