package report

// ArgoCDMissing is about a cluster that should take its claims from Argo CD, and has none.
const ArgoCDMissing Code = "argocd-missing"

func init() { refusals = append(refusals, ArgoCDMissing) }
