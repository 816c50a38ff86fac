package report

// Holdings is what status and orphans add to a target.
type Holdings struct{}
