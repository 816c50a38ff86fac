// Package catalog reads the chart's catalog of engines, so that policies and
// packages follow from the same entries as the Composition and its rules.
package catalog

import (
	"sync"

	"go.yaml.in/yaml/v3"

	"refplat.org/bootstrap/charts"
)

// Engine is the part of a catalog entry that anchors and packages depend on.
// An engine's name is its AWS service's.
type Engine struct {
	Name               string `yaml:"-"`
	Kind               string
	ARN                string
	Managed            []string
	Build, Read, Write []string
}

// Engines returns the catalog, by name.
var Engines = sync.OnceValue(func() map[string]Engine {
	var engines map[string]Engine
	data, err := charts.Files.ReadFile("platform/catalog.yaml")
	if err == nil {
		err = yaml.Unmarshal(data, &engines)
	}
	if err != nil {
		panic(err) // The file is part of the binary.
	}
	for name, engine := range engines {
		engine.Name = name
		engines[name] = engine
	}
	return engines
})
