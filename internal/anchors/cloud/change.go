package cloud

import "refplat.org/bootstrap/internal/report"

// Create returns the change that makes a missing anchor.
func Create(resource, widens string, details ...string) report.Change {
	return report.Change{Code: report.AnchorMissing, Resource: resource, Action: report.Create, Step: report.WriteAnchors, Widens: widens, Details: details}
}

// Update returns a change to an anchor, in which these values were found.
func Update(code report.Code, resource, widens string, found ...string) report.Change {
	return report.Change{Code: code, Resource: resource, Action: report.Update, Step: report.WriteAnchors, Widens: widens}.Replacing(found...)
}
