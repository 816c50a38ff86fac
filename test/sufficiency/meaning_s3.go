package sufficiency

import (
	"encoding/xml"
	"strings"

	"refplat.org/bootstrap/internal/policy"
)

// bucketActions gives the IAM action of each operation on a bucket.
var bucketActions = map[string]string{
	"CreateBucket": "CreateBucket", "HeadBucket": "ListBucket", "ListObjectsV2": "ListBucket", "GetBucketLocation": "GetBucketLocation",
	"GetBucketAcl": "GetBucketAcl", "GetBucketCors": "GetBucketCORS", "GetBucketWebsite": "GetBucketWebsite",
	"GetBucketRequestPayment": "GetBucketRequestPayment", "GetBucketReplication": "GetReplicationConfiguration",
	"GetBucketAccelerateConfiguration": "GetAccelerateConfiguration",

	"GetBucketPolicy": "GetBucketPolicy", "PutBucketPolicy": "PutBucketPolicy",
	"GetBucketTagging": "GetBucketTagging", "PutBucketTagging": "PutBucketTagging",
	"GetBucketLogging": "GetBucketLogging", "PutBucketLogging": "PutBucketLogging",
	"GetBucketVersioning": "GetBucketVersioning", "PutBucketVersioning": "PutBucketVersioning",
	"GetBucketEncryption": "GetEncryptionConfiguration", "PutBucketEncryption": "PutEncryptionConfiguration",
	"GetPublicAccessBlock": "GetBucketPublicAccessBlock", "PutPublicAccessBlock": "PutBucketPublicAccessBlock",
	"GetBucketOwnershipControls": "GetBucketOwnershipControls", "PutBucketOwnershipControls": "PutBucketOwnershipControls",
	"GetBucketLifecycleConfiguration": "GetLifecycleConfiguration", "PutBucketLifecycleConfiguration": "PutLifecycleConfiguration",
	"GetObjectLockConfiguration": "GetBucketObjectLockConfiguration", "PutObjectLockConfiguration": "PutBucketObjectLockConfiguration",
}

// objectActions gives the IAM action of each operation on an object, and what S3 asks of KMS for it.
var objectActions = map[string]struct {
	action string
	onKey  []string
}{
	"CreateMultipartUpload":   {"PutObject", []string{"kms:GenerateDataKey"}},
	"UploadPart":              {"PutObject", []string{"kms:GenerateDataKey", "kms:Decrypt"}},
	"CompleteMultipartUpload": {"PutObject", []string{"kms:Decrypt"}},
	"AbortMultipartUpload":    {"AbortMultipartUpload", nil},
	"GetObject":               {"GetObject", []string{"kms:Decrypt"}},
}

func (l *Ledger) s3(c call) (meaning, error) {
	if strings.Contains(c.Resource, "/") {
		return l.s3Object(c)
	}
	action, ok := bucketActions[c.Action]
	if !ok {
		return meaning{}, errUnmapped
	}
	var in struct {
		Tags      []tag  `xml:"Tags>Tag"`
		Key       string `xml:"Rule>ApplyServerSideEncryptionByDefault>KMSMasterKeyID"`
		BucketKey bool   `xml:"Rule>BucketKeyEnabled"`
	}
	if c.among("CreateBucket PutBucketEncryption") && len(c.Body) > 0 {
		if err := xml.Unmarshal(c.Body, &in); err != nil {
			return meaning{}, err
		}
	}
	m := meaning{subject: c.scope.S3(c.Resource), tags: tagMap(in.Tags)}
	m.ask("s3:"+action, m.subject, policy.Keys{"s3:prefix": c.URL.Query()["prefix"]})
	switch c.Action {
	case "CreateBucket":
		if len(m.tags) > 0 {
			m.ask("s3:TagResource", m.subject, nil)
		}
		if c.Header.Get("X-Amz-Bucket-Object-Lock-Enabled") == "true" {
			m.ask("s3:PutBucketObjectLockConfiguration", m.subject, nil)
			m.ask("s3:PutBucketVersioning", m.subject, nil)
		}
		if c.Header.Get("X-Amz-Object-Ownership") != "" {
			m.ask("s3:PutBucketOwnershipControls", m.subject, nil)
		}
		if acl := c.Header.Get("X-Amz-Acl"); acl != "" && acl != "private" {
			m.ask("s3:PutBucketAcl", m.subject, nil)
		}
	case "PutBucketPolicy":
		m.policy = string(c.Body)
	case "PutBucketEncryption":
		m.effect = func(r *record) { r.key, r.bucketKey = in.Key, in.BucketKey }
	}
	return m, nil
}

func (l *Ledger) s3Object(c call) (meaning, error) {
	operation, ok := objectActions[c.Action]
	if !ok {
		return meaning{}, errUnmapped
	}
	if c.Action == "GetObject" && c.URL.Query().Has("versionId") {
		operation.action += "Version"
	}
	context := policy.Keys{}
	for _, header := range []string{"x-amz-server-side-encryption", "x-amz-server-side-encryption-customer-algorithm"} {
		context["s3:"+header] = c.Header.Values(header)
	}
	var m meaning
	object := c.scope.S3(c.Resource)
	m.ask("s3:"+operation.action, object, context)

	bucketARN, _, _ := strings.Cut(object, "/")
	if bucket := l.records[bucketARN]; bucket != nil && bucket.key != "" {
		encrypted := object
		if bucket.bucketKey {
			encrypted = bucketARN
		}
		for _, action := range operation.onKey {
			m.needs = append(m.needs, l.onBehalf(c, action, bucket.key).with("kms:EncryptionContext:aws:s3:arn", encrypted))
		}
	}
	return m, nil
}

func s3Control(c call) (meaning, error) {
	if !c.among("ListTagsForResource TagResource UntagResource") {
		return meaning{}, errUnmapped
	}
	var in struct {
		Tags []tag `xml:"Tags>Tag"`
	}
	if c.Action == "TagResource" {
		if err := xml.Unmarshal(c.Body, &in); err != nil {
			return meaning{}, err
		}
	}
	m := meaning{tags: tagMap(in.Tags), untags: c.URL.Query()["tagKeys"]}
	_, m.subject, _ = strings.Cut(c.URL.Path, "/tags/")
	m.ask("s3:"+c.Action, m.subject, nil)
	return m, nil
}
