package org

import (
	"context"
	"fmt"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/s3control"
	"github.com/aws/aws-sdk-go-v2/service/s3control/types"

	"refplat.org/bootstrap/internal/access"
	"refplat.org/bootstrap/internal/report"
)

// PublicAccessOpen is the finding about an account that doesn't block S3 public access.
func PublicAccessOpen(entry string, severity report.Severity) (findings report.Findings) {
	findings.Addf(report.PublicAccessOpen, severity, report.Update, Resource(entry), "does not block S3 public access")
	return findings
}

// ComparePublicAccess checks the account-wide block, from inside the account.
func ComparePublicAccess(ctx context.Context, entry string, session *access.Session) (report.Findings, error) {
	out, err := s3control.NewFromConfig(session.AWS).GetPublicAccessBlock(ctx, &s3control.GetPublicAccessBlockInput{AccountId: &session.Account})
	if err != nil && !access.HasCode(err, "NoSuchPublicAccessBlockConfiguration") {
		return nil, fmt.Errorf("read the account's S3 public access block: %w", err)
	}
	if err == nil && out.PublicAccessBlockConfiguration != nil {
		c := out.PublicAccessBlockConfiguration
		if !slices.Contains(aws.ToBoolSlice([]*bool{c.BlockPublicAcls, c.BlockPublicPolicy, c.IgnorePublicAcls, c.RestrictPublicBuckets}), false) {
			return nil, nil
		}
	}
	return PublicAccessOpen(entry, report.Critical), nil
}

// BlockPublicAccess sets the account-wide block.
func BlockPublicAccess(ctx context.Context, session *access.Session) error {
	_, err := s3control.NewFromConfig(session.AWS).PutPublicAccessBlock(ctx, &s3control.PutPublicAccessBlockInput{
		AccountId: &session.Account,
		PublicAccessBlockConfiguration: &types.PublicAccessBlockConfiguration{
			BlockPublicAcls: new(true), BlockPublicPolicy: new(true), IgnorePublicAcls: new(true), RestrictPublicBuckets: new(true),
		},
	})
	if err != nil {
		return fmt.Errorf("block S3 public access: %w", err)
	}
	return nil
}
