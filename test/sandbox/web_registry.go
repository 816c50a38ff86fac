package sandbox

import (
	"archive/tar"
	"bytes"
	"crypto/sha256"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// The hosts that serve Crossplane's chart and packages.
const (
	// ChartHost has the Helm repository /stable.
	ChartHost = "charts.crossplane.io"
	// RegistryHost has the packages, under crossplane-contrib/.
	RegistryHost = "xpkg.crossplane.io"
	// MirrorHost has the same packages, the Helm repository /charts, and the
	// chart as the OCI artifact charts/crossplane.
	MirrorHost = "mirror.example.com"
)

// registry is a read-only stand-in for Helm repositories and OCI registries.
type registry struct {
	crds string
	// Packing takes a moment, and many tests never ask for a chart or package.
	content func() (content, error)
}

// content holds answers by host and path.
type content map[string]reply

func newRegistry(tools, crds string) *registry {
	return &registry{crds: crds, content: sync.OnceValues(func() (content, error) {
		c := content{}
		if err := c.addCharts(tools); err != nil {
			return nil, fmt.Errorf("pack Crossplane's chart: %w", err)
		}
		if err := c.addPackages(crds); err != nil {
			return nil, fmt.Errorf("pack Crossplane's packages: %w", err)
		}
		return c, nil
	})}
}

// RealSchemas reports whether providers bring the real CRDs, from the folder that
// PROVIDER_CRDS names. Otherwise their kinds accept any field.
func (w *Web) RealSchemas() bool { return w.registry.crds != "" }

func (r *registry) answer(req WebRequest) reply {
	if req.Host == ChartHost || req.Host == RegistryHost || req.Host == MirrorHost {
		c, err := r.content()
		if err != nil {
			return reply{status: http.StatusInternalServerError, body: []byte(err.Error())}
		}
		if answer, ok := c[req.Host+req.Path]; ok {
			return answer
		}
	}
	return jsonReply(http.StatusNotFound, object{"errors": []object{{"code": "MANIFEST_UNKNOWN", "message": "not found"}}})
}

func (c content) add(location, mediaType string, body []byte) {
	c[location] = reply{http.StatusOK, http.Header{
		"Content-Type":          {mediaType},
		"Content-Length":        {strconv.Itoa(len(body))},
		"Docker-Content-Digest": {digestOf(body)},
	}, body}
}

// blob is a part of an OCI artifact.
type blob struct {
	mediaType string
	body      []byte
}

// artifact is an OCI image or chart with a single layer.
type artifact struct{ config, layer blob }

// addRepository serves artifacts, given by tag, as the distribution API does.
func (c content) addRepository(host, name string, artifacts map[string]artifact) {
	const manifestType = "application/vnd.oci.image.manifest.v1+json"
	base := host + "/v2/" + name
	describe := func(b blob) object {
		c.add(base+"/blobs/"+digestOf(b.body), "application/octet-stream", b.body)
		return object{"mediaType": b.mediaType, "digest": digestOf(b.body), "size": len(b.body)}
	}
	for tag, a := range artifacts {
		manifest := mustJSON(object{
			"schemaVersion": 2, "mediaType": manifestType,
			"config": describe(a.config), "layers": []object{describe(a.layer)},
		})
		c.add(base+"/manifests/"+tag, manifestType, manifest)
		c.add(base+"/manifests/"+digestOf(manifest), manifestType, manifest)
	}
	c.add(base+"/tags/list", "application/json", mustJSON(object{"name": name, "tags": slices.Sorted(maps.Keys(artifacts))}))
	c.add(host+"/v2/", "application/json", []byte("{}"))
}

func digestOf(body []byte) string { return fmt.Sprintf("sha256:%x", sha256.Sum256(body)) }

func hexDigestOf(body []byte) string { return strings.TrimPrefix(digestOf(body), "sha256:") }

// archive returns a tar file that is the same for the same files.
func archive(files map[string][]byte) ([]byte, error) {
	var buf bytes.Buffer
	w := tar.NewWriter(&buf)
	for _, name := range slices.Sorted(maps.Keys(files)) {
		if err := w.WriteHeader(&tar.Header{Name: name, Mode: 0o644, Size: int64(len(files[name]))}); err != nil {
			return nil, err
		}
		if _, err := w.Write(files[name]); err != nil {
			return nil, err
		}
	}
	err := w.Close()
	return buf.Bytes(), err
}
