package policy

import (
	"net/url"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// doc parses statements written with single quotes, which need no escaping in a table.
func doc(t testing.TB, statements ...string) Document {
	t.Helper()
	list := strings.NewReplacer(`\'`, `'`, `'`, `"`).Replace(strings.Join(statements, ","))
	d, err := Parse(`{"Version":"2012-10-17","Statement":[` + list + `]}`)
	if err != nil {
		t.Fatal(err)
	}
	return d
}

func TestParseReadsEverySpelling(t *testing.T) {
	got, err := Parse(` {"Id": "x", "Statement": {"Sid": "S", "Effect": "Deny", "Principal": "*",
		"NotAction": "s3:Get*", "Resource": ["a", "b"],
		"Condition": {"Bool": {"aws:SecureTransport": false}, "NumericEquals": {"s3:max-keys": [1.20, 12345678901234567890]}}}} `)
	if err != nil {
		t.Fatal(err)
	}
	want := Document{ID: "x", Statement: []Statement{{
		Sid: "S", Effect: Deny, Principal: Principals{"AWS": {"*"}}, NotAction: Values{"s3:Get*"}, Resource: Values{"a", "b"},
		Condition: Conditions{
			"Bool":          {"aws:SecureTransport": {"false"}},
			"NumericEquals": {"s3:max-keys": {"1.20", "12345678901234567890"}},
		},
	}}}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestParseRefuses(t *testing.T) {
	with := func(members string) string {
		return `{"Statement":[{"Effect":"Allow","Action":"s3:*",` + members + `}]}`
	}
	for _, tc := range []struct{ text, want string }{
		{``, "unexpected EOF"},
		{`{"Statement":[`, "unexpected EOF"},
		{`[]`, "want an object, found ["},
		{`{}`, "no Statement"},
		{`{"Statement":null}`, "want an object, found null"},
		{`{"Statement":[]} {}`, "text follows"},
		{`{"Statement":[],"Statement":[]}`, "Statement: duplicate key"},
		{`{"statement":[]}`, "statement: unknown key"},
		{`{"Version":"2012-10-18","Statement":[]}`, "unknown Version"},
		{`{"Statement":{"Effect":"allow","Action":"*"}}`, "want Allow or Deny"},
		{`{"Statement":{"Effect":"Allow"}}`, "want one of Action and NotAction"},
		{with(`"Resources":"*"`), "Statement: number 1: Resources: unknown key"},
		{with(`"Effect":"Deny"`), "Effect: duplicate key"},
		{with(`"NotAction":"*"`), "want one of Action and NotAction"},
		{with(`"Resource":"*","NotResource":"*"`), "both Resource and NotResource"},
		{with(`"Principal":"*","NotPrincipal":"*"`), "both Principal and NotPrincipal"},
		{with(`"Resource":[]`), "the list is empty"},
		{with(`"Resource":[["*"]]`), "want a string"},
		{with(`"Resource":7`), "want a string"},
		{with(`"Principal":"111111111111"`), "want an object"},
		{with(`"Principal":{"User":"x"}`), "User: unknown key"},
		{with(`"Condition":{"Bool":{},"Bool":{}}`), "Bool: duplicate key"},
		{with(`"Condition":{"Bool":{"a:b":true,"A:B":false}}`), "A:B: duplicate key"},
		{with(`"Condition":{"Bool":{"a:b":null}}`), "found null"},
	} {
		if _, err := Parse(tc.text); err == nil || !strings.Contains(err.Error(), tc.want) {
			t.Errorf("Parse(%s) = %v, want %q", tc.text, err, tc.want)
		}
	}
}

func TestParseEncoded(t *testing.T) {
	want := New(Statement{Effect: Allow, Action: Values{"s3:*"}, Resource: Values{"arn:aws:s3:::b/a+b c%20d%"}})
	for _, text := range []string{want.JSON(), "\n " + want.JSON(), url.PathEscape(want.JSON())} {
		got, err := ParseEncoded(text)
		if err != nil {
			t.Fatal(err)
		}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("%s:\n%s", text, diff)
		}
	}
	if _, err := ParseEncoded("%7B%zz"); err == nil {
		t.Error("a broken escape was accepted")
	}
}
