package policy

import (
	"strings"
	"testing"
)

const (
	home       = "111122223333"
	away       = "444455556666"
	rootARN    = "arn:aws:iam::" + home + ":root"
	roleARN    = "arn:aws:iam::" + home + ":role/team/examplerole"
	sessionARN = "arn:aws:sts::" + home + ":assumed-role/examplerole/session"
	userARN    = "arn:aws:iam::" + home + ":user/carlossalazar"
	targetARN  = "arn:aws:iam::" + home + ":role/target"
	issuerARN  = "arn:aws:iam::" + home + ":oidc-provider/oidc.example.com/k3s"
	keyARN     = "arn:aws:kms:us-east-1:" + home + ":key/1234"
	objectARN  = "arn:aws:s3:::bucket/a"

	everything = `'Action':'*','Resource':'*'`
)

func one(t *testing.T, statements ...string) *Named {
	t.Helper()
	return &Named{"p", doc(t, statements...)}
}

func list(t *testing.T, statements ...string) []Named {
	t.Helper()
	return []Named{*one(t, statements...)}
}

func to(name string) string { return `'Principal':{'AWS':'` + name + `'},` }

// A verdict gives a part of the decision's text, or "error: " and a part of the error.
type verdict struct {
	req  Request
	in   Policies
	want string
}

func expect(t *testing.T, verdicts []verdict) {
	t.Helper()
	for i, v := range verdicts {
		d, err := Evaluate(v.req, v.in)
		if part, wantErr := strings.CutPrefix(v.want, "error: "); wantErr {
			if err == nil || !strings.Contains(err.Error(), part) || d.Allowed {
				t.Errorf("%d: %s: got %s, %v; want %s", i, v.req, d, err, v.want)
			}
		} else if err != nil || !strings.HasPrefix(d.String(), v.want) {
			t.Errorf("%d: %s: got %s, %v; want %s", i, v.req, d, err, v.want)
		}
	}
}

// The example of the IAM User Guide's "Policy evaluation logic".
func TestIdentityAndBucketPolicy(t *testing.T) {
	identity := list(t,
		allow(`'Sid':'Self','Action':'s3:*','Resource':['arn:aws:s3:::carlossalazar/*','arn:aws:s3:::carlossalazar']`),
		deny(`'Sid':'Logs','Action':'s3:*','Resource':'arn:aws:s3:::*log*'`))
	bucket := one(t, allow(to(userARN)+everything))
	put := func(bucket string) Request { return User(userARN).Asks("s3:PutObject", "arn:aws:s3:::"+bucket+"/f") }
	expect(t, []verdict{
		{put("carlossalazar-logs"), Policies{Identity: identity, Resource: bucket}, `denied by statement "Logs" of identity policy "p"`},
		{put("carlossalazar"), Policies{Identity: identity}, `allowed by statement "Self" of identity policy "p"`},
		{put("carlossalazar"), Policies{Resource: bucket}, `allowed by statement 1 of resource policy "p"`},
		{put("other"), Policies{Identity: identity}, `denied: nothing in identity policy "p" allows it`},
		{put("other"), Policies{}, `denied: no identity policy allows it`},
	})
}

// The guide's table "Resource-based policies and implicit denies in other policy types".
func TestImplicitDeniesInOneAccount(t *testing.T) {
	silent, all := allow(`'Action':'ec2:*','Resource':'*'`), allow(everything)
	naming := func(name string) *Named { return one(t, allow(to(name)+everything)) }
	get := func(p Principal) Request { return p.Asks("s3:GetObject", objectARN).In(home) }
	role := get(Role(roleARN))
	expect(t, []verdict{
		{role, Policies{Resource: naming(roleARN)}, "allowed"},
		{role, Policies{Resource: naming(roleARN), Boundary: one(t, silent)}, "denied: nothing in permissions boundary"},
		{role, Policies{Resource: naming(roleARN), Session: list(t, silent)}, "denied: nothing in session policy"},
		{role, Policies{Resource: naming(sessionARN), Boundary: one(t, silent), Session: list(t, silent)}, "allowed"},
		{get(Role(roleARN).Session("other")), Policies{Resource: naming(sessionARN)}, "denied"},
		{role, Policies{Resource: naming("*"), Boundary: one(t, silent)}, "allowed"},
		{role, Policies{Resource: naming("*"), Boundary: one(t, deny(everything))}, "denied by statement 1 of permissions boundary"},
		{role, Policies{Resource: naming(home)}, "denied: no identity policy"},
		{role, Policies{Identity: list(t, all), Resource: one(t, deny(to(home)+everything))}, "denied by"},
		{role, Policies{Identity: list(t, all), Boundary: one(t, silent)}, "denied: nothing in permissions boundary"},
		{role, Policies{Boundary: one(t, all)}, "denied: no identity policy"},
		{get(User(userARN)), Policies{Resource: naming(userARN), Boundary: one(t, silent)}, "allowed"},
		{get(Root(rootARN)), Policies{}, "allowed: the root user"},
		{get(Service("s.amazonaws.com")), Policies{Resource: one(t, allow(`'Principal':{'Service':'s.amazonaws.com'},`+everything))}, "allowed"},
		{get(Service("s.amazonaws.com")), Policies{Resource: naming(home)}, "denied"},
		{get(Anonymous()), Policies{Resource: naming("*")}, "allowed"},
		{get(Anonymous()), Policies{}, "denied: no resource policy"},
		{Role(roleARN).Asks("sts:GetCallerIdentity", "*"), Policies{Identity: list(t, deny(everything))}, "allowed"},
	})
}

func TestAcrossAccountsBothSidesMustAllow(t *testing.T) {
	all := list(t, allow(everything))
	naming := func(name string) *Named { return one(t, allow(to(name)+everything)) }
	get := Role(roleARN).Asks("s3:GetObject", objectARN).In(away)
	expect(t, []verdict{
		{get, Policies{Identity: all}, "denied: no resource policy"},
		{get, Policies{Resource: naming(sessionARN)}, "denied: no identity policy"},
		{get, Policies{Resource: naming(roleARN)}, "denied: no identity policy"},
		{get, Policies{Identity: all, Resource: naming(rootARN)}, "allowed"},
		{get, Policies{Identity: all, Resource: naming(away)}, "denied"},
		{get, Policies{Identity: all, Resource: naming("*"), Boundary: one(t)}, "denied: nothing in permissions boundary"},
		{Root(rootARN).Asks("s3:GetObject", objectARN).In(away), Policies{Resource: naming(home)}, "allowed"},
		{Root(rootARN).Asks("s3:GetObject", objectARN).In(away), Policies{}, "denied"},
	})
}

func TestKeyPolicy(t *testing.T) {
	all := list(t, allow(everything))
	decrypt := Role(roleARN).Asks("kms:Decrypt", keyARN)
	expect(t, []verdict{
		{decrypt, Policies{Identity: all, Resource: one(t)}, "denied: nothing in key policy"},
		{decrypt, Policies{Identity: all, Resource: one(t, allow(to(rootARN)+everything))}, "allowed"},
		{decrypt, Policies{Resource: one(t, allow(to(rootARN)+everything))}, "denied: no identity policy"},
		{decrypt, Policies{Resource: one(t, allow(to(roleARN)+everything))}, "allowed by statement 1 of key policy"},
		{decrypt, Policies{Resource: one(t, allow(to(roleARN)+`'Action':'kms:*'`))}, "denied"},
		{decrypt, Policies{Identity: all}, "error: without its key policy"},
		{Root(rootARN).Asks("kms:Decrypt", keyARN), Policies{Resource: one(t)}, "denied"},
		{Role(roleARN).Asks("kms:CreateKey", "*"), Policies{Identity: all}, "allowed"},
		{Role(roleARN).Asks("kms:CreateAlias", "arn:aws:kms:us-east-1:"+home+":alias/a"), Policies{Resource: one(t, allow(to("*")+everything))}, "denied"},
	})
}

func TestTrustPolicy(t *testing.T) {
	all := list(t, allow(everything))
	trusting := func(name string) *Named { return one(t, allow(to(name)+`'Action':'sts:AssumeRole'`)) }
	assume := Role(roleARN).Asks("sts:AssumeRole", targetARN)
	web := Policies{Resource: one(t, allow(`'Principal':{'Federated':'`+issuerARN+`'},'Action':'sts:AssumeRoleWithWebIdentity',
		'Condition':{'StringEquals':{'oidc.example.com/k3s:sub':'app','oidc.example.com/k3s:aud':'sts'}}`))}
	token := func(issuer, subject, role string) Request {
		return WebIdentity(issuer, subject, "sts").Asks("sts:AssumeRoleWithWebIdentity", role)
	}
	expect(t, []verdict{
		{assume, Policies{Resource: trusting(roleARN)}, "allowed by statement 1 of trust policy"},
		{assume, Policies{Resource: trusting(home)}, "denied: no identity policy"},
		{assume, Policies{Identity: all, Resource: trusting(home)}, "allowed"},
		{assume, Policies{Identity: all, Resource: trusting(away)}, "denied: nothing in trust policy"},
		{assume, Policies{Identity: all}, "error: without its trust policy"},
		{Role(roleARN).Asks("sts:TagSession", targetARN), Policies{Identity: all, Resource: trusting(home)}, "denied"},
		{Role(roleARN).Asks("iam:DeleteRole", targetARN), Policies{Resource: one(t, allow(to("*")+`'Action':'*'`))}, "denied"},
		{token(issuerARN, "app", targetARN), web, "allowed"},
		{token(issuerARN, "other", targetARN), web, "denied"},
		{token(issuerARN+"2", "app", targetARN), web, "denied"},
		{token(issuerARN, "app", "arn:aws:iam::"+away+":role/r"), web, "denied: an OIDC provider"},
	})
}

func TestOrganizationPolicies(t *testing.T) {
	all, open := list(t, allow(everything)), one(t, allow(to("*")+everything))
	full, onlyEC2 := []Named{FullAWSAccess()}, list(t, allow(`'Action':'ec2:*','Resource':'*'`))
	perimeter := [][]Named{list(t, deny(to("*")+everything+`,'Condition':{
		'StringNotEqualsIfExists':{'aws:PrincipalOrgID':'o-1'},'BoolIfExists':{'aws:PrincipalIsAWSService':false}}`))}
	get := func(p Principal) Request { return p.Asks("s3:GetObject", objectARN).In(home) }
	linked := Role("arn:aws:iam::" + home + ":role/aws-service-role/s.amazonaws.com/R")
	expect(t, []verdict{
		{get(Role(roleARN)), Policies{Identity: all, SCP: [][]Named{full, append(onlyEC2, full...)}}, "allowed"},
		{get(Role(roleARN)), Policies{Resource: open, SCP: [][]Named{full, onlyEC2}}, "denied: nothing in service control policy"},
		{get(Role(roleARN)), Policies{SCP: [][]Named{full}}, "denied: no identity policy"},
		{get(Root(rootARN)), Policies{SCP: [][]Named{onlyEC2}}, "denied"},
		{get(Anonymous()), Policies{Resource: open, SCP: [][]Named{onlyEC2}}, "allowed"},
		{get(linked), Policies{Identity: all, SCP: [][]Named{onlyEC2}, RCP: perimeter}, "allowed"},
		{get(Role(roleARN).InOrg("o-1")), Policies{Resource: open, RCP: perimeter}, "allowed"},
		{get(Role(roleARN).InOrg("o-2")), Policies{Resource: open, RCP: perimeter}, "denied by statement 1 of resource control policy"},
		{get(Anonymous()), Policies{Resource: open, RCP: perimeter}, "denied by"},
		{get(Service("s.amazonaws.com")), Policies{Resource: open, RCP: perimeter}, "allowed"},
		{Anonymous().Asks("sns:Publish", "arn:aws:sns:us-east-1:"+home+":t"), Policies{Resource: open, RCP: perimeter}, "allowed"},
		{Anonymous().Asks("new:Get", "arn:aws:new::"+home+":t"), Policies{Resource: open, RCP: perimeter}, "error: whether new obeys"},
	})
}

// The examples of the guide's page on NotPrincipal.
func TestNotPrincipal(t *testing.T) {
	all := list(t, allow(everything))
	except := func(names ...string) *Named {
		return one(t, deny(`'NotPrincipal':{'AWS':['`+strings.Join(names, `','`)+`']},`+everything))
	}
	role, user := Role(roleARN).Asks("s3:GetObject", objectARN), User(userARN).Asks("s3:GetObject", objectARN)
	expect(t, []verdict{
		{user, Policies{Identity: all, Resource: except(userARN, rootARN)}, "allowed"},
		{user, Policies{Identity: all, Resource: except(userARN)}, "denied by"},
		{user, Policies{Identity: all, Resource: except(userARN, rootARN), Boundary: &all[0]}, "denied by"},
		{role, Policies{Identity: all, Resource: except(sessionARN, roleARN, rootARN)}, "allowed"},
		{role, Policies{Identity: all, Resource: except(roleARN, rootARN)}, "denied by"},
		{role, Policies{Identity: all, Resource: except(sessionARN, rootARN)}, "denied by"},
	})
}

func TestResourcesAndVariables(t *testing.T) {
	on := func(pattern string) Policies {
		return Policies{Identity: list(t, allow(`'Action':'*','Resource':'`+pattern+`'`))}
	}
	get := func(p Principal, key string) Request { return p.Asks("s3:GetObject", "arn:aws:s3:::b/"+key) }
	role, team := Role(roleARN), on("arn:aws:s3:::b/${aws:PrincipalTag/team}/*")
	old := on("arn:aws:s3:::b/${aws:username}")
	old.Identity[0].Document.Version = ""
	outside := Policies{Identity: list(t, allow(everything), deny(`'Action':'*','NotResource':'arn:aws:s3:::b/${aws:PrincipalTag/team}*'`))}
	expect(t, []verdict{
		{get(role, "1/2/test/3/o:x.jpg"), on("arn:aws:s3:::b/*/test/*"), "allowed"},
		{get(role, "test/o.jpg"), on("arn:aws:s3:::b/*/test/*"), "denied"},
		{role.Asks("sqs:SendMessage", "arn:aws:sqs:r:"+home+":"+away+":q"), on("arn:aws:sqs:*:" + away + ":q"), "denied"},
		{role.Asks("kms:CreateKey", "*"), on("arn:aws:kms:*:*:*"), "denied"},
		{get(User(userARN), "carlossalazar"), on("arn:aws:s3:::b/${aws:username}"), "allowed"},
		{get(User(userARN), "carlossalazar"), old, "denied"},
		{get(User(userARN), "${aws:username}"), old, "allowed"},
		{get(role.Tags(map[string]string{"Team": "a"}), "a/x"), team, "allowed"},
		{get(role.Tag("team", "a").Tag("TEAM", "b"), "a/x"), team, "denied"},
		{get(role.Tag("team", "*"), "a/x"), team, "denied"},
		{get(role, "/x"), team, "denied"},
		{get(role, "x"), outside, "denied by"},
		{get(role, "all"), on(`arn:aws:s3:::b/${aws:PrincipalTag/team, \'all\'}`), "allowed"},
		{get(role, "*"), on("arn:aws:s3:::b/${*}"), "allowed"},
		{get(role, "x"), on("arn:aws:s3:::b/${*}"), "denied"},
	})
}

func TestWhatIsNotUnderstoodIsAnError(t *testing.T) {
	get := Role(roleARN).Asks("s3:GetObject", objectARN)
	// The deny comes first to show that a decision doesn't hide an error.
	identity := func(members string) Policies { return Policies{Identity: list(t, deny(everything), allow(members))} }
	bucket := func(members string) Policies { return Policies{Resource: one(t, allow(members))} }
	expect(t, []verdict{
		{Request{Action: "s3:GetObject", Resource: "*"}, Policies{}, "error: no principal"},
		{Role(userARN).Asks("s3:GetObject", "*"), Policies{}, "error: this kind of principal"},
		{Role(roleARN).Asks("s3:Get*", "*"), Policies{}, "error: want one action"},
		{Role(roleARN).Asks("s3:GetObject", "bucket"), Policies{}, "error: want an ARN"},
		{Role(roleARN).Asks("iam:GetRole", targetARN).In(away), Policies{}, "error: is not in account"},
		{Anonymous().Asks("s3:GetObject", objectARN), Policies{}, "error: which account"},
		{WebIdentity(issuerARN, "s", "a").Asks("s3:GetObject", objectARN), Policies{}, "error: only assume a role"},
		{Root(rootARN).Asks("s3:GetObject", objectARN), identity(everything), "error: no identity policy"},
		{get, identity(`'Action':'ec2:*','Resource':'*','Condition':{'StringIs':{'a:b':'c'}}`), `error: identity policy "p": statement 2: unknown condition operator`},
		{get, identity(`'Action':'GetObject','Resource':'*'`), "error: want * or service:Name"},
		{get, identity(`'Action':'*'`), "error: lacks a Resource"},
		{get, identity(to("*") + everything), "error: may not have a Principal"},
		{get, identity(`'Action':'*','Resource':'arn:aws:s3:*'`), "error: six fields"},
		{get, identity(`'Action':'*','Resource':'arn:aws:s3::${aws:PrincipalAccount}:b'`), "error: variables only in the last"},
		{get, identity(`'Action':'*','Resource':'arn:aws:s3:::${aws:username'`), "error: closing brace"},
		{get, identity(`'Action':'*','Resource':'arn:aws:s3:::${project}'`), "error: want ${service:key}"},
		{get.With("a:b", "1", "2"), identity(`'Action':'*','Resource':'arn:aws:s3:::${a:b}'`), "error: several values"},
		{get, bucket(everything), "error: lacks a Principal"},
		{get, bucket(to("arn:aws:iam::*:root") + everything), "error: no wildcards"},
		{get, bucket(`'Principal':{'CanonicalUser':'79a5'},` + everything), "error: can't tell who"},
		{get, bucket(`'NotPrincipal':{'AWS':'` + away + `'},` + everything), "error: NotPrincipal"},
	})
}
