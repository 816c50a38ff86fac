package forge

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"regexp"
	"strings"
)

// BranchPrefix starts every branch's name. The example pipelines demand a review of such a branch.
const BranchPrefix = "assistant/"

// Request is a pull request to open.
type Request struct {
	Topic       string // for the branch's name
	Title, Body string // also the commit's message
	File        File
}

// branch is named after the change, so that confirming a draft twice can't open two pull requests.
func (r Request) branch() string {
	sum := sha256.Sum256(fmt.Appendf(nil, "%q %q %q", r.File.Path, r.File.Replaces, r.File.Text))
	return fmt.Sprintf("%s%s-%x", BranchPrefix, r.Topic, sum[:4])
}

// Opened is how far a request got.
type Opened struct {
	Branch string // set once the branch exists, even if a later step fails
	URL    string
}

// Open commits the file to a new branch, pushes it, and opens the pull request.
func (c Checkout) Open(ctx context.Context, r Request) (Opened, error) {
	on, err := c.fetchBase(ctx)
	if err != nil {
		return Opened{}, err
	}
	branch := r.branch()
	if err := c.checkUnused(ctx, branch); err != nil {
		return Opened{}, err
	}
	commit, err := c.commit(ctx, on, r.File, r.Title+"\n\n"+r.Body)
	if err != nil {
		return Opened{}, err
	}
	if _, err := c.git(ctx, "branch", "--no-track", branch, commit); err != nil {
		return Opened{}, err
	}
	open := c.openOnGitHub
	if c.kind == GitLab {
		open = c.openOnGitLab
	}
	url, err := open(ctx, branch, on.branch, r)
	if err != nil {
		err = fmt.Errorf("the draft is committed on the branch %s, but %w", branch, err)
	}
	return Opened{Branch: branch, URL: url}, err
}

// checkUnused refuses a branch that exists. It is never reset, since someone may have added to it.
func (c Checkout) checkUnused(ctx context.Context, branch string) error {
	pushed, err := c.git(ctx, "ls-remote", remote, "refs/heads/"+branch)
	if err != nil {
		return err
	}
	if pushed != "" {
		return fmt.Errorf("this draft is on %s already, as the branch %s; use or open that branch's pull request, or delete the branch", remote, branch)
	}
	local, err := c.git(ctx, "for-each-ref", "refs/heads/"+branch)
	if local != "" {
		return fmt.Errorf("this draft is committed already, on your branch %s; push it and open the pull request yourself, or delete the branch", branch)
	}
	return err
}

// push pushes one branch and nothing else, whatever the user's settings, and returns what the remote said.
func (c Checkout) push(ctx context.Context, branch string, options ...string) (string, error) {
	ref := "refs/heads/" + branch
	args := append([]string{"push", "--no-follow-tags", "--recurse-submodules=no"}, options...)
	_, said, err := c.run(ctx, "git", command{args: append(args, remote, ref+":"+ref)})
	if err != nil {
		return "", fmt.Errorf("it could not be pushed; push it and open the pull request yourself: %w", err)
	}
	return said, nil
}

func (c Checkout) openOnGitHub(ctx context.Context, branch, into string, r Request) (string, error) {
	if _, err := c.push(ctx, branch); err != nil {
		return "", err
	}
	url, err := c.gh(ctx, r.Body, "pr", "create", "--head", branch, "--base", into, "--title", r.Title, "--body-file", "-")
	if err != nil {
		return "", fmt.Errorf("no pull request was opened; the branch is pushed, so open one yourself: %w", err)
	}
	return url, nil
}

// gh runs gh in an empty repository whose only remote is origin. Among several remotes gh may choose
// another, and given origin's address as GH_REPO it misreads an SSH alias, or any user but git.
func (c Checkout) gh(ctx context.Context, input string, args ...string) (string, error) {
	address, err := c.git(ctx, "remote", "get-url", remote)
	if err != nil {
		return "", err
	}
	dir, err := os.MkdirTemp("", "bootstrap-ask-")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(dir)
	scratch, env := Checkout{dir: dir}, []string{"GH_REPO=", "GIT_DIR=" + dir}
	for _, step := range [][]string{{"init", "--quiet", "--bare"}, {"remote", "add", "--", remote, address}} {
		if _, _, err := scratch.run(ctx, "git", command{args: step, env: env}); err != nil {
			return "", err
		}
	}
	stdout, _, err := scratch.run(ctx, "gh", command{args: args, env: env, input: []byte(input)})
	return stdout, err
}

var mergeRequestURL = regexp.MustCompile(`https?://\S+/merge_requests/\d+`)

// pushOptionText writes line ends as GitLab reads them in a push option. It has no escape for a \n that is text.
var pushOptionText = strings.NewReplacer("\n", `\n`, `\n`, `\ n`)

// openOnGitLab uses push options. GitLab takes the title from the one commit, but
// would take the description from the project's template if it were given none.
func (c Checkout) openOnGitLab(ctx context.Context, branch, into string, r Request) (string, error) {
	said, err := c.push(ctx, branch, "--push-option=merge_request.create", "--push-option=merge_request.target="+into,
		"--push-option=merge_request.description="+pushOptionText.Replace(r.Body))
	if err != nil {
		return "", err
	}
	url := mergeRequestURL.FindString(said)
	if url == "" {
		return "", errors.New("GitLab named no merge request; the branch is pushed, so open one yourself:\n" + said)
	}
	return url, nil
}
