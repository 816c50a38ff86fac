package claims

import (
	"errors"
	"fmt"
	"strings"

	"refplat.org/bootstrap/internal/config"
)

// CodeOwners returns a CODEOWNERS file that gives each project's folders to its
// owners, and every other file to the platform's.
func CodeOwners(cfg *config.Config) (string, error) {
	g := cfg.GitOps
	if g == nil || len(g.PlatformOwners) == 0 {
		return "", errors.New(`gitops.platformOwners is missing, so no one would own the config, the workflows or CODEOWNERS itself; add it, as in platformOwners: ["@acme/platform"]`)
	}
	var b strings.Builder
	b.WriteString("# Written by `bootstrap codeowners`: change gitops.owners in the config, and run it again.\n")
	fmt.Fprintf(&b, "# The last line that matches a file decides.\n* %s\n", strings.Join(g.PlatformOwners, " "))
	for _, project := range config.Names(g.Owners) {
		b.WriteString("\n")
		for _, kind := range config.Names(kinds) {
			fmt.Fprintf(&b, "/gitops/%s/%s/ %s\n", kinds[kind].folder, project, strings.Join(g.Owners[project], " "))
		}
	}
	return b.String(), nil
}
