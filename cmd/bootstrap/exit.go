package main

import (
	"fmt"

	"refplat.org/bootstrap/internal/report"
)

// Exit statuses, as Terraform's. Failing outranks finding.
const (
	exitOK     = 0
	exitFailed = 1
	exitFound  = 2
)

// exitError ends a command whose output has already said why.
type exitError int

func (e exitError) Error() string { return fmt.Sprintf("exit status %d", int(e)) }

// outcome turns a printed report into the command's result.
func outcome(r report.Report, found func(report.Finding) bool) error {
	switch {
	case r.Failed():
		return exitError(exitFailed)
	case r.Any(found):
		return exitError(exitFound)
	}
	return nil
}

// conclude prints a report, and turns it into the command's result.
func (a *app) conclude(r report.Report, found func(report.Finding) bool) error {
	if err := a.print(r); err != nil {
		return err
	}
	return outcome(r, found)
}

// warns is true of a warning, or worse, that remains.
func warns(f report.Finding) bool { return !f.Applied && f.Severity.AtLeast(report.Warning) }
