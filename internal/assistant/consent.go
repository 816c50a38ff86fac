package assistant

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"strings"

	"refplat.org/bootstrap/internal/assistant/forge"
	"refplat.org/bootstrap/internal/assistant/tools"
	"refplat.org/bootstrap/internal/report"
	"refplat.org/bootstrap/internal/support/printable"
)

const question = "Open a pull request, which will need review? Type yes, no, or what to change:"

// offerDraft shows the draft and asks. It is the only way to a pull request.
func (c *conversation) offerDraft(ctx context.Context) error {
	c.unseen = false
	text, err := review(c.draft)
	if err != nil {
		return err
	}
	// A yes that was meant for the model must not answer this question.
	ahead := c.person.TakeWaiting()
	fmt.Fprint(c.Screen, "\n", text)
	if ahead != "" {
		c.sayf("What you typed before this draft was shown is ignored.")
	}
	answer, err := c.person.Ask(ctx, question)
	for err == nil && strings.EqualFold(answer, "y") {
		answer, err = c.person.Ask(ctx, "Type the whole word yes, or no:")
	}
	if err != nil {
		return err
	}
	switch strings.ToLower(answer) {
	case "yes":
		return c.submit(ctx)
	case "no", "n", "":
		c.sayf("Nothing was opened. The draft is kept.")
		return nil
	default:
		return c.handle(ctx, answer)
	}
}

// submit opens the pull request. If it fails before there is a branch, the conversation goes on.
func (c *conversation) submit(ctx context.Context) error {
	err := c.checkAgain(ctx)
	if err == nil {
		c.opened, err = c.Checkout.Open(ctx, pullRequest(c.Team, c.draft))
	}
	if c.opened.Branch != "" || ctx.Err() != nil {
		return err
	}
	c.failure = err
	c.sayf("Nothing was opened: %v", err)
	if c.draft != nil && !c.unseen {
		c.sayf("The draft is kept. Type /review to be asked again.")
	}
	return nil
}

// checkAgain runs the gate on the config and the claims as they are now. The
// user's yes counts only for the draft that they saw.
func (c *conversation) checkAgain(ctx context.Context) error {
	now, err := c.Tools.Draft(ctx, c.draft.Input)
	switch {
	case err != nil:
		return err
	case now.Verdict == report.Refuse:
		c.draft = nil
		return errors.New("the config or a claim has changed, and the draft is now refused:\n" + strings.TrimRight(indented(findingLines(now)), "\n"))
	case !reflect.DeepEqual(now, c.draft):
		c.draft, c.unseen = now, true
		return errors.New("the config or a claim has changed, so the draft is no longer the one that you saw")
	}
	return nil
}

// pullRequest describes a draft in the program's words. The conversation stays out of it.
func pullRequest(team string, d *tools.Draft) forge.Request {
	details := consequences(d) + section("The same change, by hand", commands(d))
	// As indented code, nothing in it is Markdown, a mention or one of GitLab's quick actions.
	body := "A model drafted this in `bootstrap ask`, and the author confirmed it. It needs review.\n\n"
	for line := range strings.Lines(strings.TrimSpace(details)) {
		body += strings.TrimRight("    "+line, " \n") + "\n"
	}
	return forge.Request{
		Topic: team,
		Title: printable.Name(title(team, d.Subjects)),
		Body:  body,
		File:  forge.File{Path: d.File, Text: d.Change.Text, Replaces: d.Change.Replaces},
	}
}

// mostInTitle keeps a title within the 255 characters that the forges allow.
const mostInTitle = 3

func title(team string, subjects []string) string {
	named := strings.Join(subjects[:min(len(subjects), mostInTitle)], ", ")
	if more := len(subjects) - mostInTitle; more > 0 {
		named += fmt.Sprintf(" and %d more", more)
	}
	return "Add " + named + " for " + team
}
