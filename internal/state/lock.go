package state

import (
	"context"
	"encoding/json"
	"fmt"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/s3"

	"refplat.org/bootstrap/internal/access"
	"refplat.org/bootstrap/internal/names"
)

// Lock is a lock object, in the form that Terraform and OpenTofu write.
type Lock struct {
	ID      string
	Who     string
	Created time.Time

	URL  string `json:"-"`
	key  string
	etag string
}

func (l *Lock) String() string {
	if l.ID == "" {
		return "a lock that can't be read"
	}
	return fmt.Sprintf("lock %s, taken by %s at %s", l.ID, l.Who, l.Created.UTC().Format(time.RFC3339))
}

func lockKey(accountID string) string { return names.StateKey(accountID) + ".tflock" }

// Lock implements Store.
func (b *Bucket) Lock(ctx context.Context, accountID string) (*Lock, error) {
	return b.readLock(ctx, lockKey(accountID))
}

func (b *Bucket) readLock(ctx context.Context, key string) (*Lock, error) {
	out, err := b.s3.GetObject(ctx, &s3.GetObjectInput{Bucket: &b.Name, ExpectedBucketOwner: b.owner(), Key: &key})
	if access.HasCode(err, "NoSuchKey", "NoSuchBucket") {
		return nil, nil
	}
	if err != nil {
		return nil, fmt.Errorf("read the lock %s: %w", key, err)
	}
	defer out.Body.Close()
	var lock Lock
	if json.NewDecoder(out.Body).Decode(&lock) != nil {
		lock = Lock{} // A damaged lock still locks, and must still be removable.
	}
	lock.URL, lock.key, lock.etag = "s3://"+b.Name+"/"+key, key, aws.ToString(out.ETag)
	return &lock, nil
}

// Unlock removes this lock, and not one that has been taken since it was read.
func (b *Bucket) Unlock(ctx context.Context, lock *Lock) error {
	_, err := b.s3.DeleteObject(ctx, &s3.DeleteObjectInput{Bucket: &b.Name, ExpectedBucketOwner: b.owner(), Key: &lock.key, IfMatch: &lock.etag})
	switch {
	case access.HasCode(err, "PreconditionFailed"):
		return fmt.Errorf("another run has taken %s since it was read; let that run finish", lock.URL)
	case err != nil && !access.HasCode(err, "NoSuchKey"):
		return fmt.Errorf("remove %s: %w", lock.URL, err)
	}
	return nil
}
