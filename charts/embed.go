// Package charts embeds the Helm chart of the control plane.
package charts

import "embed"

// Files holds the chart under platform/.
//
//go:embed all:platform
var Files embed.FS
