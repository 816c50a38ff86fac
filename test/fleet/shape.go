package fleet

import (
	"fmt"
	"strings"
)

// Shape describes accounts that are all alike: each has one cluster, which
// serves every project.
type Shape struct {
	Accounts, Projects int
	Series             int // Fleets of different series have different accounts.
}

// Config returns the platform.yaml. The accounts are a000, a001 and so on, and
// the first holds the state; the projects are p000, p001 and so on.
func (s Shape) Config() string {
	var accounts, clusters, projects strings.Builder
	for i := range s.Accounts {
		fmt.Fprintf(&accounts, "  a%03d: {id: \"2%03d%08d\", accessRole: admin}\n", i, s.Series, i)
		fmt.Fprintf(&clusters, "  c%03d: {account: a%03[1]d, issuer: \"https://oidc.example.com/c%03[1]d\", projects: [\"*\"]}\n", i)
	}
	for i := range s.Projects {
		fmt.Fprintf(&projects, "  p%03d: {}\n", i)
	}
	return fmt.Sprintf("version: 1\nprefix: fleet\nregion: us-east-1\nstate: {account: a000}\naccounts:\n%sclusters:\n%sprojects:\n%s", &accounts, &clusters, &projects)
}
