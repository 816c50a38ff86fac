package claims

import (
	"cmp"
	"slices"

	"k8s.io/apimachinery/pkg/util/intstr"

	"refplat.org/bootstrap/internal/config"
)

// Spec is a valid claim's spec, with its defaults. Only the field of the claim's
// kind is set. The XRDs explain each field, and a test holds these types to them.
type Spec struct {
	Store       BackupStore
	Environment Environment
	Bucket      Bucket
}

// BackupStore is the spec of a BackupStore.
type BackupStore struct {
	Project                       string
	RetentionDays, LockDays       int
	KeyID, BucketName, Management string
	Writers                       map[string]Writer
}

// Writer is an app that uses a BackupStore.
type Writer struct {
	Prefix, Access string
	RetentionDays  int
	KeepCurrent    bool
	ListBucket     bool
	ServiceAccount ServiceAccount
}

// ServiceAccount names a Kubernetes service account.
type ServiceAccount struct{ Namespace, Name string }

// Reads reports whether the writer may also list, read and delete.
func (w Writer) Reads() bool { return w.Access == "read-write" }

// observed reports whether the store leaves its bucket as it is.
func (s BackupStore) observed() bool {
	return s.Management == "observe" || s.Management == "" && s.BucketName != ""
}

// RetentionOf returns the days for which a writer's objects are kept.
func (s BackupStore) RetentionOf(w Writer) int { return cmp.Or(w.RetentionDays, s.RetentionDays) }

// Environment is the spec of an XEnvironment.
type Environment struct {
	Team, Product, Stage, Tier string
	Preview                    bool
	Quota                      struct {
		CPU             intstr.IntOrString
		Memory, Storage string
		Pods            int
	}
	Domains   []string
	AllowFrom []string
	Residency struct{ AllowedLocations []string }
	Lifecycle struct{ Phase string }
	Services  map[string]Service
}

// Regulated reports whether the environment's tier is any but the standard one.
func (e Environment) Regulated() bool { return e.Tier != "" && e.Tier != config.StandardTier }

// AccountOf returns the name of a service's service account.
func (e Environment) AccountOf(service string) string {
	return cmp.Or(e.Services[service].ServiceAccount, service)
}

// ServicesOf returns the services that run as a service account, sorted. They share all their access.
func (e Environment) ServicesOf(account string) []string {
	return slices.DeleteFunc(config.Names(e.Services), func(service string) bool { return e.AccountOf(service) != account })
}

// Decommissioning reports whether the environment is on its way out.
func (e Environment) Decommissioning() bool { return e.Lifecycle.Phase == "decommissioning" }

// Resource returns the resource of this name, whichever service has it, or an empty one.
func (e Environment) Resource(name string) Resource {
	for _, service := range config.Names(e.Services) {
		if r, has := e.Services[service].Resources[name]; has {
			return r
		}
	}
	return Resource{}
}

// Engines returns the engine of each resource.
func (e Environment) Engines() (engines []string) {
	for _, service := range e.Services {
		for _, r := range service.Resources {
			engines = append(engines, r.Engine)
		}
	}
	return engines
}

// find returns the resource that is the same one in AWS, and the service that has it.
func (e Environment) find(name string, like Resource) (service string, r Resource, found bool) {
	for _, service := range config.Names(e.Services) {
		if r, has := e.Services[service].Resources[name]; has && r.Engine == like.Engine && r.FIFO() == like.FIFO() {
			return service, r, true
		}
	}
	return "", Resource{}, false
}

// Service is one app of an environment.
type Service struct {
	ServiceAccount, Image string
	Grants                []string
	Uses                  map[string]Access // by the resource's name
	Permissions           struct {
		AWS struct{ PolicyStatements []Statement }
	}
	Resources map[string]Resource
}

// HasRawStatements reports whether the service has IAM statements of its own.
func (s Service) HasRawStatements() bool { return len(s.Permissions.AWS.PolicyStatements) > 0 }

// Statement is a raw IAM statement.
type Statement struct {
	Sid, Effect        string
	Actions, Resources []string
}

// Resource is a service's bucket, queue, topic or table.
type Resource struct {
	Kind, Engine, Class, Isolation string
	Access                         Access
	SubscribesTo                   []string
	Params                         map[string]intstr.IntOrString
}

// FIFO reports whether the resource has the one class that changes its name in AWS.
func (r Resource) FIFO() bool { return r.Class == "fifo" }

// HasDeadLetters reports whether the resource is a queue with a dead-letter queue.
func (r Resource) HasDeadLetters() bool {
	return r.Engine == "sqs" && r.param("maxReceiveCount", "") != ""
}

// Access is what a service may do with a resource. Empty is nothing.
type Access string

// Reads reports whether it includes reading.
func (a Access) Reads() bool { return a == "read" || a == "readwrite" }

// Writes reports whether it includes writing.
func (a Access) Writes() bool { return a == "write" || a == "readwrite" }

// param returns a param's value, or else the fallback.
func (r Resource) param(name, fallback string) string {
	if value, set := r.Params[name]; set {
		return value.String()
	}
	return fallback
}

// Bucket is the spec of a Bucket.
type Bucket struct {
	Parameters          struct{ ACL string }
	CompositionRef      struct{ Name string }
	CompositionSelector struct{ MatchLabels map[string]string }
}
