package policy

import (
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestCompare(t *testing.T) {
	trust := func(principals string) string {
		return allow(`'Action':'sts:AssumeRole','Principal':{'AWS':[` + principals + `]}`)
	}
	x := func(members string) string { return allow(`'Sid':'X',` + members) }
	never := func(members string) string { return deny(`'Sid':'X',` + members) }
	when := func(condition string) string { return `'Action':'s3:*','Condition':{` + condition + `}` }
	for _, tc := range []struct {
		want, got   string
		differences []Difference
	}{
		{trust(`'111111111111'`), trust(`'111111111111','arn:aws:iam::999999999999:root'`),
			[]Difference{{"", "now also trusts account 999999999999", true}}},
		{trust(`'111111111111'`), trust(`'111111111111'`) + "," + trust(`'*'`),
			[]Difference{{"", "now also trusts everyone, in the new statement 2: Allow sts:AssumeRole for everyone", true}}},
		{trust(`'111111111111','222222222222'`), trust(`'111111111111'`),
			[]Difference{{"", "no longer trusts account 222222222222", false}}},
		{never(`'Action':'s3:*'`), never(`'Action':'s3:Get*'`),
			[]Difference{{"X", `statement "X" no longer denies s3:*`, true}}},
		{x(`'Action':['s3:A','s3:B']`), x(`'Action':['s3:A','s3:C']`),
			[]Difference{{"X", `statement "X" no longer allows s3:B`, false}, {"X", `statement "X" now also allows s3:C`, true}}},
		{x(`'Action':['s3:A','s3:B','s3:C']`), x(`'Action':'s3:A'`) + "," + allow(`'Sid':'Moved','Action':'s3:B'`),
			[]Difference{{"X", `statement "X" no longer allows s3:C`, false}}},
		{x(`'Action':'s3:A','Resource':'arn:aws:s3:::b'`), x(`'Action':'s3:A','Resource':'*'`),
			[]Difference{{"X", `statement "X" now also applies to *`, true}}},
		{never(`'NotAction':'s3:A'`), never(`'NotAction':['s3:A','iam:*']`),
			[]Difference{{"X", `statement "X" now also exempts iam:*`, true}}},
		{never(`'Action':'s3:*'`), "", []Difference{{"X", `statement "X" is missing`, true}}},
		{x(`'Action':'s3:*'`), "", []Difference{{"X", `statement "X" is missing`, false}}},
		{x(`'Action':['s3:A','s3:B']`), allow(`'Sid':'Y','Action':'s3:A'`),
			[]Difference{{"X", `statement "X" is missing in part: Allow s3:B`, false}}},
		{"", never(`'Action':'s3:*'`), []Difference{{"X", `statement "X" is new: Deny s3:*`, false}}},
		{never(`'Action':'s3:*'`), x(`'Action':'s3:*'`), []Difference{{"X", `statement "X" now reads: Allow s3:*`, true}}},
		{x(when(`'StringEquals':{'aws:ResourceTag/project':'p'}`)), x(when(``)),
			[]Difference{{"X", `statement "X" no longer requires StringEquals aws:ResourceTag/project`, true}}},
		{never(when(``)), never(when(`'Bool':{'a:b':true}`)),
			[]Difference{{"X", `statement "X" now also requires Bool a:b`, true}}},
		{x(when(`'StringLike':{'i:sub':'ns:a'}`)), x(when(`'StringLike':{'i:sub':'ns:*'}`)),
			[]Difference{{"X", `statement "X" now also matches ns:* in StringLike i:sub`, true}}},
		{never(when(`'StringNotEquals':{'a:b':'p'}`)), never(when(`'StringNotEquals':{'a:b':['p','q']}`)),
			[]Difference{{"X", `statement "X" now also exempts q in StringNotEquals a:b`, true}}},
		{x(when(`'StringEquals':{'a:b':'p'}`)), x(when(`'StringEqualsIfExists':{'a:b':'p'}`)),
			[]Difference{{"X", `statement "X" now also applies when a:b is absent`, true}}},
	} {
		if diff := cmp.Diff(tc.differences, Compare(doc(t, tc.want), doc(t, tc.got))); diff != "" {
			t.Errorf("from %s to %s:\n%s", tc.want, tc.got, diff)
		}
	}
}

func TestEdits(t *testing.T) {
	from := doc(t,
		allow(`'Sid':'Kept','Action':'s3:A','Resource':'*'`),
		allow(`'Sid':'Changed','Action':['s3:K','s3:Y'],'Resource':'r','Condition':{'Bool':{'a:b':true}}`),
		deny(`'NotAction':'iam:*','Resource':'*'`))
	to := doc(t,
		allow(`'Sid':'New','Action':['s3:B','s3:C'],'Resource':'r','Condition':{'StringEquals':{'a:b':['x','y'],'a:c':'z'}}`),
		allow(`'Sid':'Changed','Action':['s3:k','s3:X'],'NotResource':'r'`),
		allow(`'Sid':'Kept','Action':'s3:A','Resource':'*'`))
	want := []string{
		"~ Changed: Action + s3:X - s3:Y; NotResource + r; Resource - r; Condition - Bool a:b true",
		"- #3: Deny all except iam:* on *",
		"+ New: Allow s3:B, s3:C on r if StringEquals a:b [x, y] and StringEquals a:c z",
	}
	if diff := cmp.Diff(want, Edits(from, to)); diff != "" {
		t.Error(diff)
	}
	if diff := cmp.Diff([]string{"+ Kept: Allow s3:A on *"}, Edits(Document{}, New(from.Statement[0]))); diff != "" {
		t.Error(diff)
	}
}
