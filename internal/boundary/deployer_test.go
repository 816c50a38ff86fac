package boundary

import (
	"slices"
	"testing"

	"refplat.org/bootstrap/internal/policy"
)

var shopDeployer = policy.Role(iamARN+"role/deployer/deployer-acme-shop").Tag("project", "shop")

func deployerHolds(clusters []Cluster) (held policy.Policies) {
	for family, document := range Deployer(testScope, clusters) {
		held.Identity = append(held.Identity, policy.Named{Name: family, Document: document})
	}
	return held
}

func deploy(resource string) policy.Request { return shopDeployer.Asks("", resource) }

func bounded(r policy.Request) policy.Request { return r.With("iam:PermissionsBoundary", limitARN) }

// tagged sets the tags that Crossplane sends with a new resource.
func tagged(r policy.Request) policy.Request {
	return r.RequestTag("project", "shop").RequestTag("crossplane-kind", "x").RequestTag("crossplane-providerconfig-kind", "x")
}

func TestDeployerMayDoAllThatTheProviderCalls(t *testing.T) {
	key, binding := deploy(keyARN).ResourceTag("project", "shop"), deploy(bindingARN).ResourceTag("project", "shop")
	requestTable{
		"create a bucket": each(tagged(deploy(bucketARN)), "s3", "CreateBucket TagResource"),
		"read a bucket's settings": each(deploy(bucketARN), "s3", `ListBucket GetBucketPolicy GetBucketAcl GetBucketCORS GetBucketWebsite
			GetBucketVersioning GetAccelerateConfiguration GetBucketRequestPayment GetBucketLogging GetLifecycleConfiguration
			GetReplicationConfiguration GetEncryptionConfiguration GetBucketObjectLockConfiguration ListTagsForResource GetBucketTagging
			GetBucketPublicAccessBlock GetBucketOwnershipControls`),
		"configure a bucket": each(deploy(bucketARN), "s3", `PutBucketTagging PutBucketVersioning PutEncryptionConfiguration PutBucketPublicAccessBlock
			PutBucketOwnershipControls PutLifecycleConfiguration PutBucketPolicy PutBucketLogging PutBucketObjectLockConfiguration`),
		"create a key": each(tagged(deploy("*")), "kms", "CreateKey TagResource"),
		"administer a key": each(key, "kms", `PutKeyPolicy EnableKeyRotation UpdateKeyDescription EnableKey
			DescribeKey GetKeyPolicy GetKeyRotationStatus ListResourceTags CreateAlias UpdateAlias`),
		"name a key":    append(each(deploy(aliasARN+"acme-shop-db"), "kms", "CreateAlias UpdateAlias"), shopDeployer.Asks("kms:ListAliases", "*")),
		"create a role": append(each(bounded(tagged(deploy(writerARN))), "iam", "CreateRole"), each(tagged(deploy(writerARN)), "iam", "TagRole")...),
		"change a role": each(bounded(deploy(writerARN)), "iam", `UpdateAssumeRolePolicy UpdateRole UpdateRoleDescription PutRolePermissionsBoundary
			PutRolePolicy DeleteRolePolicy DeleteRole`),
		"read a role":                each(deploy(writerARN), "iam", "GetRole ListRolePolicies GetRolePolicy ListAttachedRolePolicies ListInstanceProfilesForRole"),
		"see that a role is missing": each(deploy(iamARN+"role/acme-shop-db-dump"), "iam", "GetRole GetRolePolicy"),
		"bind a role to a pod": slices.Concat(
			each(deploy(bindingARN), "eks", "DescribePodIdentityAssociation"),
			each(tagged(deploy(eksARN)), "eks", "CreatePodIdentityAssociation TagResource"),
			each(binding, "eks", "UpdatePodIdentityAssociation DeletePodIdentityAssociation"),
			each(deploy(writerARN).With("iam:PassedToService", "pods.eks.amazonaws.com"), "iam", "PassRole"),
		),
		"change one of Crossplane's tags": slices.Concat(
			each(deploy(bucketARN).RequestTag("crossplane-name", "x"), "s3", "TagResource"),
			each(key.RequestTag("crossplane-name", "x"), "kms", "TagResource"),
			each(deploy(writerARN).RequestTag("crossplane-name", "x"), "iam", "TagRole"),
			each(binding.RequestTag("crossplane-name", "x"), "eks", "TagResource"),
		),
		"drop one of Crossplane's tags": untagging("crossplane-name"),
	}.allowed(t, deployerHolds(testClusters))
}

func untagging(tag string) []policy.Request {
	on := func(resource string) policy.Request {
		return deploy(resource).ResourceTag("project", "shop").With("aws:TagKeys", tag)
	}
	return slices.Concat(each(on(bucketARN), "s3", "UntagResource"), each(on(keyARN), "kms", "UntagResource"),
		each(on(writerARN), "iam", "UntagRole"), each(on(bindingARN), "eks", "UntagResource"))
}

func TestDeployerMayNever(t *testing.T) {
	const roleWrites = "CreateRole PutRolePolicy UpdateAssumeRolePolicy DeleteRole TagRole"
	role := func(path string) []policy.Request {
		return each(bounded(tagged(deploy(iamARN+"role/"+path))), "iam", roleWrites)
	}
	tagging := func(key, value string) []policy.Request {
		on := func(resource string) policy.Request { return bounded(deploy(resource)).RequestTag(key, value) }
		return slices.Concat(each(on(bucketARN), "s3", "CreateBucket TagResource"), each(on("*"), "kms", "CreateKey"),
			each(on(keyARN).ResourceTag("project", "shop"), "kms", "TagResource"), each(on(writerARN), "iam", "CreateRole TagRole"),
			each(on(eksARN), "eks", "CreatePodIdentityAssociation"))
	}
	forged := shopDeployer.Tag("project", "wiki")
	table := requestTable{
		"touch an object":            each(deploy(bucketARN+"/dump"), "s3", "GetObject GetObjectVersion PutObject DeleteObject DeleteObjectVersion PutObjectAcl BypassGovernanceRetention"),
		"delete or copy out a store": each(deploy(bucketARN), "s3", "DeleteBucket PutReplicationConfiguration PutInventoryConfiguration PutBucketNotification PutBucketAcl"),
		"reach another project's bucket": slices.Concat(each(deploy(theirs), "s3", "CreateBucket ListBucket PutBucketPolicy"),
			each(deploy("arn:aws:s3:::acme-shopping-db"), "s3", "PutBucketPolicy")),
		"reach the state":                each(deploy("arn:aws:s3:::tfstate-acme-111111111111"), "s3", "ListBucket PutBucketPolicy PutLifecycleConfiguration"),
		"reach another account's bucket": each(deploy(bucketARN).In("222222222222"), "s3", "ListBucket PutBucketPolicy"),
		"use, grant, disable or delete a key": each(deploy(keyARN).ResourceTag("project", "shop"), "kms",
			"Encrypt Decrypt GenerateDataKey ReEncryptFrom Sign CreateGrant DisableKey DisableKeyRotation ScheduleKeyDeletion ReplicateKey DeleteAlias"),
		"reach another project's key":      each(tagged(deploy(keyARN)).ResourceTag("project", "wiki"), "kms", "TagResource PutKeyPolicy DescribeKey CreateAlias"),
		"lock itself out of a key":         each(tagged(deploy(keyARN)).With("kms:BypassPolicyLockoutSafetyCheck", "true"), "kms", "CreateKey PutKeyPolicy"),
		"write a role off its path":        slices.Concat(role("workload/wiki/acme-wiki-x"), role("workload/shop/acme-wiki-x"), role("Admin")),
		"create a role on a deeper path":   each(bounded(tagged(deploy(iamARN+"role/workload/shop/acme-shop-x/acme-wiki-x"))), "iam", "CreateRole"),
		"make a role without the boundary": each(tagged(deploy(writerARN)), "iam", "CreateRole DeleteRolePermissionsBoundary"),
		"swap the boundary":                each(tagged(deploy(writerARN)).With("iam:PermissionsBoundary", iamARN+"policy/Wide"), "iam", "CreateRole PutRolePermissionsBoundary"),
		"attach a managed policy":          each(bounded(deploy(writerARN)), "iam", "AttachRolePolicy"),
		"touch an anchor": slices.Concat(role("deployer/deployer-acme-shop"), each(deploy(limitARN), "iam", "CreatePolicyVersion SetDefaultPolicyVersion DeletePolicy"),
			each(deploy(k3sARN), "iam", "AddClientIDToOpenIDConnectProvider DeleteOpenIDConnectProvider")),
		"make a long-lived key":   each(deploy(iamARN+"user/x"), "iam", "CreateUser CreateAccessKey"),
		"assume a role":           each(deploy(writerARN), "sts", "AssumeRole"),
		"use another service":     each(deploy("*"), "ec2", "RunInstances"),
		"tag for another project": tagging("project", "wiki"),
		"tag in another case":     tagging("Project", "shop"),
		"drop the tag":            slices.Concat(untagging("project"), untagging("PROJECT")),
		"leave out the tag":       {bounded(shopDeployer.Asks("iam:CreateRole", writerARN)), shopDeployer.Asks("kms:CreateKey", "*")},
		"change another project's pod binding": each(tagged(deploy(bindingARN)).ResourceTag("project", "wiki"), "eks",
			"UpdatePodIdentityAssociation DeletePodIdentityAssociation TagResource"),
		"pass another's role": each(deploy(iamARN+"role/Admin").With("iam:PassedToService", "pods.eks.amazonaws.com"), "iam", "PassRole"),
		"act on a forged session tag": {
			forged.Asks("s3:PutBucketPolicy", theirs),
			forged.Asks("kms:PutKeyPolicy", keyARN).ResourceTag("project", "wiki"),
			bounded(forged.Asks("iam:PutRolePolicy", iamARN+"role/workload/wiki/acme-wiki-x")),
			shopDeployer.Tag("project", "*").Asks("s3:PutBucketPolicy", theirs),
		},
		"act without a tag": {policy.Role(iamARN+"role/deployer/deployer-acme-shop").Asks("s3:PutBucketPolicy", bucketARN)},
	}
	t.Run("with EKS", func(t *testing.T) { table.denied(t, deployerHolds(testClusters)) })
	t.Run("without", func(t *testing.T) { table.denied(t, deployerHolds(testClusters[:1])) })
}

func TestOnlyTheProvidersBecomeADeployer(t *testing.T) {
	const role, assume = iamARN + "role/deployer/deployer-acme-shop", "sts:AssumeRoleWithWebIdentity"
	in := policy.Policies{Resource: &policy.Named{Document: DeployerTrust(testScope, testClusters)}}
	provider := policy.WebIdentity(k3sARN, crossplane, "sts.amazonaws.com")
	requestTable{"the providers' token": {provider.Asks(assume, role)}}.allowed(t, in)
	requestTable{
		"an app's token":    {policy.WebIdentity(k3sARN, "system:serviceaccount:shop:provider-aws", "sts.amazonaws.com").Asks(assume, role)},
		"another audience":  {policy.WebIdentity(k3sARN, crossplane, "vault").Asks(assume, role)},
		"another cluster":   {policy.WebIdentity(k3sARN+"2", crossplane, "sts.amazonaws.com").Asks(assume, role)},
		"with session tags": {provider.Asks("sts:TagSession", role)},
		"another role":      {policy.Role(writerARN).Asks("sts:AssumeRole", role)},
	}.decide(t, func(policy.Request) policy.Policies { return in }, func(d policy.Decision) bool { return !d.Allowed })
}
