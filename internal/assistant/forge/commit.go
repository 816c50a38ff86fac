package forge

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"refplat.org/bootstrap/internal/config"
)

// File is a file's new text, and the text that it was made from.
type File struct {
	Path     string // with slashes, from the config's folder
	Text     []byte
	Replaces []byte // nil if the file is new
}

// base is the remote's default branch.
type base struct{ branch, commit string }

var remoteHead = regexp.MustCompile(`(?m)^ref: refs/heads/(\S+)\tHEAD\n([0-9a-f]+)\tHEAD$`)

// fetchBase fetches what the pull request starts from. Starting from the user's
// own branch would publish commits that they were not asked about.
func (c Checkout) fetchBase(ctx context.Context) (base, error) {
	listing, err := c.git(ctx, "ls-remote", "--symref", remote, "HEAD")
	if err != nil {
		return base{}, err
	}
	head := remoteHead.FindStringSubmatch(listing)
	if head == nil {
		return base{}, fmt.Errorf("%s has no default branch: its HEAD names none that exists; push that branch, or choose another as the default", remote)
	}
	_, err = c.git(ctx, "fetch", "--quiet", "--no-tags", "--no-recurse-submodules", "--no-write-fetch-head", remote, "refs/heads/"+head[1])
	return base{branch: head[1], commit: head[2]}, err
}

// commit puts a file on top of the base, through an index of its own, and returns the commit.
func (c Checkout) commit(ctx context.Context, on base, file File, message string) (string, error) {
	stored, err := c.checkAgainstBase(ctx, on, file)
	if err != nil {
		return "", err
	}
	blob, err := c.hash(ctx, file.Text, stored.conversion, "-w")
	if err != nil {
		return "", err
	}
	scratch, err := os.MkdirTemp("", "bootstrap-ask-")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(scratch)
	inIndex := func(args ...string) (string, error) {
		stdout, _, err := c.run(ctx, "git", command{args: args, env: []string{"GIT_INDEX_FILE=" + filepath.Join(scratch, "index")}})
		return stdout, err
	}
	prefix, err := c.git(ctx, "rev-parse", "--show-prefix")
	if err != nil {
		return "", err
	}
	if _, err := inIndex("read-tree", on.commit); err != nil {
		return "", err
	}
	if _, err := inIndex("update-index", "--add", "--cacheinfo", stored.mode+","+blob+","+prefix+file.Path); err != nil {
		return "", err
	}
	tree, err := inIndex("write-tree")
	if err != nil {
		return "", err
	}
	return c.commitTree(ctx, tree, on.commit, message)
}

// storage is how git keeps a file.
type storage struct {
	mode       string
	conversion string // the flag of hash-object that treats its line ends as `git add` would
}

// checkAgainstBase makes sure that the commit will hold the difference that the user saw, and no other.
func (c Checkout) checkAgainstBase(ctx context.Context, on base, file File) (storage, error) {
	if !filepath.IsLocal(file.Path) || !strings.HasPrefix(filepath.ToSlash(filepath.Clean(file.Path)), config.ClaimsFolder+"/") {
		return storage{}, fmt.Errorf("%s is not under %s/, so it is not committed", file.Path, config.ClaimsFolder)
	}
	entry, err := c.git(ctx, "ls-tree", on.commit, "--", file.Path)
	if err != nil {
		return storage{}, err
	}
	where, converted := remote+"/"+on.branch, "--path="+file.Path
	switch {
	case entry == "" && file.Replaces == nil:
		return storage{"100644", converted}, nil
	case entry == "":
		return storage{}, fmt.Errorf("%s is not on %s; get it merged first", file.Path, where)
	case file.Replaces == nil:
		return storage{}, fmt.Errorf("%s exists on %s already; pull, and have it drafted again", file.Path, where)
	}
	fields := strings.Fields(entry) // mode, type, object, path
	// Whatever core.autocrlf says, git leaves a file alone that was committed with CRLF.
	for _, conversion := range []string{converted, "--no-filters"} {
		if replaced, err := c.hash(ctx, file.Replaces, conversion); err != nil || replaced == fields[2] {
			return storage{fields[0], conversion}, err
		}
	}
	return storage{}, fmt.Errorf("your %s differs from the one on %s; pull, or put your own edits aside, and have it drafted again", file.Path, where)
}

// hash returns the object that git makes of a file's text.
func (c Checkout) hash(ctx context.Context, text []byte, flags ...string) (string, error) {
	object, _, err := c.run(ctx, "git", command{args: append([]string{"hash-object", "--stdin"}, flags...), input: text})
	return object, err
}

func (c Checkout) commitTree(ctx context.Context, tree, parent, message string) (string, error) {
	args := []string{"commit-tree", tree, "-p", parent}
	// Unlike `git commit`, commit-tree ignores this setting.
	sign, err := c.git(ctx, "config", "--type=bool", "--default=false", "commit.gpgSign")
	if err != nil {
		return "", err
	}
	if sign == "true" {
		args = append(args, "--gpg-sign")
	}
	commit, _, err := c.run(ctx, "git", command{args: args, input: []byte(message)})
	return commit, err
}
