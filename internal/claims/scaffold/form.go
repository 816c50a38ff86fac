// Package scaffold drafts claims from answers to questions. It offers only what
// the config allows, and the gate makes the final decision.
package scaffold

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"refplat.org/bootstrap/internal/claims"
	"refplat.org/bootstrap/internal/claims/yamledit"
	"refplat.org/bootstrap/internal/config"
	"refplat.org/bootstrap/internal/report"
)

// A Form holds the answers for one kind of request.
type Form interface {
	// Questions are in the order of asking, and put their answers in the form.
	Questions() []Question
	draft(Repository) (claims.Draft, error)
}

// A Cautioner is a Form whose answers may be valid and still be a mistake.
type Cautioner interface {
	// Caution returns what the user should know about the answers, or "".
	Caution() string
}

// A Question is a flag, and a prompt for it.
type Question struct {
	Flag, Usage string
	// One of these takes the answer.
	Text   *string
	List   *[]string
	Switch *bool

	label string // empty for a flag that is never prompted for
	field string // a pattern for the keys under which the gate refuses the answer
	offer func(Repository) Offer
}

// An Offer is the set of answers that a question accepts, given the answers before it.
type Offer struct {
	Choices []string

	open       bool                       // other answers than the choices may do
	hint       string                     // shown in place of the choices
	whyNone    string                     // why there is no choice, and the remedy
	whyNot     func(answer string) string // why an answer is left out on purpose; may be nil
	otherwise  string                     // what to do if no choice fits
	fallback   []string
	optional   bool
	skipPrompt bool // it has a flag, but isn't worth a prompt here
	check      func(answer string) error
}

// Offer returns what the question takes. An earlier answer that is missing widens it.
func (q Question) Offer(r Repository) Offer {
	if q.offer == nil {
		return Offer{open: true, optional: q.label == ""}
	}
	return q.offer(r)
}

// Answers returns the text or the list that the question was given.
func (q Question) Answers() []string {
	switch {
	case q.List != nil:
		return *q.List
	case q.Text != nil && *q.Text != "":
		return []string{*q.Text}
	}
	return nil
}

func (q Question) set(answers []string) {
	switch {
	case q.List != nil:
		*q.List = answers
	case q.Text != nil:
		*q.Text = strings.Join(answers, "")
	}
}

// accept returns an error if the offer doesn't allow these answers.
func (o Offer) accept(answers []string) error {
	for i, answer := range answers {
		switch {
		case !o.open && len(o.Choices) == 0:
			return fmt.Errorf("%q is not on offer: %s", answer, o.whyNone)
		case !slices.Contains(o.Choices, answer) && o.whyNot != nil && o.whyNot(answer) != "":
			return fmt.Errorf("%q is not on offer: %s", answer, o.whyNot(answer))
		case !o.open && !slices.Contains(o.Choices, answer):
			return fmt.Errorf("%q is not on offer; choose from %s%s", answer, strings.Join(o.Choices, ", "), o.otherwise)
		case slices.Contains(answers[:i], answer):
			return fmt.Errorf("%q is given twice; give it once", answer)
		case o.check != nil:
			if err := o.check(answer); err != nil {
				return err
			}
		}
	}
	return nil
}

func (o Offer) describe() string {
	if o.hint != "" {
		return o.hint
	}
	return strings.Join(o.Choices, ", ")
}

// Repository is a config, and the folder of claims beside it.
type Repository struct {
	config  *config.Config
	gitops  string
	project string       // if set, the only one that is offered or named
	pending claims.Draft // what earlier forms drafted, which later ones read in place of its file
}

// Beside returns the repository of the config that was read from a file.
func Beside(file string, cfg *config.Config) Repository {
	return Repository{config: cfg, gitops: filepath.Join(filepath.Dir(file), config.ClaimsFolder)}
}

// SeenBy returns the repository as one project may see it: no offer, finding or error names another.
func (r Repository) SeenBy(project string) Repository {
	r.project = project
	return r
}

// Folder returns the path of the folder of claims.
func (r Repository) Folder() string { return r.gitops }

// fileAt is claims.FileAt, but also finds the pending draft.
func (r Repository) fileAt(stem string) string {
	if r.pending.Path == stem+newExtension {
		return r.pending.Path
	}
	return claims.FileAt(stem)
}

func (r Repository) readFile(path string) ([]byte, error) {
	if path != "" && path == r.pending.Path {
		return r.pending.Text, nil
	}
	return config.ReadFile(path)
}

func (r Repository) stem(api string, names ...string) string {
	return claims.Stem(r.gitops, api, names...)
}

// oneSegment refuses a name that would put the file in another folder. The gate checks the rest of its form.
func oneSegment(name string) error {
	if strings.ContainsAny(name, `/\`) || strings.HasPrefix(name, ".") {
		return fmt.Errorf("%q can't name a file or a folder; use lower-case letters, digits and dashes", name)
	}
	return nil
}

// checkFileIsNew fails if a claim's file exists already, with any extension.
func checkFileIsNew(stem string) error {
	if file := claims.FileAt(stem); file != "" {
		return fmt.Errorf("%s exists already; edit it, or choose another", file)
	}
	return nil
}

const newExtension = ".yaml"

// newFile drafts a claim's file.
func (r Repository) newFile(stem, version, kind string, metadata, spec yamledit.Map) (claims.Draft, error) {
	claim := yamledit.Block().Set("apiVersion", yamledit.Text(r.config.APIGroup+"/"+version)).Set("kind", yamledit.Text(kind)).
		Set("metadata", metadata.Node).Set("spec", spec.Node)
	text, err := yamledit.Format(claim.Node, yamledit.UsualIndent)
	return claims.Draft{Path: stem + newExtension, Text: []byte(text)}, errors.Join(err, checkFileIsNew(stem))
}

func refusal(q Question, err error) error {
	return report.Refusef(report.ClaimRefused, "--"+q.Flag, "%v", err)
}
