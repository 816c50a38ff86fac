package tools

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"refplat.org/bootstrap/internal/claims"
	"refplat.org/bootstrap/internal/claims/scaffold"
	"refplat.org/bootstrap/internal/config"
	"refplat.org/bootstrap/internal/report"
)

// Draft is one file of claims that is not written, and what the gate makes of it.
// A refused one has little more than its verdict and findings.
type Draft struct {
	Input    json.RawMessage `json:"-"` // what makes this draft again
	Change   claims.Draft    `json:"-"` // the bytes to write, and those that they replace
	Subjects []string        `json:"-"` // what was asked for, each as in "uploads (s3)"

	Verdict  report.Verdict  `json:"verdict"`
	Findings []Finding       `json:"findings,omitempty"`
	File     string          `json:"file,omitempty"` // from the config's folder
	Text     string          `json:"text,omitempty"`
	Effects  []claims.Effect `json:"effects,omitempty"`
	Costs    []string        `json:"costs,omitempty"`
	Access   []string        `json:"access,omitempty"`
	Cautions []string        `json:"cautions,omitempty"`
	Steps    []Step          `json:"steps,omitempty"`
}

// Finding is a reason for the gate's verdict.
type Finding struct {
	Code    report.Code `json:"code"`
	Where   string      `json:"where"`
	Message string      `json:"message"`
}

// Step is one request of a draft, in the two ways that a person can make it.
type Step struct {
	Command string `json:"command"`
	Link    string `json:"link,omitempty"` // to Backstage's form, if that can say the same
}

// Draft is the tool of that name.
func (s *Set) Draft(ctx context.Context, input json.RawMessage) (*Draft, error) {
	in, err := decode[draftInput](input)
	if err != nil {
		return nil, err
	}
	requests, err := in.requests(s.options.Team)
	if err != nil {
		return nil, err
	}
	v, err := s.load()
	if err != nil {
		return nil, err
	}
	p, err := v.propose(ctx, requests)
	if err != nil {
		return nil, err
	}
	d := &Draft{Input: input, Change: p.Draft, Verdict: p.Report.Verdict, File: v.relative(p.Path), Text: config.PlainText(p.Text), Effects: p.Effects}
	for _, target := range p.Report.Targets {
		for _, f := range target.Findings {
			d.Findings = append(d.Findings, Finding{Code: f.Code, Where: v.relative(f.Resource), Message: v.relative(f.Message)})
		}
	}
	if d.Verdict == report.Refuse {
		return d, nil
	}
	return d, s.describe(d, v, requests)
}

// describe adds to an accepted draft what a person needs in order to judge it, and to make it.
func (s *Set) describe(d *Draft, v view, requests []request) error {
	var services []string
	for _, r := range requests {
		explained := r.kind.explain(v, r.answers())
		d.Subjects = append(d.Subjects, explained.subject)
		d.Costs = append(d.Costs, explained.subject+": "+explained.cost)
		d.Access = append(d.Access, explained.access...)
		services = append(services, explained.services...)
		if c, ok := r.form.(scaffold.Cautioner); ok && c.Caution() != "" {
			d.Cautions = append(d.Cautions, c.Caution())
		}
		link, err := r.link(v, s.portal)
		if err != nil {
			return err
		}
		d.Steps = append(d.Steps, Step{Command: r.command(s.options.File), Link: link})
	}
	shared, err := explainSharing(d.Change, services)
	d.Access = append(d.Access, shared...)
	return err
}

func (v view) propose(ctx context.Context, requests []request) (scaffold.Proposal, error) {
	var forms []scaffold.Form
	for _, r := range requests {
		forms = append(forms, r.form)
	}
	p, err := v.repository.ProposeTogether(ctx, forms)
	if missing, ok := errors.AsType[scaffold.Unanswered](err); ok {
		return p, fmt.Errorf("the request also needs %s", strings.ReplaceAll(strings.Join(missing, ", "), "--", ""))
	}
	if err != nil && ctx.Err() == nil {
		return p, errors.New(v.relative(err.Error()))
	}
	return p, err
}
