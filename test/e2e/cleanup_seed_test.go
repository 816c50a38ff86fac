//go:build e2e

package e2e

import (
	"path"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	dynamodbtypes "github.com/aws/aws-sdk-go-v2/service/dynamodb/types"
	"github.com/aws/aws-sdk-go-v2/service/ecr"
	ecrtypes "github.com/aws/aws-sdk-go-v2/service/ecr/types"
	"github.com/aws/aws-sdk-go-v2/service/iam"
	iamtypes "github.com/aws/aws-sdk-go-v2/service/iam/types"
	"github.com/aws/aws-sdk-go-v2/service/kms"
	kmstypes "github.com/aws/aws-sdk-go-v2/service/kms/types"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	s3types "github.com/aws/aws-sdk-go-v2/service/s3/types"
	"github.com/aws/aws-sdk-go-v2/service/sns"
	snstypes "github.com/aws/aws-sdk-go-v2/service/sns/types"
	"github.com/aws/aws-sdk-go-v2/service/sqs"

	"refplat.org/bootstrap/internal/report"
)

// seeder makes resources through the SDK, standing in for Crossplane's providers.
type seeder struct {
	*world
	cfg aws.Config
}

func (w *world) seeder() seeder { return seeder{w, w.AWS.Config(clusterAccount)} }

func tagList[Tag any](tags map[string]string, tag func(key, value *string) Tag) (list []Tag) {
	for key, value := range tags {
		list = append(list, tag(&key, &value))
	}
	return list
}

func (s seeder) ok(_ any, err error) {
	s.t.Helper()
	must(s.t, err)
}

func (s seeder) bucket(name string, locks bool, tags map[string]string) {
	client := s3.NewFromConfig(s.cfg)
	s.ok(client.CreateBucket(s.t.Context(), &s3.CreateBucketInput{Bucket: &name, ObjectLockEnabledForBucket: &locks}))
	s.ok(client.PutBucketVersioning(s.t.Context(), &s3.PutBucketVersioningInput{Bucket: &name, VersioningConfiguration: &s3types.VersioningConfiguration{Status: "Enabled"}}))
	s.ok(client.PutBucketTagging(s.t.Context(), &s3.PutBucketTaggingInput{
		Bucket: &name, Tagging: &s3types.Tagging{TagSet: tagList(tags, func(k, v *string) s3types.Tag { return s3types.Tag{Key: k, Value: v} })},
	}))
}

func (s seeder) encrypt(bucket, key string) {
	byDefault := &s3types.ServerSideEncryptionByDefault{SSEAlgorithm: "aws:kms", KMSMasterKeyID: &key}
	s.ok(s3.NewFromConfig(s.cfg).PutBucketEncryption(s.t.Context(), &s3.PutBucketEncryptionInput{
		Bucket: &bucket, ServerSideEncryptionConfiguration: &s3types.ServerSideEncryptionConfiguration{
			Rules: []s3types.ServerSideEncryptionRule{{ApplyServerSideEncryptionByDefault: byDefault}},
		},
	}))
}

// fill leaves two versions, a delete marker and an unfinished upload.
func (s seeder) fill(bucket string) {
	client, key := s3.NewFromConfig(s.cfg), new("a file")
	for range 2 {
		s.ok(client.PutObject(s.t.Context(), &s3.PutObjectInput{Bucket: &bucket, Key: key, Body: strings.NewReader("data")}))
	}
	s.ok(client.DeleteObject(s.t.Context(), &s3.DeleteObjectInput{Bucket: &bucket, Key: key}))
	s.ok(client.CreateMultipartUpload(s.t.Context(), &s3.CreateMultipartUploadInput{Bucket: &bucket, Key: key}))
}

func (s seeder) key(description string, tags map[string]string, aliases ...string) (id string) {
	client := kms.NewFromConfig(s.cfg)
	out, err := client.CreateKey(s.t.Context(), &kms.CreateKeyInput{
		Description: &description, Tags: tagList(tags, func(k, v *string) kmstypes.Tag { return kmstypes.Tag{TagKey: k, TagValue: v} }),
	})
	must(s.t, err)
	for _, alias := range aliases {
		s.ok(client.CreateAlias(s.t.Context(), &kms.CreateAliasInput{AliasName: new("alias/" + alias), TargetKeyId: out.KeyMetadata.KeyId}))
	}
	return *out.KeyMetadata.KeyId
}

func (s seeder) stores(queue, topic, table string, tags map[string]string) {
	s.ok(sqs.NewFromConfig(s.cfg).CreateQueue(s.t.Context(), &sqs.CreateQueueInput{QueueName: &queue, Tags: tags}))
	s.ok(sns.NewFromConfig(s.cfg).CreateTopic(s.t.Context(), &sns.CreateTopicInput{
		Name: &topic, Tags: tagList(tags, func(k, v *string) snstypes.Tag { return snstypes.Tag{Key: k, Value: v} }),
	}))
	s.ok(dynamodb.NewFromConfig(s.cfg).CreateTable(s.t.Context(), &dynamodb.CreateTableInput{
		TableName: &table, BillingMode: "PAY_PER_REQUEST", DeletionProtectionEnabled: new(true),
		KeySchema:            []dynamodbtypes.KeySchemaElement{{AttributeName: new("id"), KeyType: "HASH"}},
		AttributeDefinitions: []dynamodbtypes.AttributeDefinition{{AttributeName: new("id"), AttributeType: "S"}},
		Tags:                 tagList(tags, func(k, v *string) dynamodbtypes.Tag { return dynamodbtypes.Tag{Key: k, Value: v} }),
	}))
}

func (s seeder) repository(name string, tags map[string]string) {
	s.ok(ecr.NewFromConfig(s.cfg).CreateRepository(s.t.Context(), &ecr.CreateRepositoryInput{
		RepositoryName: &name, Tags: tagList(tags, func(k, v *string) ecrtypes.Tag { return ecrtypes.Tag{Key: k, Value: v} }),
	}))
}

func (s seeder) role(name string, tags map[string]string) {
	client := iam.NewFromConfig(s.cfg)
	s.ok(client.CreateRole(s.t.Context(), &iam.CreateRoleInput{
		RoleName: &name, Path: new("/workload/" + tags["project"] + "/"),
		AssumeRolePolicyDocument: new(`{"Version":"2012-10-17","Statement":[{"Effect":"Allow","Principal":{"Service":"pods.eks.amazonaws.com"},"Action":"sts:AssumeRole"}]}`),
		Tags:                     tagList(tags, func(k, v *string) iamtypes.Tag { return iamtypes.Tag{Key: k, Value: v} }),
	}))
	s.ok(client.PutRolePolicy(s.t.Context(), &iam.PutRolePolicyInput{
		RoleName: &name, PolicyName: new("environment"),
		PolicyDocument: new(`{"Version":"2012-10-17","Statement":[{"Effect":"Allow","Action":"s3:GetObject","Resource":"*"}]}`),
	}))
}

// existing names every bucket, queue, topic, table, repository, role, alias and enabled key, sorted.
func (s seeder) existing() (names []string) {
	ctx := s.t.Context()
	buckets, err := s3.NewFromConfig(s.cfg).ListBuckets(ctx, nil)
	must(s.t, err)
	for _, b := range buckets.Buckets {
		names = append(names, *b.Name)
	}
	queues, err := sqs.NewFromConfig(s.cfg).ListQueues(ctx, nil)
	must(s.t, err)
	for _, url := range queues.QueueUrls {
		names = append(names, path.Base(url))
	}
	topics, err := sns.NewFromConfig(s.cfg).ListTopics(ctx, nil)
	must(s.t, err)
	for _, topic := range topics.Topics {
		names = append(names, lastPart(*topic.TopicArn))
	}
	tables, err := dynamodb.NewFromConfig(s.cfg).ListTables(ctx, nil)
	must(s.t, err)
	repositories, err := ecr.NewFromConfig(s.cfg).DescribeRepositories(ctx, nil)
	must(s.t, err)
	for _, r := range repositories.Repositories {
		names = append(names, path.Base(*r.RepositoryName))
	}
	roles, err := iam.NewFromConfig(s.cfg).ListRoles(ctx, nil)
	must(s.t, err)
	for _, r := range roles.Roles {
		names = append(names, *r.RoleName)
	}
	client := kms.NewFromConfig(s.cfg)
	aliases, err := client.ListAliases(ctx, nil)
	must(s.t, err)
	for _, alias := range aliases.Aliases {
		names = append(names, *alias.AliasName)
	}
	keys, err := client.ListKeys(ctx, nil)
	must(s.t, err)
	for _, key := range keys.Keys {
		out, err := client.DescribeKey(ctx, &kms.DescribeKeyInput{KeyId: key.KeyId})
		must(s.t, err)
		if out.KeyMetadata.KeyState == kmstypes.KeyStateEnabled {
			names = append(names, *key.KeyId)
		}
	}
	return slices.Sorted(slices.Values(append(names, tables.TableNames...)))
}

// removes fails the test unless run removes exactly these.
func (s seeder) removes(run func(), want ...string) {
	s.t.Helper()
	before := s.existing()
	run()
	after := s.existing()
	gone := slices.DeleteFunc(before, func(name string) bool { return slices.Contains(after, name) })
	if slices.Sort(want); !slices.Equal(gone, want) {
		s.t.Fatalf("removed %q, want %q", gone, want)
	}
}

func lastPart(arn string) string { return arn[strings.LastIndexAny(arn, ":/")+1:] }

// lists fails the test unless the findings with this code are about exactly these resources.
func (p *process) lists(code report.Code, want ...string) *process {
	p.t.Helper()
	var got []string
	for _, target := range p.report().Targets {
		for _, f := range target.Findings {
			if f.Code == code {
				got = append(got, lastPart(f.Resource))
			}
		}
	}
	slices.Sort(got)
	if slices.Sort(want); !slices.Equal(got, want) {
		p.t.Fatalf("%s: got %q, want %q\n%s", code, got, want, p.output())
	}
	return p
}
