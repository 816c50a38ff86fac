//go:build e2e

package e2e

import (
	"path/filepath"
	"strings"

	"refplat.org/bootstrap/internal/config"
	"refplat.org/bootstrap/internal/model"
	"refplat.org/bootstrap/internal/policy"
)

// document returns a policy that a composed resource holds.
func (s composedStore) document(key, field string) *policy.Named {
	s.t.Helper()
	document, err := policy.Parse(s.parts[key].text("spec.forProvider." + field))
	must(s.t, err)
	return &policy.Named{Name: key, Document: document}
}

// decides evaluates requests. Those on S3 and KMS meet the store's own policies too.
func (s composedStore) decides(allowed bool, in policy.Policies, requests ...policy.Request) {
	s.t.Helper()
	for _, request := range requests {
		switch service, _, _ := strings.Cut(request.Action, ":"); service {
		case "s3":
			in.Resource, request = s.document("bucket-policy", "policy"), request.In(clusterAccount)
		case "kms":
			in.Resource, request = s.document("key", "policy"), request.ResourceTag("project", "shop")
		}
		decision, err := policy.Evaluate(request, in)
		if err != nil || decision.Allowed != allowed {
			s.t.Errorf("%s: %s (error: %v); want allowed to be %t", request, decision, err, allowed)
		}
	}
}

// anchors returns the deployer policy and the boundary of the config.
func (s composedStore) anchors() (deployer []policy.Named, boundary *policy.Named) {
	cfg, err := config.Load(filepath.Join(s.dir, "platform.yaml"))
	must(s.t, err)
	for _, p := range model.New(cfg).Account("home", model.Facts{}).Policies {
		if named := (policy.Named{Name: p.Name, Document: p.Document}); p.Name == "boundary-acme" {
			boundary = &named
		} else if strings.HasPrefix(p.Name, "deployer-") {
			deployer = append(deployer, named)
		}
	}
	return deployer, boundary
}

// checkAccess takes what makes a role's session that of an app in the cluster.
func (s composedStore) checkAccess(asApp func(role policy.Principal, namespace, name string) policy.Principal) {
	const (
		bucket = "arn:aws:s3:::" + storeBucket
		iam    = "arn:aws:iam::" + clusterAccount
	)
	key := s.claim.text("status.keyArn")
	deployerPolicy, boundary := s.anchors()
	// KMS adds this key to each request; the evaluator knows only the global ones.
	caller := func(arn string) policy.Principal {
		return policy.Role(arn).With("kms:CallerAccount", strings.Split(arn, ":")[4])
	}
	everything := policy.Policies{Identity: []policy.Named{{Name: "everything", Document: policy.New(
		policy.Statement{Effect: policy.Allow, Action: policy.Values{"kms:*", "s3:*"}, Resource: policy.Values{"*"}},
	)}}}
	writer := func(name, namespace string) (policy.Principal, policy.Policies) {
		role := caller(s.claim.text("status.writers."+name+".roleArn")).Tag("project", "shop")
		return asApp(role, namespace, name), policy.Policies{Identity: []policy.Named{*s.document("access."+name, "policy")}, Boundary: boundary}
	}
	throughS3 := func(who policy.Principal, action string) policy.Request {
		return who.Asks(action, key).With("kms:ViaService", "s3.us-east-1.amazonaws.com").With("kms:EncryptionContext:aws:s3:arn", bucket)
	}
	list := func(who policy.Principal, prefix string) policy.Request {
		return who.Asks("s3:ListBucket", bucket).With("s3:prefix", prefix)
	}

	// An upload in parts is PutObject throughout, and decrypts to join them.
	export, in := writer("export", "payments")
	upload := export.Asks("s3:PutObject", bucket+"/exports/a")
	s.decides(true, in, upload, export.Asks("s3:AbortMultipartUpload", bucket+"/exports/a"),
		throughS3(export, "kms:GenerateDataKey"), throughS3(export, "kms:Decrypt"))
	s.decides(false, in, list(export, "exports/"), export.Asks("s3:ListBucketVersions", bucket),
		export.Asks("s3:GetObject", bucket+"/exports/a"), export.Asks("s3:GetObjectVersion", bucket+"/exports/a"),
		export.Asks("s3:DeleteObject", bucket+"/exports/a"), export.Asks("s3:PutObject", bucket+"/pg/a"),
		upload.With("aws:SecureTransport", "false"), upload.With("s3:x-amz-server-side-encryption", "AES256"),
		upload.With("s3:x-amz-server-side-encryption-customer-algorithm", "AES256"),
		export.Asks("kms:Decrypt", key), throughS3(export, "kms:Decrypt").With("kms:EncryptionContext:aws:s3:arn", bucket+"-other"))

	db, in := writer("db", "shop")
	for _, action := range []string{"s3:PutObject", "s3:GetObject", "s3:DeleteObject"} {
		s.decides(true, in, db.Asks(action, bucket+"/pg/a"))
		s.decides(false, in, db.Asks(action, bucket+"/exports/a"), db.Asks(action, bucket+"/pg-old/a"))
	}
	s.decides(true, in, list(db, "pg/"), list(db, "pg/wal/"), throughS3(db, "kms:Decrypt"))
	s.decides(false, in, list(db, ""), list(db, "exports/"), db.Asks("s3:ListBucket", bucket), db.Asks("s3:PutLifecycleConfiguration", bucket),
		db.Asks("s3:DeleteObjectVersion", bucket+"/pg/a"), db.Asks("s3:BypassGovernanceRetention", bucket+"/pg/a"))

	insider, outsider := caller(iam+":role/admin"), caller("arn:aws:iam::999999999999:role/workload/shop/acme-shop-ledger-db")
	for _, action := range []string{"kms:Decrypt", "kms:GenerateDataKey", "kms:PutKeyPolicy", "kms:CreateGrant", "kms:ScheduleKeyDeletion"} {
		s.decides(false, everything, throughS3(insider, action), insider.Asks(action, key), throughS3(outsider, action))
	}
	s.decides(false, everything, outsider.Asks("s3:GetObject", bucket+"/pg/a"))
	root := policy.Root(iam+":root").With("kms:CallerAccount", clusterAccount)
	s.decides(true, policy.Policies{}, root.Asks("kms:PutKeyPolicy", key))
	s.decides(false, policy.Policies{}, throughS3(root, "kms:Decrypt"))

	deployer, in := caller(iam+":role/deployer/deployer-acme-shop").Tag("project", "shop"), policy.Policies{Identity: deployerPolicy}
	other := caller(iam+":role/deployer/deployer-acme-wiki").Tag("project", "wiki")
	for _, action := range []string{"kms:DescribeKey", "kms:GetKeyPolicy", "kms:PutKeyPolicy", "kms:EnableKeyRotation", "kms:CreateAlias"} {
		s.decides(true, in, deployer.Asks(action, key))
		s.decides(false, in, other.Asks(action, key))
	}
	for _, action := range []string{"kms:Decrypt", "kms:GenerateDataKey", "kms:CreateGrant", "kms:DisableKey", "kms:ScheduleKeyDeletion"} {
		s.decides(false, in, deployer.Asks(action, key), throughS3(deployer, action))
	}
	s.decides(true, in, deployer.Asks("s3:PutBucketPolicy", bucket), deployer.Asks("s3:PutLifecycleConfiguration", bucket))
	s.decides(false, in, deployer.Asks("s3:GetObject", bucket+"/pg/a"), deployer.Asks("s3:DeleteBucket", bucket), other.Asks("s3:PutBucketPolicy", bucket))
}
