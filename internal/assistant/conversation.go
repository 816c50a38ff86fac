// Package assistant holds the conversation of `bootstrap ask`. A model advises and
// drafts through tools that only read. This package shows the draft, asks the
// user, and opens the pull request, and nothing that the model sends can do so.
package assistant

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"refplat.org/bootstrap/internal/assistant/claude"
	"refplat.org/bootstrap/internal/assistant/forge"
	"refplat.org/bootstrap/internal/assistant/tools"
	"refplat.org/bootstrap/internal/report"
	"refplat.org/bootstrap/internal/support/printable"
	"refplat.org/bootstrap/internal/support/prompt"
)

// DefaultMaxTurns is how many requests a conversation may send to the model, unless the user says otherwise.
const DefaultMaxTurns = 30

const (
	maxMessageBytes = 16 << 10
	// Linux's terminal silently drops what follows a line's first 4,095 bytes.
	maxLineBytes = 4000
)

// Options are what a conversation needs.
type Options struct {
	Team     string
	Tools    *tools.Set
	Model    claude.Model
	MaxTurns int
	Checkout forge.Checkout

	Keyboard io.Reader
	Screen   io.Writer
}

type conversation struct {
	Options
	person *prompt.Terminal
	chat   *claude.Chat
	turns  int

	draft   *tools.Draft // the newest that passed the gate
	unseen  bool         // the draft is due to be shown
	opened  forge.Opened
	failure error // of the last thing tried; it is the outcome if the user leaves now
}

// Converse talks until a pull request is open, and returns its URL. If the user leaves first, it returns "".
func Converse(ctx context.Context, o Options) (string, error) {
	offered, err := modelTools()
	if err != nil {
		return "", err
	}
	c := &conversation{Options: o, person: prompt.New(o.Keyboard, o.Screen), chat: o.Model.Chat(instructions(o.Team), offered)}
	c.sayf("The model is %s, through %s.", o.Model.ID, o.Model.Via)
	c.sayf("It gets what you type, and team %s's envelope and claims.", o.Team)
	c.sayf("Describe what you need. /review shows the draft again, and /quit leaves.")
	for err == nil && c.opened.Branch == "" {
		err = c.step(ctx)
	}
	if c.opened.Branch == "" {
		c.handOver()
	}
	if errors.Is(err, prompt.ErrEnded) {
		err = c.failure
	}
	return c.opened.URL, err
}

func modelTools() (offered []claude.Tool, err error) {
	for _, d := range tools.Definitions() {
		schema, err := json.Marshal(d.Input)
		if err != nil {
			return nil, err
		}
		offered = append(offered, claude.Tool{Name: d.Name, Description: d.Description, Schema: schema})
	}
	return offered, nil
}

// step takes one thing from the user: an answer about a new draft, or else a message.
func (c *conversation) step(ctx context.Context) error {
	if c.unseen {
		return c.offerDraft(ctx)
	}
	if c.turns >= c.MaxTurns && c.chat.Unsent() {
		return fmt.Errorf("the conversation has reached its limit of %d turns; start another, or raise --max-turns", c.MaxTurns)
	}
	line, err := c.person.Ask(ctx, "\n>")
	if err != nil {
		return err
	}
	return c.handle(ctx, line)
}

// handle acts on what the user typed. Lines that were pasted with it are part of the message.
func (c *conversation) handle(ctx context.Context, line string) error {
	message := strings.TrimSpace(line + "\n" + c.person.TakeWaiting())
	switch {
	case line == "/quit":
		return prompt.ErrEnded
	case line == "/review" && c.draft == nil:
		c.sayf("There is no draft yet.")
	case line == "/review":
		c.unseen = true
	case strings.HasPrefix(message, "/") && !strings.ContainsAny(message, " \n"):
		c.sayf("The commands are /review and /quit.")
	case len(message) > maxMessageBytes:
		c.sayf("That was not sent: a message may have %d KiB at most.", maxMessageBytes>>10)
	case slices.ContainsFunc(strings.Split(message, "\n"), func(line string) bool { return len(line) > maxLineBytes }):
		c.sayf("That was not sent: the terminal may have cut a long line. Break it into lines of at most %d bytes.", maxLineBytes)
	case message != "":
		c.chat.Say(message)
		return c.consult(ctx)
	default:
		return c.consult(ctx) // This repeats a request that failed, if there is one.
	}
	return nil
}

// consult lets the model reply and call tools, until it waits for the user or has no turns left.
func (c *conversation) consult(ctx context.Context) error {
	for c.chat.Unsent() && c.turns < c.MaxTurns {
		c.turns++
		text := &quotation{screen: c.Screen}
		calls, err := c.chat.Reply(ctx, text)
		text.end()
		c.failure = err
		if _, ok := errors.AsType[claude.Setback](err); ok {
			c.reportSetback(err)
			return nil
		}
		if err != nil {
			return err
		}
		if len(calls) == 0 && !text.begun && !c.unseen {
			c.sayf("The model said nothing.")
		}
		for _, call := range calls {
			if err := c.run(ctx, call); err != nil {
				return err
			}
		}
	}
	return nil
}

func (c *conversation) reportSetback(err error) {
	c.sayf("No answer: %v.", err)
	if c.draft != nil {
		c.sayf("Your draft is kept.")
	}
	if c.chat.Unsent() {
		c.sayf("When the > prompt is back, press Enter there to try again.")
	}
}

// run runs a tool for the model. A call that fails is the model's to correct.
func (c *conversation) run(ctx context.Context, call claude.Call) error {
	result, err := c.Tools.Call(ctx, call.Tool, call.Input)
	switch {
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case err != nil:
		c.chat.Answer(call, err.Error(), true)
		return nil
	}
	c.chat.Answer(call, result.JSON, false)
	switch d := result.Draft; {
	case d == nil:
	case d.Verdict == report.Refuse:
		c.sayf("A draft was refused:")
		c.list(findingLines(d))
	default:
		c.draft, c.unseen = d, true
	}
	return nil
}

// handOver leaves the user with a way to make the draft without the model.
func (c *conversation) handOver() {
	c.sayf("\nNo pull request was opened.")
	if c.draft != nil {
		c.sayf("These commands write the last draft:")
		c.list(commands(c.draft))
	}
}

// sayf prints a line of the program's own. What fills it in may come from anywhere.
func (c *conversation) sayf(format string, args ...any) {
	fmt.Fprintln(c.Screen, printable.Prose(fmt.Sprintf(format, args...)))
}

func (c *conversation) list(lines []string) { fmt.Fprint(c.Screen, indented(lines)) }
