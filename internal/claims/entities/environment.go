package entities

import (
	"fmt"
	"slices"
	"strings"

	"refplat.org/bootstrap/internal/claims"
	"refplat.org/bootstrap/internal/config"
)

// An environment is the source of a product's entities for one stage.
type environment struct {
	source
	spec   claims.Environment
	stores map[string]*Entity // by the resource's name
}

// addEnvironment makes the namespace stand for the environment: it depends on all that the claim owns.
func addEnvironment(s source) {
	e := environment{source: s, spec: s.Spec.Environment, stores: map[string]*Entity{}}
	system := e.owned(System, nameOf(e.Project, e.spec.Product), fmt.Sprintf("The product %s of team %s.", e.spec.Product, e.Project))
	e.system = system.Ref()

	namespace := e.owned(Resource, e.name("namespace"), "The namespace of "+e.where()+".")
	namespace.Metadata.Title = e.Claim.GetName()
	namespace.Spec.Type = "kubernetes-namespace"
	namespace.annotate("stage", e.spec.Stage)
	namespace.annotate("tier", e.spec.Tier)
	namespace.dependOn(e.addKubernetesPolicies()...)
	namespace.dependOn(e.addStores()...)
	for service := range e.spec.Services {
		e.addService(service, namespace)
	}
}

// name returns the name of something that the environment has once in each account.
func (e environment) name(what string, which ...string) string {
	return nameOf(slices.Concat([]string{what, e.Project, e.spec.Product, e.spec.Stage}, which, []string{e.account})...)
}

func (e environment) where() string { return e.Claim.GetName() + " in account " + e.account }

// addKubernetesPolicies adds the admission and network policies.
func (e environment) addKubernetesPolicies() (added []*Entity) {
	for key, object := range e.Objects {
		isManaged := strings.HasSuffix(object.GroupVersionKind().Group, ".upbound.io")
		if isManaged || !strings.HasSuffix(object.GetKind(), "Policy") {
			continue
		}
		// Without the ending, an admission policy has one name under either policy engine.
		name := e.name("kubernetes-policy", strings.TrimSuffix(key, ".policy"))
		policy := e.resource(key, "kubernetes-policy", name, fmt.Sprintf("A %s of %s.", object.GetKind(), e.where()))
		policy.Metadata.Title = object.GetName()
		added = append(added, policy)
	}
	return added
}

// addStores adds every service's resources, and their dead-letter queues.
func (e environment) addStores() (added []*Entity) {
	for _, service := range e.spec.Services {
		for name, r := range service.Resources {
			key := e.keyOf(name, r)
			store := e.resource(key, r.Engine, e.name("store", name), fmt.Sprintf("The resource %s of %s.", name, e.where()))
			if store == nil {
				continue
			}
			e.stores[name] = store
			added = append(added, store)
			if r.HasDeadLetters() {
				letters := e.resource(key+".dlq", r.Engine, e.name("dead-letters", name), fmt.Sprintf("The dead-letter queue for %s of %s.", name, e.where()))
				store.dependOn(letters)
				added = append(added, letters)
			}
		}
	}
	for name, store := range e.stores {
		for _, topic := range e.spec.Resource(name).SubscribesTo {
			store.dependOn(e.stores[topic])
		}
	}
	return added
}

// keyOf returns the key of a resource's main object. A user's engine may give each of its objects a part, and then it is the first.
func (e environment) keyOf(name string, r claims.Resource) string {
	stem := r.Engine + "." + name
	for _, key := range config.Names(e.Objects) {
		if key == stem || strings.HasPrefix(key, stem+".") {
			return key
		}
	}
	return stem
}

func (e environment) addService(service string, namespace *Entity) {
	product := e.spec.Product
	repository := e.resource("repository."+service, "ecr-repository", nameOf("repository", e.Project, product, service),
		fmt.Sprintf("The images of %s, for every stage of %s.", service, product))

	// Services that share a service account share their access.
	var reached []*Entity
	for _, sharer := range e.spec.ServicesOf(e.spec.AccountOf(service)) {
		reached = append(reached, e.storesOf(sharer)...)
	}
	role, policy := e.identity(service, func(what string) string { return e.name(what, service) }, reached...)
	namespace.dependOn(repository, role, policy)

	component := e.owned(Component, nameOf(e.Project, product, service), fmt.Sprintf("The service %s of %s.", service, product))
	component.Spec.Type = "service"
	component.raiseLifecycle(e.lifecycle())
	component.dependOn(namespace, repository, role)
	component.dependOn(e.storesOf(service)...)
}

// storesOf returns a service's own resources, and those that it uses.
func (e environment) storesOf(service string) (stores []*Entity) {
	s := e.spec.Services[service]
	for _, name := range slices.Concat(config.Names(s.Resources), config.Names(s.Uses)) {
		stores = append(stores, e.stores[name])
	}
	return stores
}

func (e environment) lifecycle() Lifecycle {
	switch {
	case e.spec.Decommissioning():
		return deprecated
	case e.spec.Stage == "prod":
		return production
	}
	return experimental
}
