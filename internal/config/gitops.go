package config

// GitOps says from where Argo CD delivers claims.
type GitOps struct {
	Repository string `json:"repository" default:"required" doc:"The URL of the repository that holds gitops/."`
	Revision   string `json:"revision" default:"main" doc:"The branch, tag or commit to deliver."`
}

func (c *Checker) validateGitOps() {}

func (c *Config) setGitOpsDefaults() {}
