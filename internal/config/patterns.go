package config

import (
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strings"
)

// A form is the pattern and length that a value must have, with the advice to give when it doesn't.
type form struct {
	pattern *regexp.Regexp
	longest int
	remedy  string
}

// longestMatched is the longest value of any form.
const longestMatched = 4096

const dnsLabel = `[a-z0-9]([-a-z0-9]*[a-z0-9])?`

func newForm(pattern string, longest int, remedy string) form {
	return form{regexp.MustCompile(`^(?:` + pattern + `)$`), longest, remedy}
}

var (
	nameForm       = newForm(`[a-z][a-z0-9]*(-[a-z0-9]+)*`, 40, "use lower-case letters and digits, starting with a letter, with single dashes between them")
	entryForm      = newForm(`[A-Za-z0-9][\w-]*`, 50, "use letters, digits, dashes and underscores")
	accountIDForm  = newForm(`\d{12}`, 64, "an account id has exactly 12 digits: restore any leading zeros, and write it as 012345678901 or 0123-4567-8901")
	regionForm     = newForm(`[a-z]{2,4}(-[a-z]+)+-\d{1,2}`, 40, "use a region's code, such as us-east-1")
	groupForm      = newForm(dnsLabel+`(\.`+dnsLabel+`)+`, 200, "use a lower-case domain name, such as platform.example.com")
	namespaceForm  = newForm(dnsLabel, 63, "a namespace has lower-case letters, digits and dashes")
	bucketForm     = newForm(`[a-z0-9][-a-z0-9]+[a-z0-9](\.`+dnsLabel+`)*`, 63, "a bucket's name has 3 to 63 lower-case letters, digits, dashes and dots")
	roleForm       = newForm(`([\w+=,.@-]+/)*[\w+=,.@-]{1,64}`, 576, "give the role's name of up to 64 characters, with its path if it has one, and not its ARN")
	profileForm    = newForm(`[\w+=,.@:/ -]+`, 256, "give the name of a profile in your AWS config file")
	eksForm        = newForm(`[0-9A-Za-z][\w-]*`, 100, "give the EKS cluster's name, not its ARN")
	thumbprintForm = newForm(`[0-9a-fA-F]{40}`, 80, "a thumbprint is 40 hex digits, without colons")
	versionForm    = newForm(`v?\d+\.\d+\.\d+(-[0-9A-Za-z.-]+)?`, 64, "give an exact version, such as 2.4.3")
	registryForm   = newForm(`(`+dnsLabel+`(\.`+dnsLabel+`)+(:\d+)?|`+dnsLabel+`:\d+)(/[a-z0-9][a-z0-9._-]*)*`, 200, "give a host and an optional path, such as mirror.example.com/crossplane, without https://")
	emailForm      = newForm(`[\w+=#-][\w.+=#-]*@[0-9A-Za-z-]+(\.[0-9A-Za-z-]+)+`, 64, "give a plain address, such as aws+prod@example.com")
	roleARNForm    = newForm(`arn:[a-z-]+:iam::\d{12}:role/[\w+=,.@/-]+`, 2048, "give a role's ARN, such as arn:aws:iam::012345678901:role/bootstrap")
	principalForm  = newForm(`arn:[a-z-]+:iam::(\d{12}|\*):(role|user)/[\w+=,.@/-]+[\w+=,.@/*-]*`, 2048, "give a role's or user's ARN; * may stand for the account and for the end of the name")
	resourceForm   = newForm(`arn:[a-z-]+:[a-z0-9]+:[a-z0-9*-]*:(\d{12}|\*)?:[\w.-][^\s$]*`, 2048, "give an ARN that names the resource, such as arn:aws:s3:::public-issuer/*")
	tagForm        = newForm(`[\p{L}\p{Z}\p{N}_.:/=+@-]+`, 4096, "a tag takes letters, digits, spaces and _ . : / = + - @")
	issuerForm     = newForm(`https://`+dnsLabel+`(\.`+dnsLabel+`)+(/[\w.~-]+)*/?`, 255, "use https://host/path, with a lower-case host and only letters, digits and . _ ~ - in the path")
)

// A pipeline's subject is exact, or ends in a * that can't stand for another
// repository. Bitbucket ends each subject with the id of one run of a step, so
// there even the apply role needs a *.
const (
	exactSubject  = `[^\s*?$]+`
	bitbucketUUID = `\{[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}\}`
)

var (
	subjectForm = newForm(exactSubject+`|`+bitbucketUUID+`:`+bitbucketUUID+`:\*`, 255,
		`give the token's exact sub claim, such as repo:acme@123/platform@456:environment:production, or for Bitbucket "{REPOSITORY-UUID}:{ENVIRONMENT-UUID}:*" in lower case`)
	subjectPatternForm = newForm(exactSubject+`|[^\s*?$:]+:[^\s*?$:]+:[^\s*?$]*\*|`+bitbucketUUID+`:\*`, 255,
		`give the token's sub claim; a * may only end it, after the repository, as in repo:acme@123/platform@456:*, or for Bitbucket "{REPOSITORY-UUID}:*" in lower case`)
	audienceForm = newForm(`[^\s*?$]+`, 255, "give the token's exact aud claim, such as sts.amazonaws.com")
)

// check says why a value doesn't have the form.
func (f form) check(value string) error {
	switch {
	case value == "":
		return fmt.Errorf("missing; %s", f.remedy)
	case len(value) <= longestMatched && !f.pattern.MatchString(value):
		return fmt.Errorf("%.80q is not valid; %s", value, f.remedy)
	case len(value) > min(f.longest, longestMatched):
		return fmt.Errorf("%.80q has %d characters; shorten it to %d", value, len(value), f.longest)
	}
	return nil
}

// match checks a value that may be absent.
func (c *Checker) match(key, value string, f form) {
	if value != "" {
		c.require(key, value, f)
	}
}

// require checks a value that must be there.
func (c *Checker) require(key, value string, f form) {
	if c.Faulty(key) {
		return
	}
	if err := f.check(value); err != nil {
		c.Failf(key, "%v", err)
	}
}

// each checks a list's items, and that none repeats.
func (c *Checker) each(key string, values []string, check func(key, value string)) {
	seen := map[string]bool{}
	for i, value := range values {
		if seen[value] {
			c.Failf(Item(key, i), "%q is listed twice; remove one", value)
		}
		seen[value] = true
		check(Item(key, i), value)
	}
}

func (c *Checker) matchEach(key string, values []string, f form) {
	c.each(key, values, func(key, value string) { c.match(key, value, f) })
}

// matchIssuer checks an issuer's URL, and never corrects it. AWS compares it with the
// token's iss byte for byte, so only the cluster's admin knows the right spelling. That
// includes a slash at the end, which every AKS issuer has.
func (c *Checker) matchIssuer(key, issuer string) {
	switch u, err := url.Parse(issuer); {
	case err != nil:
	case u.User != nil:
		c.Failf(key, "the URL holds a user name or password; an issuer must be public")
	case strings.Contains(issuer, ":oidc-provider/"):
		c.Failf(key, "%q is an OIDC provider's ARN; write https:// and the part after oidc-provider/", issuer)
	case u.Port() != "":
		c.Failf(key, "%q has a port, which IAM does not accept; publish the issuer on port 443", issuer)
	case strings.Contains(issuer, "/.well-known/"):
		c.Failf(key, "%q is the discovery document; give the part before /.well-known", issuer)
	case slices.Contains(strings.Split(u.Path, "/"), ".."):
		c.Failf(key, "%q has .. in its path; write the path plainly", issuer)
	}
	c.match(key, issuer, issuerForm)
}

// Partition returns the AWS partition that a region lies in.
func Partition(region string) string {
	for prefix, partition := range map[string]string{
		"cn-": "aws-cn", "us-gov-": "aws-us-gov", "eusc-": "aws-eusc",
		"us-iso-": "aws-iso", "us-isob-": "aws-iso-b", "eu-isoe-": "aws-iso-e", "us-isof-": "aws-iso-f",
	} {
		if strings.HasPrefix(region, prefix) {
			return partition
		}
	}
	return "aws"
}
