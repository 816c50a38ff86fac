// Package terraform embeds the Terraform root that makes one account's anchors.
package terraform

import "embed"

// Files holds the root under anchors/. It needs only variables and a backend.
//
//go:embed anchors/*.tf
var Files embed.FS
