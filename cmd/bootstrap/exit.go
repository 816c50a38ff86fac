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
