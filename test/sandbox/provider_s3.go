package sandbox

import (
	"context"
	"maps"
	"reflect"

	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/s3/types"
)

type bucket struct {
	*managed
	s3 *s3.Client
}

func (b bucket) observe(ctx context.Context) (*observation, error) {
	name := b.externalName()
	tags := map[string]string{}
	out, err := b.s3.GetBucketTagging(ctx, &s3.GetBucketTaggingInput{Bucket: &name})
	if ignoreCodes(err, "NoSuchTagSet") != nil {
		return nil, ignoreCodes(err, "NoSuchBucket")
	}
	if err == nil {
		for _, tag := range out.TagSet {
			tags[*tag.Key] = *tag.Value
		}
	}
	return &observation{name, maps.Equal(tags, b.tags()), object{
		"arn": "arn:aws:s3:::" + name, "region": b.Spec.ForProvider.Region, "tags": tags,
	}}, nil
}

func (b bucket) tagSet() (set []types.Tag) {
	for key, value := range b.tags() {
		set = append(set, types.Tag{Key: &key, Value: &value})
	}
	return set
}

func (b bucket) create(ctx context.Context) error {
	config := &types.CreateBucketConfiguration{Tags: b.tagSet()}
	if region := b.s3.Options().Region; region != "us-east-1" {
		config.LocationConstraint = types.BucketLocationConstraint(region)
	}
	_, err := b.s3.CreateBucket(ctx, &s3.CreateBucketInput{
		Bucket: new(b.externalName()), CreateBucketConfiguration: config,
	})
	return err
}

func (b bucket) update(ctx context.Context) error {
	_, err := b.s3.PutBucketTagging(ctx, &s3.PutBucketTaggingInput{Bucket: new(b.externalName()), Tagging: &types.Tagging{TagSet: b.tagSet()}})
	return err
}

func (b bucket) remove(ctx context.Context) error {
	_, err := b.s3.DeleteBucket(ctx, &s3.DeleteBucketInput{Bucket: new(b.externalName())})
	return err
}

type bucketPolicy struct {
	parameters
	s3 *s3.Client
}

func (b bucketPolicy) observe(ctx context.Context) (*observation, error) {
	out, err := b.s3.GetBucketPolicy(ctx, &s3.GetBucketPolicyInput{Bucket: &b.Bucket})
	if err != nil {
		return nil, ignoreCodes(err, "NoSuchBucket", "NoSuchBucketPolicy")
	}
	return &observation{b.Bucket, *out.Policy == b.Policy, object{"policy": *out.Policy}}, nil
}

func (b bucketPolicy) create(ctx context.Context) error { return b.update(ctx) }

func (b bucketPolicy) update(ctx context.Context) error {
	_, err := b.s3.PutBucketPolicy(ctx, &s3.PutBucketPolicyInput{Bucket: &b.Bucket, Policy: &b.Policy})
	return err
}

func (b bucketPolicy) remove(ctx context.Context) error {
	_, err := b.s3.DeleteBucketPolicy(ctx, &s3.DeleteBucketPolicyInput{Bucket: &b.Bucket})
	return err
}

type bucketVersioning struct {
	parameters
	s3 *s3.Client
}

func (b bucketVersioning) observe(ctx context.Context) (*observation, error) {
	out, err := b.s3.GetBucketVersioning(ctx, &s3.GetBucketVersioningInput{Bucket: &b.Bucket})
	if err != nil {
		return nil, ignoreCodes(err, "NoSuchBucket")
	}
	return &observation{name: b.Bucket, upToDate: string(out.Status) == b.VersioningConfiguration.Status}, nil
}

func (b bucketVersioning) create(ctx context.Context) error { return b.update(ctx) }

func (b bucketVersioning) update(ctx context.Context) error {
	return b.set(ctx, types.BucketVersioningStatus(b.VersioningConfiguration.Status))
}

func (b bucketVersioning) remove(ctx context.Context) error {
	return b.set(ctx, types.BucketVersioningStatusSuspended)
}

func (b bucketVersioning) set(ctx context.Context, status types.BucketVersioningStatus) error {
	_, err := b.s3.PutBucketVersioning(ctx, &s3.PutBucketVersioningInput{
		Bucket: &b.Bucket, VersioningConfiguration: &types.VersioningConfiguration{Status: status},
	})
	return err
}

type publicAccessBlock struct {
	parameters
	s3 *s3.Client
}

func (b publicAccessBlock) desired() *types.PublicAccessBlockConfiguration {
	return &types.PublicAccessBlockConfiguration{
		BlockPublicAcls: &b.BlockPublicAcls, BlockPublicPolicy: &b.BlockPublicPolicy,
		IgnorePublicAcls: &b.IgnorePublicAcls, RestrictPublicBuckets: &b.RestrictPublicBuckets,
	}
}

func (b publicAccessBlock) observe(ctx context.Context) (*observation, error) {
	out, err := b.s3.GetPublicAccessBlock(ctx, &s3.GetPublicAccessBlockInput{Bucket: &b.Bucket})
	if err != nil {
		return nil, ignoreCodes(err, "NoSuchBucket", "NoSuchPublicAccessBlockConfiguration")
	}
	return &observation{name: b.Bucket, upToDate: reflect.DeepEqual(out.PublicAccessBlockConfiguration, b.desired())}, nil
}

func (b publicAccessBlock) create(ctx context.Context) error { return b.update(ctx) }

func (b publicAccessBlock) update(ctx context.Context) error {
	_, err := b.s3.PutPublicAccessBlock(ctx, &s3.PutPublicAccessBlockInput{Bucket: &b.Bucket, PublicAccessBlockConfiguration: b.desired()})
	return err
}

func (b publicAccessBlock) remove(ctx context.Context) error {
	_, err := b.s3.DeletePublicAccessBlock(ctx, &s3.DeletePublicAccessBlockInput{Bucket: &b.Bucket})
	return err
}
