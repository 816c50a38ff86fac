package boundary

import (
	"refplat.org/bootstrap/internal/names"
	"refplat.org/bootstrap/internal/policy"
)

// StateBucket returns the policy of the bucket that holds Terraform's state.
func StateBucket(s names.Scope, bucket string) policy.Document {
	return policy.New(statement{
		Sid: "OnlyTLS", Effect: deny, Principal: policy.Principals{"AWS": everything},
		Action: values{"s3:*"}, Resource: values{s.S3(bucket), s.S3(bucket + "/*")},
		Condition: conditions{"Bool": {"aws:SecureTransport": {"false"}}},
	})
}
