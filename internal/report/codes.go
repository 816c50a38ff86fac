package report

import "slices"

// Code names a kind of finding. Scripts match on codes, so none is renamed;
// docs/findings.md explains each.
type Code string

// About a run.
const (
	InvalidConfig     Code = "invalid-config"
	Unreadable        Code = "unreadable"
	ApplyFailed       Code = "apply-failed"
	DestroyNotAllowed Code = "destroy-not-allowed"
	PlanStale         Code = "plan-stale"
)

// About state.
const (
	StateBucketMissing Code = "state-bucket-missing"
	StateBucketChanged Code = "state-bucket-changed"
	StateBucketUnsafe  Code = "state-bucket-unsafe"
	StateMissing       Code = "state-missing"
	StateLocked        Code = "state-locked"
)

// About anchors.
const (
	AnchorMissing      Code = "anchor-missing"
	AnchorUnwanted     Code = "anchor-unwanted"
	NameTaken          Code = "name-taken"
	IdentityChanged    Code = "identity-changed"
	IssuerInvalid      Code = "issuer-invalid"
	AudiencesChanged   Code = "audiences-changed"
	ThumbprintsChanged Code = "thumbprints-changed"
	PolicyChanged      Code = "policy-changed"
	TrustChanged       Code = "trust-changed"
	TagsChanged        Code = "tags-changed"
	PolicyAttached     Code = "policy-attached"
	PolicyDetached     Code = "policy-detached"
	InlinePolicyAdded  Code = "inline-policy-added"
	BoundaryAdded      Code = "boundary-added"
	SessionChanged     Code = "session-length-changed"
	StillInUse         Code = "still-in-use"
)

// About clusters.
const (
	WrongCluster          Code = "wrong-cluster"
	SigningKeyMissing     Code = "signing-key-unpublished"
	ForeignCrossplane     Code = "foreign-crossplane"
	CrossplaneUnusable    Code = "crossplane-unusable"
	ForeignPackage        Code = "foreign-package"
	ForeignComposition    Code = "foreign-composition"
	ForeignProviderConfig Code = "foreign-provider-config"
	VersionRefused        Code = "version-refused"
	ReleaseMissing        Code = "release-missing"
	ReleaseChanged        Code = "release-changed"
	ReleaseUnfinished     Code = "release-unfinished"
	ReleaseUnwanted       Code = "release-unwanted"
	ObjectMissing         Code = "object-missing"
	ObjectChanged         Code = "object-changed"
	ObjectUnwanted        Code = "object-unwanted"
	NotReady              Code = "not-ready"
)

var refusals = []Code{
	InvalidConfig, Unreadable, ApplyFailed, DestroyNotAllowed, PlanStale,
	NameTaken, IdentityChanged, IssuerInvalid, StillInUse,
	WrongCluster, SigningKeyMissing, ForeignCrossplane, CrossplaneUnusable, ForeignPackage, VersionRefused,
}

// Refuses reports whether the finding keeps apply from writing to its target.
func (f Finding) Refuses() bool { return slices.Contains(refusals, f.Code) }
