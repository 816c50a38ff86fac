package policy

import "testing"

func allow(members string) string { return `{'Effect':'Allow',` + members + `}` }
func deny(members string) string  { return `{'Effect':'Deny',` + members + `}` }

func TestEqual(t *testing.T) {
	trust := func(principal string) string { return allow(`'Action':'sts:AssumeRole','Principal':` + principal) }
	when := func(condition string) string { return allow(`'Action':'s3:*','Resource':'*','Condition':` + condition) }
	on := func(resource string) string { return allow(`'Action':'s3:*','Resource':` + resource) }
	for _, tc := range []struct {
		name, a, b string
		want       bool
	}{
		{"order, case, repeats and Sid", allow(`'Sid':'A','Action':['s3:A','s3:B']`), allow(`'Action':['S3:b','s3:a','s3:A']`), true},
		{"account and root", trust(`{'AWS':'111111111111'}`), trust(`{'AWS':['arn:aws-cn:iam::111111111111:root']}`), true},
		{"everyone", trust(`'*'`), trust(`{'AWS':'*'}`), true},
		{"split by principal", trust(`{'AWS':'111111111111','Service':'s'}`), trust(`{'Service':'s'}`) + "," + trust(`{'AWS':'111111111111'}`), true},
		{"split by resource", on(`['a','b']`), on(`'b'`) + "," + on(`'a'`), true},
		{"redundant action", allow(`'Action':['s3:Get*','s3:GetObject','s3:GetB*']`), allow(`'Action':'s3:get*'`), true},
		{"redundant resource", on(`['arn:aws:s3:::b/*','arn:aws:s3:::b/${aws:username}']`), on(`'arn:aws:s3:::b/*'`), true},
		{"boolean and key case", when(`{'Bool':{'aws:X':true}}`), when(`{'Bool':{'AWS:x':['true']}}`), true},
		{"variable case", on(`'arn:aws:s3:::${aws:username}'`), on(`'arn:aws:s3:::${AWS:UserName}'`), true},
		{"ArnEquals is ArnLike", when(`{'ArnEquals':{'a:b':'*'}}`), when(`{'ArnLike':{'a:b':'*'}}`), true},
		{"empty condition", when(`{}`), on(`'*'`), true},

		{"effect", allow(`'Action':'*'`), deny(`'Action':'*'`), false},
		{"NotAction", allow(`'Action':'s3:*'`), allow(`'NotAction':'s3:*'`), false},
		{"split exceptions", deny(`'NotAction':['s3:A','s3:B']`), deny(`'NotAction':'s3:A'`) + "," + deny(`'NotAction':'s3:B'`), false},
		{"merged into more", allow(`'Action':'s3:A','Resource':'a'`) + "," + allow(`'Action':'s3:B','Resource':'b'`), allow(`'Action':['s3:A','s3:B'],'Resource':['a','b']`), false},
		{"? is not *", allow(`'Action':'s3:Get?'`), allow(`'Action':['s3:Get?','s3:Get*']`), false},
		{"resource case", on(`'arn:aws:s3:::b/a'`), on(`'arn:aws:s3:::b/A'`), false},
		{"escaped star", on(`'arn:aws:s3:::b/*'`), on(`'arn:aws:s3:::b/${*}'`), false},
		{"partition", trust(`{'AWS':'arn:aws:iam::111111111111:root'}`), trust(`{'AWS':'arn:aws-cn:iam::111111111111:root'}`), false},
		{"an account is not its role", trust(`{'AWS':'111111111111'}`), trust(`{'AWS':['111111111111','arn:aws:iam::111111111111:role/r']}`), false},
		{"nobody", trust(`{}`), allow(`'Action':'sts:AssumeRole'`), false},
		{"value case", when(`{'StringEquals':{'a:b':'x'}}`), when(`{'StringEquals':{'a:b':'X'}}`), false},
		{"a star in StringEquals", when(`{'StringEquals':{'a:b':'*'}}`), when(`{'StringEquals':{'a:b':['*','x']}}`), false},
		{"IfExists", when(`{'StringEquals':{'a:b':'x'}}`), when(`{'StringEqualsIfExists':{'a:b':'x'}}`), false},
		{"unknown operators", when(`{'New':{'a:b':'x'}}`), when(`{'Newer':{'a:b':'x'}}`), false},
	} {
		t.Run(tc.name, func(t *testing.T) {
			a, b := doc(t, tc.a), doc(t, tc.b)
			if Equal(a, b) != tc.want || Equal(b, a) != tc.want {
				t.Errorf("Equal = %v, reversed %v, want %v", Equal(a, b), Equal(b, a), tc.want)
			}
			if differences := Compare(a, b); (len(differences) == 0) != tc.want {
				t.Errorf("Compare = %v", differences)
			}
			if edits := Edits(a, b); (len(edits) == 0) != tc.want {
				t.Errorf("Edits = %q", edits)
			}
		})
	}
}

func TestVersionMattersOnlyWithVariables(t *testing.T) {
	for resource, want := range map[string]bool{"arn:aws:s3:::b": true, "arn:aws:s3:::${aws:username}": false} {
		current := New(Statement{Effect: Allow, Action: Values{"s3:*"}, Resource: Values{resource}})
		old := Document{Statement: current.Statement}
		if got := Equal(current, old); got != want {
			t.Errorf("%s: Equal = %v", resource, got)
		}
		if got := Compare(current, old); !want && (len(got) != 1 || !got[0].Widens) {
			t.Errorf("%s: Compare = %v", resource, got)
		}
	}
}

func TestEqualOnIdenticalDocumentsDoesNotAllocate(t *testing.T) {
	text := allow(`'Principal':'*','Action':['s3:A','s3:B'],'Resource':'*','Condition':{'Bool':{'a:b':true}}`)
	a, b := doc(t, text), doc(t, text)
	if n := testing.AllocsPerRun(10, func() { Equal(a, b) }); n > 0 {
		t.Errorf("%v allocations", n)
	}
}
