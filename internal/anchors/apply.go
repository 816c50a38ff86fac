package anchors

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/iam"

	"refplat.org/bootstrap/internal/anchors/tf"
	"refplat.org/bootstrap/internal/aws/access"
	"refplat.org/bootstrap/internal/model"
	"refplat.org/bootstrap/internal/report"
	"refplat.org/bootstrap/internal/support/poll"
)

// Job changes one account.
type Job struct {
	Want    model.Account
	Session *access.Session
	Task    *report.Task
	// Approve sees each fresh difference before anything is written, and stops
	// the job by returning an error.
	Approve func(report.Findings) error
}

// settleTime bounds the wait for IAM, whose reads lag behind its writes.
const settleTime = time.Minute

func (j Job) review(ctx context.Context) (*Snapshot, report.Findings, error) {
	got, err := Observe(ctx, j.Session.AWS, j.Want)
	if err != nil {
		return nil, nil, err
	}
	findings := append(Compare(j.Want, got), got.CheckBoundary(j.Want)...)
	return got, findings, j.Approve(findings)
}

// Build creates and updates anchors, through Terraform. It deletes nothing.
func (j Job) Build(ctx context.Context, engine *tf.Engine, backend tf.Backend, env map[string]string) error {
	got, _, err := j.review(ctx)
	if err != nil {
		return err
	}
	files, err := rootFiles(newVariables(j.Want, j.Session.Route, got), backend)
	if err != nil {
		return err
	}
	own := tf.OwnRoot{Files: files, Resources: rootResources, Env: env}
	err = engine.Converge(ctx, j.Task, own, func(changes []tf.Change) error {
		// Terraform read the account later than we did. If our difference is still
		// the approved one, its updates are those, or change only a spelling.
		fresh, findings, err := j.review(ctx)
		if err != nil {
			return err
		}
		got = fresh
		return checkPlan(j.Want, changes, findings)
	})
	if err != nil {
		return err
	}
	if err := j.addAudiences(ctx, got); err != nil {
		return err
	}
	if err := j.addLinkedRoles(ctx, got); err != nil {
		return err
	}
	return j.settle(ctx, report.Create, report.Update)
}

// checkPlan refuses a Terraform plan that goes beyond our own difference.
func checkPlan(want model.Account, changes []tf.Change, findings report.Findings) error {
	missing := map[string]bool{}
	for _, f := range findings {
		missing[f.Resource] = missing[f.Resource] || f.Action == report.Create
	}
	arns := map[[2]string]string{}
	for _, p := range want.Providers {
		arns[[2]string{"aws_iam_openid_connect_provider", p.URL}] = p.ARN
	}
	for _, p := range want.Policies {
		arns[[2]string{"aws_iam_policy", p.Name}] = p.ARN
	}
	for _, r := range want.Roles {
		arns[[2]string{"aws_iam_role", r.Name}] = r.ARN
	}
	for _, c := range changes {
		arn, isAnchor := arns[[2]string{c.Resource.Type, c.Resource.Key}]
		if c.Destroys() || c.Action == "create" && isAnchor && !missing[arn] {
			return fmt.Errorf("terraform would %s %s, which is not in bootstrap's plan; nothing was changed, so run again", c.Action, c.Resource.Address)
		}
	}
	return nil
}

// addAudiences lets us use OIDC providers that someone else made. They stay out
// of Terraform, which would own all of their audiences.
func (j Job) addAudiences(ctx context.Context, got *Snapshot) error {
	for _, p := range j.Want.Providers {
		found, exists := got.providers[p.ARN]
		if !exists || owns(j.Want, found.tags) {
			continue
		}
		for _, audience := range without(p.Audiences, found.audiences) {
			_, err := iam.NewFromConfig(j.Session.AWS).AddClientIDToOpenIDConnectProvider(ctx,
				&iam.AddClientIDToOpenIDConnectProviderInput{OpenIDConnectProviderArn: &p.ARN, ClientID: &audience})
			if err != nil {
				return fmt.Errorf("add an audience to %s: %w", p.ARN, err)
			}
		}
	}
	return nil
}

// settle waits until a fresh read needs none of these actions.
func (j Job) settle(ctx context.Context, actions ...report.Action) error {
	return poll.Within(ctx, settleTime, 4*time.Second, func(ctx context.Context) error {
		got, err := Observe(ctx, j.Session.AWS, j.Want)
		if err != nil && !access.HasCode(err, "NoSuchEntity") {
			return err
		}
		if err != nil {
			return poll.NotYetf("%w", err)
		}
		for _, f := range Compare(j.Want, got) {
			if slices.Contains(actions, f.Action) {
				j.Task.Stepf("waiting for IAM to show the changes")
				return poll.NotYetf("%s still differs: %s", f.Resource, f.Message)
			}
		}
		return nil
	})
}
