package scaffold

import (
	"cmp"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"refplat.org/bootstrap/internal/catalog"
	"refplat.org/bootstrap/internal/claims"
	"refplat.org/bootstrap/internal/claims/yamledit"
	"refplat.org/bootstrap/internal/config"
	"refplat.org/bootstrap/internal/support/recast"
)

// Resource is the form for one more resource in an environment that exists.
type Resource struct {
	team, product, stage, service string
	name, engine, class, access   string
	params, topics, users         []string
}

const (
	noEnvironment    = "the team has no such environment; make one with `bootstrap new environment`"
	orNewEnvironment = ", or make that environment first"
	readAccess       = "read"
	dedicated        = "dedicated"
)

var accesses = []string{readAccess, "write", "readwrite"}

// Questions implements Form.
func (s *Resource) Questions() []Question {
	return []Question{
		teamQuestion(&s.team),
		{Flag: "product", Usage: "the environment's product, by `NAME`", Text: &s.product, label: "Product", offer: s.offerProducts},
		{Flag: "stage", Usage: "the environment's `STAGE`", Text: &s.stage, label: "Stage", offer: s.offerStages},
		{
			Flag: "service", Usage: "the `NAME` of the service that uses it; a new one is added", Text: &s.service,
			label: "Service, or a new one's name", field: "spec.services", offer: s.offerServices,
		},
		{Flag: "name", Usage: "the resource's `NAME`", Text: &s.name, label: "Resource's name", field: "spec.services.*.resources", offer: s.offerNames},
		{Flag: "engine", Usage: "the `ENGINE`, among those that the envelope allows", Text: &s.engine, label: "Engine", offer: s.offerEngines},
		{Flag: "class", Usage: "one of the engine's classes, by `NAME` (default: its first)", Text: &s.class, label: "Class", offer: s.offerClasses},
		{
			Flag: "access", Usage: "the service's `ACCESS`: read (default), write or readwrite; a database has only readwrite", Text: &s.access,
			label: "Access", offer: s.offerAccess,
		},
		{
			Flag: "param", Usage: "the engine's settings, each as `NAME=VALUE`", List: &s.params,
			label: "Settings", field: "spec.services.*.params*", offer: s.offerParams,
		},
		{
			Flag: "subscribes-to", Usage: "for a queue, the environment's topics that feed it, by `NAME`", List: &s.topics,
			label: "Topics that feed it", field: "spec.services.*.subscribesTo*", offer: s.offerTopics,
		},
		{
			Flag: "used-by", Usage: "other services that use it, each as `SERVICE=ACCESS`", List: &s.users,
			label: "Other services that use it", field: "spec.services.*.uses*", offer: s.offerUsers,
		},
	}
}

// environments returns one segment of <team>/<product>/<stage> for each of the
// team's environments, of one product or with "" of any.
func (s *Resource) environments(r Repository, product string, segment int) []string {
	folder := r.stem(config.APIEnvironment)
	pattern := path.Join(cmp.Or(s.team, "*"), cmp.Or(product, "*"), "*")
	files, _ := fs.Glob(os.DirFS(folder), pattern) // A malformed name has none.
	pending := filepath.ToSlash(strings.TrimPrefix(r.pending.Path, folder+string(filepath.Separator)))
	if matches, _ := path.Match(pattern, pending); matches {
		files = append(files, pending)
	}
	return gather(files, func(file string) []string {
		names := strings.Split(strings.TrimSuffix(file, path.Ext(file)), "/")
		if len(names) != 3 || r.fileAt(r.stem(config.APIEnvironment, names...)) == "" {
			return nil
		}
		return names[segment : segment+1]
	})
}

func (s *Resource) offerProducts(r Repository) Offer {
	return Offer{Choices: s.environments(r, "", 1), whyNone: noEnvironment, otherwise: orNewEnvironment}
}

func (s *Resource) offerStages(r Repository) Offer {
	return Offer{Choices: s.environments(r, s.product, 2), whyNone: noEnvironment, otherwise: orNewEnvironment, check: func(stage string) error {
		_, err := s.read(r, stage)
		return err
	}}
}

// existing is an environment's file, and the names in it.
type existing struct {
	path  string
	text  []byte
	claim struct {
		Spec struct {
			Team     string
			Services map[string]struct {
				Resources map[string]struct{ Engine string }
			}
		}
	}
}

func (s *Resource) read(r Repository, stage string) (e existing, err error) {
	// While an earlier answer is missing, these have not been checked yet.
	if err := cmp.Or(oneSegment(s.product), oneSegment(stage)); err != nil {
		return e, err
	}
	e.path = r.fileAt(r.stem(config.APIEnvironment, s.team, s.product, stage))
	e.text, err = r.readFile(e.path)
	if err != nil {
		return e, err
	}
	documents, err := config.ParseDocuments(e.path, e.text)
	if err != nil {
		return e, err
	}
	if len(documents) != 1 {
		return e, fmt.Errorf("%s holds %d documents, and must hold one environment and nothing else", e.path, len(documents))
	}
	if recast.Into(documents[0].Value, &e.claim) != nil {
		return e, fmt.Errorf("%s holds no valid environment; fix what `bootstrap validate %[1]s` finds", e.path)
	}
	if r.project != "" && e.claim.Spec.Team != r.project {
		return existing{}, fmt.Errorf("%s holds no environment of this team; fix what `bootstrap validate %[1]s` finds", e.path)
	}
	return e, nil
}

func (s *Resource) offerServices(r Repository) Offer {
	e, _ := s.read(r, s.stage) // The stage's check reports a failure.
	return Offer{Choices: config.Names(e.claim.Spec.Services), open: true}
}

func (s *Resource) offerNames(r Repository) Offer {
	e, _ := s.read(r, s.stage) // The stage's check reports a failure.
	return Offer{open: true, check: func(name string) error {
		for _, service := range config.Names(e.claim.Spec.Services) {
			if _, taken := e.claim.Spec.Services[service].Resources[name]; taken {
				return fmt.Errorf("service %s has a resource %s already; choose another name, or to share it, add it to the other service's uses in %s", service, name, e.path)
			}
		}
		return nil
	}}
}

func (s *Resource) offerEngines(r Repository) Offer {
	return Offer{
		Choices: r.allowed(s.team, func(envelope config.Envelope) []string { return envelope.Resources.AllowedEngines }),
		whyNone: "the team's allowedEngines is empty; ask the platform team to add one",
		whyNot:  config.WhyNotInCatalog,
	}
}

// engines returns the chosen engine, or before that choice all on offer.
func (s *Resource) engines(r Repository) (engines []catalog.Engine) {
	for _, name := range s.offerEngines(r).Choices {
		if s.engine == "" || s.engine == name {
			engines = append(engines, r.config.Catalog()[name])
		}
	}
	return engines
}

func (s *Resource) offerClasses(r Repository) Offer {
	classes := gather(s.engines(r), func(e catalog.Engine) []string { return e.Classes })
	return Offer{Choices: classes, optional: true, fallback: classes[:min(1, len(classes))], skipPrompt: len(classes) == 1}
}

func (s *Resource) offerAccess(r Repository) Offer {
	if engines := s.engines(r); len(engines) == 1 && engines[0].Access != "" {
		only := []string{engines[0].Access}
		return Offer{Choices: only, fallback: only, skipPrompt: true}
	}
	return Offer{Choices: accesses, fallback: []string{readAccess}}
}

func (s *Resource) offerParams(r Repository) Offer {
	o := Offer{open: true, optional: true}
	var hints []string
	for _, engine := range s.engines(r) {
		for _, name := range config.Names(engine.Params) {
			hint := name + "=TEXT"
			if p := engine.Params[name]; p.Numeric() {
				hint = fmt.Sprintf("%s=%d..%d", name, p.Min, p.Max)
			}
			o.Choices = append(o.Choices, name+"=")
			hints = append(hints, hint)
		}
	}
	o.hint = strings.Join(hints, ", ")
	o.skipPrompt = len(hints) == 0
	o.check = func(param string) error {
		name, value, _ := strings.Cut(param, "=")
		if value == "" || !slices.Contains(o.Choices, name+"=") {
			return fmt.Errorf("%q is not a setting of %s, which takes %s", param, s.engine, cmp.Or(o.hint, "none"))
		}
		return nil
	}
	return o
}

func (s *Resource) offerTopics(r Repository) Offer {
	e, _ := s.read(r, s.stage) // The stage's check reports a failure.
	var topics []string
	for _, service := range e.claim.Spec.Services {
		for name, resource := range service.Resources {
			if resource.Engine == "sns" {
				topics = append(topics, name)
			}
		}
	}
	slices.Sort(topics)
	// The gate says why another name won't do.
	return Offer{Choices: topics, open: true, optional: true, skipPrompt: s.engine != "sqs" || len(topics) == 0}
}

func (s *Resource) offerUsers(r Repository) Offer {
	others := slices.DeleteFunc(s.offerServices(r).Choices, func(service string) bool { return service == s.service })
	o := Offer{open: true, optional: true, skipPrompt: true}
	for _, service := range others {
		o.Choices = append(o.Choices, service+"=")
	}
	o.check = func(pair string) error {
		service, access, _ := strings.Cut(pair, "=")
		switch {
		case service == s.service:
			return fmt.Errorf("%s owns the resource; give its access with --access", service)
		case !slices.Contains(others, service):
			return fmt.Errorf("the environment has no service %q; its others are: %s", service, cmp.Or(strings.Join(others, ", "), "none"))
		case !slices.Contains(accesses, access):
			return fmt.Errorf("%q is not valid; write %s=ACCESS, with read, write or readwrite", pair, service)
		}
		return nil
	}
	return o
}

func (s *Resource) draft(r Repository) (claims.Draft, error) {
	engine := r.config.Catalog()[s.engine]
	resource := yamledit.Flow().Set("kind", yamledit.Text(engine.Kind)).Set("engine", yamledit.Text(s.engine)).
		Set("class", yamledit.Text(s.class)).Set("access", yamledit.Text(s.access))
	if r.config.Projects[s.team].Envelope.Resources.IsolationFloor == dedicated {
		resource.Set("isolation", yamledit.Text(dedicated))
	}
	values := map[string]string{}
	for _, param := range s.params {
		name, value, _ := strings.Cut(param, "=")
		values[name] = value // The last one counts, as with any flag.
	}
	params := yamledit.Flow()
	for _, name := range config.Names(values) {
		if engine.Params[name].Numeric() {
			params.Set(name, yamledit.Number(values[name]))
		} else {
			params.Set(name, yamledit.Text(values[name]))
		}
	}
	e, err := s.read(r, s.stage)
	if err != nil {
		return claims.Draft{}, err
	}
	resource.Optional("subscribesTo", yamledit.List(s.topics)).Optional("params", params.Node)
	text, err := yamledit.Insert(e.path, e.text, []string{"spec", "services", s.service, "resources", s.name}, resource.Node)
	if err != nil {
		return claims.Draft{}, err
	}
	for _, pair := range s.users {
		service, access, _ := strings.Cut(pair, "=")
		text, err = yamledit.Insert(e.path, text, []string{"spec", "services", service, "uses", s.name}, yamledit.Text(access))
		if err != nil {
			return claims.Draft{}, err
		}
	}
	return claims.Draft{Path: e.path, Text: text, Replaces: e.text}, nil
}
