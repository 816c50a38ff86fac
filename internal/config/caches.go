package config

import (
	"errors"
	"slices"
	"strings"
	"sync"

	"sigs.k8s.io/yaml"

	"refplat.org/bootstrap/charts"
)

type leftOut struct {
	Names []string `json:"names"`
	Why   string   `json:"why"`
}

var caches = sync.OnceValue(func() (caches leftOut) {
	data, err := charts.Files.ReadFile("platform/caches.yaml")
	if err := errors.Join(err, yaml.UnmarshalStrict(data, &caches)); err != nil {
		panic(err) // The file is part of the binary.
	}
	return caches
})

// WhyNotInCatalog says why the catalog leaves out an engine on purpose. It is empty for any other name.
func WhyNotInCatalog(name string) string {
	if slices.Contains(caches().Names, strings.ToLower(name)) {
		return caches().Why
	}
	return ""
}
