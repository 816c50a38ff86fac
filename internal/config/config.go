// Package config reads platform.yaml, fills in its defaults and validates it.
package config

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
)

// Config is a platform.yaml. Keys are the JSON names of the fields.
type Config struct {
	Version         int                 `json:"version"`
	RequiredVersion string              `json:"requiredVersion"`
	Prefix          string              `json:"prefix"`
	Region          string              `json:"region"`
	APIGroup        string              `json:"apiGroup"`
	Organization    *Organization       `json:"organization"`
	CI              *CI                 `json:"ci"`
	State           State               `json:"state"`
	Accounts        map[string]*Account `json:"accounts"`
	Registry        Registry            `json:"registry"`
	Clusters        map[string]*Cluster `json:"clusters"`
	Projects        map[string]*Project `json:"projects"`
	GitOps          *GitOps             `json:"gitops"`
	Crossplane      Crossplane          `json:"crossplane"`
	Terraform       Terraform           `json:"terraform"`

	file      string
	dir       string // absolute
	positions map[string]position
}

// State says where Terraform's state is kept.
type State struct {
	Account string `json:"account"`
	Bucket  string `json:"bucket"`
	Local   string `json:"local"`
}

// Organization says that the accounts are members of one AWS organization.
type Organization struct {
	Role       string `json:"role"`
	AccessRole string `json:"accessRole"`
	ReadRole   string `json:"readRole"`
	Vending    *bool  `json:"vending"`
	Exempt     Exempt `json:"exempt"`
}

// Exempt is what the guardrails let through.
type Exempt struct {
	Principals []string `json:"principals"`
	Accounts   []string `json:"accounts"`
	Resources  []string `json:"resources"`
}

// CI describes the roles that pipelines assume by OIDC.
type CI struct {
	Account       string   `json:"account"`
	Issuer        string   `json:"issuer"`
	PlanSubjects  []string `json:"planSubjects"`
	ApplySubjects []string `json:"applySubjects"`
}

// Account is an AWS account that holds anchors.
type Account struct {
	ID                string            `json:"id"`
	Email             string            `json:"email"`
	OU                string            `json:"ou"`
	Tags              map[string]string `json:"tags"`
	Guardrails        *bool             `json:"guardrails"`
	BlockPublicAccess *bool             `json:"blockPublicAccess"`
	Profile           string            `json:"profile"`
	AccessRole        string            `json:"accessRole"`
	ReadRole          string            `json:"readRole"`
	Region            string            `json:"region"`
	Quotas            Quotas            `json:"quotas"`
	Retired           bool              `json:"retired"`
}

// Quotas are the account's adjustable IAM quotas.
type Quotas struct {
	TrustPolicySize int `json:"trustPolicySize"`
	Roles           int `json:"roles"`
	OIDCProviders   int `json:"oidcProviders"`
}

// Cluster is a Kubernetes cluster that runs Crossplane for one account.
type Cluster struct {
	Account           string     `json:"account"`
	EKS               string     `json:"eks"`
	Issuer            string     `json:"issuer"`
	AdditionalIssuers []string   `json:"additionalIssuers"`
	Thumbprints       []string   `json:"thumbprints"`
	Context           string     `json:"context"`
	Projects          []string   `json:"projects"`
	APIs              []string   `json:"apis"`
	Authors           Authors    `json:"authors"`
	PolicyEngine      string     `json:"policyEngine"`
	Stages            []string   `json:"stages"`
	BaseDomain        string     `json:"baseDomain"`
	CNI               string     `json:"cni"`
	GatewayNamespace  string     `json:"gatewayNamespace"`
	Bucket            Bucket     `json:"bucket"`
	Standby           bool       `json:"standby"`
	Crossplane        Crossplane `json:"crossplane"`
	Retired           bool       `json:"retired"`
}

// Project is the unit of isolation.
type Project struct {
	Namespaces      []string `json:"namespaces"`
	Developers      []string `json:"developers"`
	Envelope        Envelope `json:"envelope"`
	ExistingBuckets []string `json:"existingBuckets"`
	Channel         string   `json:"channel"`
	Clouds          []string `json:"clouds"`
	GCP             *GCP     `json:"gcp"`
	Azure           *Azure   `json:"azure"`
	Retired         bool     `json:"retired"`
}

// Crossplane pins the control plane and says where it comes from.
type Crossplane struct {
	Install   *bool      `json:"install"`
	Namespace string     `json:"namespace"`
	Chart     string     `json:"chart"`
	Registry  string     `json:"registry"`
	Versions  Versions   `json:"versions"`
	Values    HelmValues `json:"values"`
}

// Versions pins Crossplane and its packages.
type Versions struct {
	Crossplane    string `json:"crossplane"`
	ProviderAWS   string `json:"providerAWS"`
	ProviderGCP   string `json:"providerGCP"`
	ProviderAzure string `json:"providerAzure"`
	Function      string `json:"function"`
}

// HelmValues go to a chart that isn't ours, so they have no fixed shape.
type HelmValues map[string]any

// Terraform says which binary runs and where its provider comes from.
type Terraform struct {
	Binary    string `json:"binary"`
	Version   string `json:"version"`
	PluginDir string `json:"pluginDir"`
}

// The APIs that a cluster can offer.
const (
	APIBackupStore = "backupstore"
	APIEnvironment = "environment"
	APIBucket      = "bucket"
)

// The channels of Composition revisions that a project can follow.
const (
	Stable = "stable"
	Canary = "canary"
)

// Hash identifies what the config means; comments and layout don't count.
func (c *Config) Hash() (string, error) {
	data, err := json.Marshal(c)
	if err != nil {
		return "", fmt.Errorf("hash %s: %w", c.file, err)
	}
	return fmt.Sprintf("%x", sha256.Sum256(data)), nil
}

// Path makes a path in the config absolute, from the config file's folder.
func (c *Config) Path(path string) string {
	if path == "" || filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(c.dir, path)
}

// Names returns the keys of one of the config's maps, sorted.
func Names[T any](entries map[string]T) []string {
	return slices.Sorted(maps.Keys(entries))
}
