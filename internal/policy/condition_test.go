package policy

import (
	"fmt"
	"strings"
	"testing"
)

func TestConditionOperators(t *testing.T) {
	const yes, no = "allowed", "denied"
	var verdicts []verdict
	// Several values are separated by spaces; an empty request lacks the key.
	for _, tc := range []struct{ operator, policy, request, want string }{
		{"StringEquals", "a b", "b", yes},
		{"StringEquals", "a", "A", no},
		{"StringEquals", "a*", "ab", no},
		{"StringEquals", "a", "", no},
		{"StringEquals", "a", "a b", "error: several values"},
		{"StringEquals", "${aws:PrincipalAccount}", home, yes},
		{"StringEquals", "x${a:unset}", "x", no},
		{"StringNotEquals", "x${a:unset}", "x", yes},
		{"StringNotEquals", "a b", "b", no},
		{"StringNotEquals", "a b", "c", yes},
		{"StringNotEquals", "a", "", yes},
		{"StringEqualsIgnoreCase", "a", "A", yes},
		{"StringNotEqualsIgnoreCase", "a", "A", no},
		{"StringLike", "t?.*", "t2.micro", yes},
		{"StringNotLike", "t?.*", "t2.micro", no},
		{"StringLikeIfExists", "t1.*", "", yes},
		{"StringLikeIfExists", "t1.*", "m3.large", no},

		{"ForAllValues:StringEquals", "ID Message Tags", "ID Tags", yes},
		{"ForAllValues:StringEquals", "ID Message Tags", "ID UserName", no},
		{"ForAllValues:StringEquals", "ID", "", yes},
		{"ForAllValues:StringNotEquals", "ID", "ID Tags", no},
		{"ForAnyValue:StringEquals", "ID PostDateTime", "UserName PostDateTime", yes},
		{"ForAnyValue:StringEquals", "ID PostDateTime", "UserName", no},
		{"ForAnyValue:StringNotLike", "a b*", "a bc", no},
		{"ForAnyValue:StringNotLike", "a b*", "a c", yes},
		{"ForAnyValue:StringNotLike", "a", "", no},
		{"ForAnyValue:StringLikeIfExists", "a", "", "error: disagree"},

		{"ArnEquals", "arn:aws:iam::*:role/*", roleARN, yes},
		{"ArnLike", "arn:aws:trail:*:1:trail/*", "arn:aws:trail:r:2:user/u:1:trail/x", no},
		{"StringLike", "arn:aws:trail:*:1:trail/*", "arn:aws:trail:r:2:user/u:1:trail/x", yes},
		{"ArnLike", "${aws:PrincipalArn}", roleARN, yes},
		{"ArnLike", "role/*", roleARN, "error: six fields"},
		{"ArnNotLike", "arn:aws:iam::*:role/${a:unset}*", roleARN, yes},
		{"ArnNotEquals", roleARN, roleARN, no},

		{"NumericEquals", "10", "10.0", yes},
		{"NumericNotEquals", "9007199254740993", "9007199254740992", yes},
		{"NumericLessThan", "10", "10", no},
		{"NumericLessThanEquals", "10", "9", yes},
		{"NumericGreaterThan", "-1.5", "-1", yes},
		{"NumericGreaterThanEquals", "10", "9", no},
		{"NumericEquals", "1/2", "", "error: not an integer"},
		{"NumericEquals", "1", "one", "error: not an integer"},

		{"DateEquals", "2020-01-01", "1577836800", yes},
		{"DateNotEquals", "2020-01-01T01:00+01:00", "2020-01-01T00:00:00Z", no},
		{"DateGreaterThan", "2020-01-01T00:00:01Z", "2020-01-01T00:00:01.5Z", yes},
		{"DateGreaterThanEquals", "2020-02", "2020", no},
		{"DateLessThan", "2020", "2019-12-31", yes},
		{"DateLessThanEquals", "soon", "2020", "error: not a date"},

		{"Bool", "false", "False", yes},
		{"Bool", "false", "", no},
		{"BoolIfExists", "false", "", yes},
		{"Bool", "no", "false", "error: neither true nor false"},
		{"BinaryEquals", "QQ==", "QQ==", yes},
		{"BinaryEquals", "QQ==", "Qg==", no},
		{"IpAddress", "203.0.113.0/24 2001:DB8:1234:5678::/64", "2001:db8:1234:5678::1", yes},
		{"IpAddress", "203.0.113.1", "203.0.113.2", no},
		{"NotIpAddress", "203.0.113.0/24", "203.0.113.9", no},
		{"IpAddress", "203.0.113/24", "203.0.113.9", "error: not an IP address"},
		{"Null", "true", "", yes},
		{"Null", "true", "a b", no},
		{"Null", "false", "a", yes},
		{"NullIfExists", "true", "", "error: unknown condition operator"},
	} {
		s := Statement{
			Effect: Allow, Action: Values{"*"}, Resource: Values{"*"},
			Condition: Conditions{tc.operator: {"test:Key": strings.Fields(tc.policy)}},
		}
		req := Role(roleARN).Asks("s3:GetObject", objectARN).With("TEST:key", strings.Fields(tc.request)...)
		verdicts = append(verdicts, verdict{req, Policies{Identity: []Named{{fmt.Sprint(tc), New(s)}}}, tc.want})
	}
	expect(t, verdicts)
}

func TestImpliedKeys(t *testing.T) {
	when := func(condition string) Policies {
		return Policies{Identity: list(t, allow(everything+`,'Condition':{`+condition+`}`))}
	}
	get := Role(roleARN).InOrg("o-1").Via(issuerARN, "app", "sts").Asks("s3:GetObject", objectARN)
	expect(t, []verdict{
		{get, when(`'StringEquals':{'aws:PrincipalArn':'` + roleARN + `','aws:PrincipalAccount':'` + home + `',
			'aws:ResourceAccount':'` + home + `','aws:ResourceOrgID':'o-1','aws:PrincipalType':'AssumedRole',
			'aws:FederatedProvider':'` + issuerARN + `','oidc.example.com/k3s:sub':'app'},
			'Bool':{'aws:SecureTransport':true,'aws:ViaAWSService':false,'aws:PrincipalIsAWSService':false},
			'Null':{'aws:username':true,'aws:TagKeys':true}`), "allowed"},
		{get.With("aws:SecureTransport", "false"), when(`'Bool':{'aws:SecureTransport':true}`), "denied"},
		{get.With("aws:FederatedProvider"), when(`'Null':{'aws:FederatedProvider':true}`), "allowed"},
		{get.With("kms:ViaService", "s3"), when(`'Bool':{'aws:ViaAWSService':true}`), "allowed"},
		{get.RequestTag("Project", "a"), when(`'ForAnyValue:StringEquals':{'aws:TagKeys':'Project'},'StringEquals':{'aws:RequestTag/project':'a'}`), "allowed"},
		{get.ResourceTag("Project", "a").ResourceTag("project", "b"), when(`'StringEquals':{'aws:ResourceTag/project':'a'}`), "error: several values"},
		{get, when(`'DateLessThan':{'aws:CurrentTime':'2020'}`), "error: must give a value for aws:currenttime"},
	})
}
