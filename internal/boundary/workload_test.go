package boundary

import (
	"slices"
	"testing"

	"refplat.org/bootstrap/internal/policy"
)

const appSubject = "system:serviceaccount:shop:backup"

var (
	shopWriter = policy.Role(writerARN).Tag("project", "shop")
	shopApps   = map[string]policy.Principal{
		"web identity": shopWriter.Via(k3sARN, appSubject, "sts.amazonaws.com"),
		"Pod Identity": shopWriter.Tag("eks-cluster-arn", eksARN),
	}
)

// workloadHolds is the most that a deployer can give a role.
func workloadHolds(clusters []Cluster) policy.Policies {
	return policy.Policies{Identity: []policy.Named{allowAll}, Boundary: &policy.Named{Document: Workload(testScope, clusters)}}
}

func throughS3(app policy.Principal, project string) policy.Request {
	return app.Asks("", keyARN).ResourceTag("project", project).With("kms:ViaService", "s3.us-east-1.amazonaws.com")
}

func TestWorkloadMayUseItsData(t *testing.T) {
	table := requestTable{}
	for name, app := range shopApps {
		table[name] = slices.Concat(
			each(app.Asks("", bucketARN+"/pg/1"), "s3", "GetObject PutObject DeleteObject AbortMultipartUpload ListMultipartUploadParts"),
			each(app.Asks("", bucketARN), "s3", "ListBucket GetBucketLocation"),
			each(throughS3(app, "shop"), "kms", "GenerateDataKey Decrypt"),
		)
	}
	table.allowed(t, workloadHolds(testClusters))
}

func TestWorkloadMayNever(t *testing.T) {
	for name, app := range shopApps {
		forged := app.Tag("project", "wiki")
		t.Run(name, func(t *testing.T) {
			requestTable{
				"configure its bucket":     each(app.Asks("", bucketARN), "s3", "PutBucketPolicy PutLifecycleConfiguration PutBucketVersioning DeleteBucket"),
				"destroy a version":        each(app.Asks("", bucketARN+"/a"), "s3", "DeleteObjectVersion BypassGovernanceRetention PutObjectAcl"),
				"administer its key":       each(throughS3(app, "shop"), "kms", "PutKeyPolicy CreateGrant ScheduleKeyDeletion"),
				"use its key directly":     each(app.Asks("", keyARN).ResourceTag("project", "shop"), "kms", "Decrypt GenerateDataKey"),
				"change or assume a role":  append(each(app.Asks("", writerARN), "iam", "PutRolePolicy DeleteRolePermissionsBoundary TagRole"), app.Asks("sts:AssumeRole", writerARN)),
				"reach another project":    append(each(app.Asks("", theirs+"/a"), "s3", "GetObject PutObject"), each(throughS3(app, "wiki"), "kms", "Decrypt")...),
				"reach another account":    each(app.Asks("", bucketARN+"/a").In("222222222222"), "s3", "GetObject PutObject"),
				"read the state":           {app.Asks("s3:GetObject", "arn:aws:s3:::tfstate-acme-111111111111/accounts/111111111111.tfstate")},
				"act on a forged tag":      append(each(throughS3(forged, "wiki"), "kms", "Decrypt"), forged.Asks("s3:GetObject", theirs+"/a")),
				"act on a wildcard as tag": {app.Tag("project", "*").Asks("s3:GetObject", theirs+"/a")},
			}.denied(t, workloadHolds(testClusters))
		})
	}
}

// A deployer writes trust policies, so the boundary judges where a session began.
func TestOnlyAppsReachData(t *testing.T) {
	read := func(p policy.Principal) []policy.Request {
		return each(p.Asks("", bucketARN+"/a"), "s3", "GetObject PutObject")
	}
	table := requestTable{
		"plain AssumeRole":    read(shopWriter),
		"a foreign issuer":    read(shopWriter.Via(iamARN+"oidc-provider/other.example.com", appSubject, "sts.amazonaws.com")),
		"a foreign cluster":   read(shopWriter.Tag("eks-cluster-arn", eksARN+"2")),
		"Crossplane's token":  read(shopWriter.Via(k3sARN, crossplane, "sts.amazonaws.com")),
		"Crossplane's on EKS": read(shopWriter.Via(iamARN+"oidc-provider/oidc.eks.us-east-1.amazonaws.com/id/AB", crossplane, "sts.amazonaws.com")),
	}
	for name, clusters := range map[string][]Cluster{"both": testClusters, "self-hosted": testClusters[:1], "EKS": testClusters[1:], "no cluster": nil} {
		t.Run(name, func(t *testing.T) { table.denied(t, workloadHolds(clusters)) })
	}
}
