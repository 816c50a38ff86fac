package main

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"refplat.org/bootstrap/internal/claims"
	"refplat.org/bootstrap/internal/claims/scaffold"
	"refplat.org/bootstrap/internal/config"
	"refplat.org/bootstrap/internal/report"
	"refplat.org/bootstrap/internal/support/prompt"
)

func (a *app) newCommand() *cobra.Command {
	cmd := group("new", "Write a claim under gitops/ from flags or prompts, or an engine",
		a.formCommand(&scaffold.Environment{}, &cobra.Command{
			Use:   "environment",
			Short: "Write the claim for one product at one stage",
			Long:  "Write gitops/environments/TEAM/PRODUCT/STAGE.yaml. It needs --team, --product and\n--stage, and never overwrites a claim.",
			Example: `  bootstrap new environment
  bootstrap new environment --team alpha --product cart --stage dev --service api,worker
  bootstrap new environment --team alpha --product cart --stage test --tier pci --dry-run`,
		}),
		a.formCommand(&scaffold.Resource{}, &cobra.Command{
			Use:   "resource",
			Short: "Add a bucket, queue, database or other resource to an environment",
			Long: `Add a resource to a service in an environment's file. It needs --team, --product,
--stage, --service, --name and --engine. The file keeps its comments, layout, line
ends and encoding, and no resource is replaced.`,
			Example: `  bootstrap new resource
  bootstrap new resource --team alpha --product shop --stage dev --service storefront \
    --name orders --engine sqs --class fifo --access readwrite --param visibilityTimeoutSeconds=60`,
		}),
		a.formCommand(&scaffold.BackupStore{}, &cobra.Command{
			Use:   "backupstore",
			Short: "Write the claim for a backup store, with its first writer",
			Long: `Write gitops/backupstores/PROJECT/CLUSTER/NAME.yaml. It needs --project, --name,
--retention-days, --writer and --service-account, and never overwrites a claim.

Objects expire by their age. A tool that keeps a repository and prunes it for itself,
such as restic or Kopia, needs --access read-write, --keep-current and --list-bucket.`,
			Example: "  bootstrap new backupstore --project gitea --name dumps --retention-days 7 --writer dump --service-account backup",
		}),
		a.formCommand(&scaffold.Bucket{}, &cobra.Command{
			Use:     "bucket",
			Short:   "Write the claim for a bucket on AWS, GCP or Azure",
			Long:    "Write gitops/buckets/PROJECT/CLUSTER/NAME.yaml. It needs --project and --name, and\nnever overwrites a claim.",
			Example: "  bootstrap new bucket --project shop --name invoices --cloud gcp",
		}),
		a.newEngineCommand(),
	)
	cmd.Long = "Write a claim under gitops/, beside the config. It works offline.\n\n" + formHelp
	return cmd
}

const formHelp = `In a terminal it asks for what is missing, and offers only what the config allows.
It runs the gate, then says what the claim will create and whether it needs review.
A refused request changes nothing, and gives exit status 2.`

// formCommand gives a command a form's flags, and its work.
func (a *app) formCommand(form scaffold.Form, cmd *cobra.Command) *cobra.Command {
	var dryRun bool
	cmd.Long += "\n\n" + formHelp
	cmd.Args, cmd.ValidArgsFunction = cobra.NoArgs, cobra.NoFileCompletions
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		a.format.value = a.listFormat.value // A broken config is reported in this format too.
		return a.submit(cmd.Context(), form, dryRun)
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	for _, q := range form.Questions() {
		switch {
		case q.Switch != nil:
			flags.BoolVar(q.Switch, q.Flag, false, q.Usage)
			continue
		case q.List != nil:
			flags.Var((*list)(q.List), q.Flag, q.Usage)
		default:
			flags.StringVar(q.Text, q.Flag, "", q.Usage)
		}
		cobra.CheckErr(cmd.RegisterFlagCompletionFunc(q.Flag, a.completeAnswer(q)))
	}
	flags.BoolVar(&dryRun, "dry-run", false, "print the file, and write nothing")
	flags.VarP(&a.listFormat, "output", "o", "the result's format")
	return cmd
}

func (a *app) completeAnswer(q scaffold.Question) cobra.CompletionFunc {
	return func(*cobra.Command, []string, string) ([]cobra.Completion, cobra.ShellCompDirective) {
		cfg, err := a.load()
		if err != nil {
			return nil, cobra.ShellCompDirectiveNoFileComp
		}
		choices, directive := q.Offer(scaffold.Beside(a.file, cfg)).Choices, cobra.ShellCompDirectiveNoFileComp
		if len(choices) > 0 && strings.HasSuffix(choices[0], "=") {
			directive |= cobra.ShellCompDirectiveNoSpace
		}
		return choices, directive
	}
}

func (a *app) submit(ctx context.Context, form scaffold.Form, dryRun bool) error {
	cfg, err := a.load()
	if err != nil {
		return err
	}
	var person *prompt.Terminal
	if a.hasPerson() {
		person = prompt.New(a.stdin, a.stderr)
	}
	p, err := scaffold.Beside(a.file, cfg).Propose(ctx, form, person)
	if err != nil {
		return err
	}
	written := !dryRun && p.Report.Verdict != report.Refuse
	if written {
		if err := writeDraft(p.Draft); err != nil {
			return err
		}
	}
	if err := a.printProposal(p, written); err != nil {
		return err
	}
	if c, ok := form.(scaffold.Cautioner); ok && p.Report.Verdict != report.Refuse && c.Caution() != "" {
		a.progress.Notef("%s", c.Caution())
	}
	return outcome(p.Report, claims.Refused)
}

func writeDraft(d claims.Draft) error {
	if d.Replaces == nil {
		return createFile(d.Path, d.Text)
	}
	now, err := config.ReadFile(d.Path)
	if err != nil {
		return err
	}
	if !bytes.Equal(now, d.Replaces) {
		return fmt.Errorf("%s changed while the gate ran, so it is left alone; run the command again", d.Path)
	}
	return writeFile(d.Path, d.Text)
}

func (a *app) printProposal(p scaffold.Proposal, written bool) error {
	text := config.PlainText(p.Text)
	if a.format.value == report.JSON {
		enc := json.NewEncoder(a.stdout)
		enc.SetIndent("", "  ")
		return enc.Encode(struct {
			report.Report
			File    string          `json:"file,omitempty"`
			Text    string          `json:"text,omitempty"`
			Written bool            `json:"written"`
			Objects []claims.Effect `json:"objects"`
		}{p.Report, p.Path, text, written, p.Effects})
	}
	switch {
	case p.Report.Verdict == report.Refuse:
		fmt.Fprint(a.stdout, "Nothing was written.\n\n")
	case !written:
		fmt.Fprintf(a.stdout, "Would write %s:\n\n%s\n\n", p.Path, strings.TrimRight(text, "\n"))
	case p.Replaces == nil:
		fmt.Fprintf(a.stdout, "Wrote %s. Commit it, and open a pull request.\n\n", p.Path)
	default:
		fmt.Fprintf(a.stdout, "Edited %s. Commit it, and open a pull request.\n\n", p.Path)
	}
	fmt.Fprint(a.stdout, claims.DescribeEffects(p.Effects))
	return a.print(p.Report)
}
