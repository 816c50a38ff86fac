package scaffold

import (
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"
	"unicode"

	"refplat.org/bootstrap/internal/claims"
	"refplat.org/bootstrap/internal/report"
	"refplat.org/bootstrap/internal/support/prompt"
)

// Proposal is a draft, and what the gate makes of it.
type Proposal struct {
	claims.Draft
	Report  report.Report
	Effects []claims.Effect
}

// Propose completes a form, in a terminal unless that is nil, and tries its
// draft at the gate. It writes nothing.
func (r Repository) Propose(ctx context.Context, form Form, terminal *prompt.Terminal) (Proposal, error) {
	in := interview{Repository: r, terminal: terminal}
	err := in.complete(ctx, form.Questions())
	if refused, ok := errors.AsType[report.Refusal](err); ok {
		return r.refuse(refused), nil
	}
	platform := claims.NewPlatform(r.config, nil)
	var p Proposal
	for again := true; again && err == nil; {
		p.Draft, err = form.draft(r)
		if err != nil {
			break
		}
		p.Report, p.Effects, err = r.try(ctx, platform, p.Draft)
		if err != nil {
			break
		}
		again, err = in.revise(ctx, p.Report.Targets[0].Findings)
	}
	return p, err
}

// ProposeTogether is Propose for several forms that change one file, with no terminal. Each
// form sees what those before it drafted, and the gate judges the result as one change.
// Each step must pass too, since a person may make them one at a time.
func (r Repository) ProposeTogether(ctx context.Context, forms []Form) (p Proposal, err error) {
	var steps []claims.Draft
	for i, form := range forms {
		in := interview{Repository: r}
		err := in.complete(ctx, form.Questions())
		if refused, ok := errors.AsType[report.Refusal](err); ok {
			return r.refuse(refused), nil
		}
		if err != nil {
			return p, err
		}
		draft, err := form.draft(r)
		if err != nil {
			return p, err
		}
		if i > 0 {
			if draft.Path != r.pending.Path {
				return p, fmt.Errorf("one draft changes one file; draft %s and %s one after the other", r.pending.Path, draft.Path)
			}
			draft.Replaces = r.pending.Replaces
		}
		r.pending, steps = draft, append(steps, draft)
	}
	platform := claims.NewPlatform(r.config, nil)
	p.Draft = r.pending
	p.Report, p.Effects, err = r.try(ctx, platform, p.Draft)
	if err != nil || p.Report.Verdict == report.Refuse {
		return p, err
	}
	return p, checkOrder(ctx, platform, steps[:len(steps)-1])
}

// checkOrder finds a step of an accepted change that the gate would refuse without the steps after it.
func checkOrder(ctx context.Context, platform *claims.Platform, steps []claims.Draft) error {
	for i, step := range steps {
		judged, err := platform.TryAlone(ctx, step)
		if err != nil {
			return err
		}
		if judged.Verdict == report.Refuse {
			return fmt.Errorf("step %d needs a later one; put what it names first, such as a topic before the queues that it feeds", i+1)
		}
	}
	return nil
}

func (r Repository) try(ctx context.Context, platform *claims.Platform, draft claims.Draft) (report.Report, []claims.Effect, error) {
	return platform.Try(ctx, claims.Neighbors{Folder: r.gitops, SeenBy: r.project}, draft)
}

// refuse returns the proposal for answers that are not on offer.
func (r Repository) refuse(why report.Refusal) Proposal {
	result := report.New(report.Target{Kind: report.Claims, Name: r.gitops, Status: report.Differs, Findings: why})
	result.Verdict = report.Refuse
	return Proposal{Report: result, Effects: []claims.Effect{}}
}

// Unanswered is the error for needed answers that nobody could be asked for. It lists their flags and choices.
type Unanswered []string

func (u Unanswered) Error() string {
	return "there is no terminal to ask in; give " + strings.Join(u, ", ")
}

type interview struct {
	Repository
	terminal *prompt.Terminal
	asked    []Question
}

// complete checks the answers that flags gave, and gets the rest. Optional ones
// are asked for only after a needed one was, so that a full command line never waits.
func (in *interview) complete(ctx context.Context, questions []Question) error {
	var missing Unanswered
	for _, q := range questions {
		o := q.Offer(in.Repository)
		needed := !o.optional && len(o.fallback) == 0
		switch {
		case len(q.Answers()) > 0:
			if err := o.accept(q.Answers()); err != nil && len(missing) == 0 {
				return refusal(q, err)
			}
		case needed && !o.open && len(o.Choices) == 0:
			if len(missing) == 0 {
				return refusal(q, errors.New(o.whyNone))
			}
		case needed && in.terminal == nil:
			missing = append(missing, strings.TrimSuffix(fmt.Sprintf("--%s (%s)", q.Flag, o.describe()), " ()"))
		case needed || len(in.asked) > 0 && q.label != "" && !o.skipPrompt:
			in.asked = append(in.asked, q)
			if err := in.ask(ctx, q); err != nil {
				return err
			}
		default:
			q.set(o.fallback)
		}
	}
	if len(missing) > 0 {
		return missing
	}
	return nil
}

// ask asks until the offer takes the answer.
func (in *interview) ask(ctx context.Context, q Question) error {
	o := q.Offer(in.Repository)
	if !o.optional && len(o.fallback) == 0 && len(o.Choices) == 1 {
		o.fallback = o.Choices
	}
	for {
		line, err := in.terminal.Ask(ctx, promptText(q, o))
		if err != nil {
			return fmt.Errorf("nothing was changed: %w", err)
		}
		answers := []string{line}
		if q.List != nil || line == "" {
			answers = strings.FieldsFunc(line, func(r rune) bool { return r == ',' || unicode.IsSpace(r) })
		}
		if len(answers) == 0 {
			answers = o.fallback
		}
		if len(answers) == 0 && !o.optional {
			in.terminal.Say("this needs an answer; Ctrl-C stops with nothing changed")
			continue
		}
		if err := o.accept(answers); err != nil {
			in.terminal.Say(err.Error())
			continue
		}
		q.set(answers)
		return nil
	}
}

func promptText(q Question, o Offer) string {
	text := q.label
	if choices := o.describe(); choices != "" {
		text += " (" + choices + ")"
	}
	switch {
	case len(o.fallback) > 0:
		text += " [" + strings.Join(o.fallback, ", ") + "]"
	case o.optional:
		text += " [none]"
	}
	return text + ":"
}

// revise asks again for a typed answer that the gate refused, so that one mistake
// doesn't lose the other answers. It reports whether the answer changed.
func (in *interview) revise(ctx context.Context, findings []report.Finding) (bool, error) {
	for _, f := range findings {
		key, _, _ := strings.Cut(f.Message, ": ")
		i := slices.IndexFunc(in.asked, func(q Question) bool {
			matches, _ := path.Match(q.field, key) // The patterns are constants.
			return matches
		})
		if i >= 0 && claims.Refused(f) {
			in.terminal.Say(f.Message)
			q, refused := in.asked[i], in.asked[i].Answers()
			err := in.ask(ctx, q)
			return !slices.Equal(refused, q.Answers()), err
		}
	}
	return false, nil
}
