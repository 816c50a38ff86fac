package config

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"path/filepath"
	"reflect"
	"slices"
	"sync"

	"refplat.org/bootstrap/charts"
	"refplat.org/bootstrap/internal/catalog"
)

const (
	mostEngines       = 15
	largestEngineFile = MiB / 64
)

// defaultEngines are listed, so that adding one of ours doesn't widen anyone's policies.
var defaultEngines = []string{"dynamodb", "s3", "sns", "sqs"}

// reservedEngineNames start the names of our own templates, and the keys of what they compose.
var reservedEngineNames = []string{"access", "association", "bucket", "engine", "environment", "outputs", "repository", "role", "tags", "viewer", "workload"}

// Catalog returns the engines that the config has: the default ones, the user's own,
// and any other of ours that an envelope lists.
func (c *Config) Catalog() catalog.Catalog { return c.catalog }

// BuiltInEngines returns every engine of ours.
var BuiltInEngines = sync.OnceValue(func() catalog.Catalog {
	const folder = "platform/engines"
	engines, c := catalog.Catalog{}, newChecker(folder)
	entries, err := charts.Files.ReadDir(folder)
	for _, entry := range entries {
		engines[entry.Name()] = c.readEngine("engines", path.Join(folder, entry.Name()), func(file string) (string, error) {
			data, err := charts.Files.ReadFile(file)
			return string(data), err
		})
	}
	if err := errors.Join(err, c.err()); err != nil {
		panic(err) // The files are part of the binary.
	}
	return engines
})

// EngineKey returns the key under which the problems of an engine's files are reported.
func EngineKey(name string) string { return "engines." + name }

func (c *Checker) validateAllowedEngine(key, name string) {
	known := maps.Clone(BuiltInEngines())
	maps.Copy(known, c.catalog)
	if why := WhyNotInCatalog(name); why != "" && !known.Has(name) {
		c.Failf(key, "the catalog has no %s; %s", name, why)
	}
	c.oneOf(Names(known))(key, name)
}

func (c *Checker) loadEngines() {
	listed := slices.Clone(defaultEngines)
	for _, p := range c.Projects {
		listed = append(listed, p.Envelope.Resources.AllowedEngines...)
	}
	c.catalog = BuiltInEngines().Only(listed)
	if len(c.Engines) > mostEngines {
		c.Failf("engines", "%d engines, and a config may have %d", len(c.Engines), mostEngines)
		return
	}
	for i, folder := range c.Engines {
		c.loadEngine(Item("engines", i), folder)
	}
}

// CheckEngineName says why a name can't be that of a user's engine.
func CheckEngineName(name string) error {
	if BuiltInEngines().Has(name) {
		return fmt.Errorf("%s is built in, and can't be replaced; list it in an envelope's allowedEngines", name)
	}
	if slices.Contains(reservedEngineNames, name) {
		return fmt.Errorf("%s is a name that bootstrap uses, and no AWS service's; %s", name, engineNameAdvice)
	}
	return engineNameForm.check(name)
}

func (c *Checker) loadEngine(key, folder string) {
	clean, err := insideFolder(folder, "engine")
	if err != nil {
		c.Failf(key, "%v", err)
		return
	}
	name := path.Base(clean)
	switch {
	case name == catalog.EntryFile:
		c.Failf(key, "name the engine's folder, %s, and not the file in it", path.Dir(clean))
	case c.catalog[name].IsOwn():
		c.Failf(key, "%s is also the name of %s; a service has one engine", name, c.catalog[name].Folder)
	}
	if err := CheckEngineName(name); err != nil {
		c.Failf(key, "%v", err)
	}
	if c.Faulty(key) {
		return
	}
	folder = filepath.Join(filepath.Dir(c.file), clean)
	engine := c.readEngine(key, folder, func(file string) (string, error) { return ReadText(file, largestEngineFile) })
	engine.Folder = folder
	c.catalog[name] = engine
}

// readEngine reads an engine's folder, whether it is ours or the user's. The key is the one that names the folder.
func (c *Checker) readEngine(key, folder string, read func(file string) (string, error)) catalog.Engine {
	engine := catalog.Engine{Name: path.Base(folder)}
	part := newChecker(path.Join(folder, catalog.EntryFile))
	entry, err := read(part.file)
	if err == nil {
		engine.Template, err = read(path.Join(folder, catalog.TemplateFile))
	}
	if errors.Is(err, fs.ErrNotExist) {
		c.Failf(key, "%v; an engine's folder holds %s and %s, which `bootstrap new engine` writes", err, catalog.EntryFile, catalog.TemplateFile)
	}
	if err != nil {
		c.Failf(key, "%v", err)
		c.faulty[EngineKey(engine.Name)] = true
		return engine
	}
	if root := part.parseYAML([]byte(entry), "start from what `bootstrap new engine` writes"); root != nil {
		part.positions[EngineKey(engine.Name)] = at(root)
		part.decode(root, EngineKey(engine.Name), reflect.ValueOf(&engine.Entry).Elem())
		part.validateEntry(EngineKey(engine.Name), engine.Entry)
	}
	part.expanded, part.compared = c.expanded, c.compared
	c.merge(part)
	if len(part.problems) > 0 {
		c.faulty[EngineKey(engine.Name)] = true // Later checks would only repeat these problems.
	}
	return engine
}
