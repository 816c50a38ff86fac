package state

import (
	"context"
	"fmt"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/s3/types"

	"refplat.org/bootstrap/internal/access"
	"refplat.org/bootstrap/internal/names"
	"refplat.org/bootstrap/internal/report"
	"refplat.org/bootstrap/internal/tf"
)

// Bucket is a Store in S3. Every call names the expected owner, because anyone
// can create a bucket with a name that is easy to guess.
type Bucket struct {
	Name   string
	Scope  names.Scope
	Region string
	Route  access.Route

	s3 *s3.Client
}

// Open returns the bucket, ready for calls.
func (b Bucket) Open(session *access.Session) *Bucket {
	b.Route, b.s3 = session.Route, s3.NewFromConfig(session.AWS)
	return &b
}

// Backend implements Store.
func (b *Bucket) Backend(accountID string) tf.Backend {
	backend := &tf.S3Backend{
		Bucket: b.Name, Key: names.StateKey(accountID), Region: b.Region, Profile: b.Route.Profile,
		UseLockfile: true, AllowedAccountIDs: []string{b.Scope.Account},
	}
	if b.Route.RoleARN != "" {
		backend.AssumeRole = &tf.AssumeRole{RoleARN: b.Route.RoleARN, SessionName: "bootstrap"}
	}
	return tf.Backend{S3: backend}
}

// Survey implements Store.
func (b *Bucket) Survey(ctx context.Context) (report.Findings, Contents, error) {
	var findings report.Findings
	arn := b.Scope.S3(b.Name)
	found, err := b.inspect(ctx)
	if err != nil {
		return nil, nil, err
	}
	if !found.exists {
		findings.Addf(report.StateBucketMissing, report.Info, report.Create, arn, "the state bucket does not exist")
		return findings, nil, nil
	}
	for _, s := range found.lacking {
		if found.ours {
			findings.Addf(report.StateBucketChanged, report.Warning, report.Update, arn, "the state bucket is not %s", s.quality)
		} else {
			findings.Addf(report.StateBucketUnsafe, report.Warning, "", arn,
				"the state bucket is not %s; it lacks the tag %s=%s, so it is left as it is", s.quality, names.OwnerTag, b.Scope.Prefix)
		}
	}
	contents := Contents{}
	pages := s3.NewListObjectsV2Paginator(b.s3, &s3.ListObjectsV2Input{Bucket: &b.Name, ExpectedBucketOwner: b.owner(), Prefix: new(keyPrefix)})
	for pages.HasMorePages() {
		page, err := pages.NextPage(ctx)
		if err != nil {
			return nil, nil, fmt.Errorf("list state bucket %s: %w", b.Name, err)
		}
		for _, object := range page.Contents {
			contents[aws.ToString(object.Key)] = true
		}
	}
	return findings, contents, nil
}

// Prepare implements Store.
func (b *Bucket) Prepare(ctx context.Context) error {
	found, err := b.inspect(ctx)
	if err != nil {
		return err
	}
	if !found.exists {
		if err := b.create(ctx); err != nil {
			return fmt.Errorf("create state bucket %s: %w", b.Name, err)
		}
		found = inspection{ours: true, lacking: settings}
	}
	if !found.ours {
		return nil
	}
	for _, s := range found.lacking {
		if err := s.put(b, ctx); err != nil {
			return fmt.Errorf("make state bucket %s %s: %w", b.Name, s.quality, err)
		}
	}
	return nil
}

type inspection struct {
	exists, ours bool
	lacking      []setting
}

func (b *Bucket) inspect(ctx context.Context) (inspection, error) {
	tags, err := b.s3.GetBucketTagging(ctx, &s3.GetBucketTaggingInput{Bucket: &b.Name, ExpectedBucketOwner: b.owner()})
	found := inspection{exists: true}
	switch {
	case access.HasCode(err, "NoSuchBucket"):
		return inspection{}, nil
	case access.HasCode(err, "NoSuchTagSet"):
	case err != nil:
		return found, fmt.Errorf("read state bucket %s, which must be account %s's and in %s; if the name is taken, set state.bucket: %w",
			b.Name, b.Scope.Account, b.Region, err)
	default:
		found.ours = slices.ContainsFunc(tags.TagSet, func(t types.Tag) bool {
			return aws.ToString(t.Key) == names.OwnerTag && aws.ToString(t.Value) == b.Scope.Prefix
		})
	}
	for _, s := range settings {
		switch ok, err := s.holds(b, ctx); {
		case err != nil && !access.HasCode(err, s.absent):
			return found, fmt.Errorf("check that state bucket %s is %s: %w", b.Name, s.quality, err)
		case !ok:
			found.lacking = append(found.lacking, s)
		}
	}
	return found, nil
}

// create tags the bucket in the same call, so that a run that dies right after
// it leaves a bucket that the next run knows as ours.
func (b *Bucket) create(ctx context.Context) error {
	tags := []types.Tag{{Key: new(names.OwnerTag), Value: &b.Scope.Prefix}}
	err := b.createWith(ctx, tags)
	if !access.HasCode(err, "UnsupportedArgument", "MalformedXML") {
		return err
	}
	// Some partitions take no tags at creation.
	if err := b.createWith(ctx, nil); err != nil {
		return err
	}
	_, err = b.s3.PutBucketTagging(ctx, &s3.PutBucketTaggingInput{Bucket: &b.Name, ExpectedBucketOwner: b.owner(), Tagging: &types.Tagging{TagSet: tags}})
	return err
}

func (b *Bucket) createWith(ctx context.Context, tags []types.Tag) error {
	in := &s3.CreateBucketInput{Bucket: &b.Name}
	switch {
	case b.Region != "us-east-1": // S3 rejects its first region as a location.
		in.CreateBucketConfiguration = &types.CreateBucketConfiguration{Tags: tags, LocationConstraint: types.BucketLocationConstraint(b.Region)}
	case tags != nil:
		in.CreateBucketConfiguration = &types.CreateBucketConfiguration{Tags: tags}
	}
	if _, err := b.s3.CreateBucket(ctx, in); !access.HasCode(err, "BucketAlreadyOwnedByYou") {
		return err
	}
	return nil
}

func (b *Bucket) owner() *string { return &b.Scope.Account }
