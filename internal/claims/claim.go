// Package claims works on claims offline: the gate that they must pass, and
// what they compose. Both use the very objects that the chart gives a cluster.
package claims

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	kjson "k8s.io/apimachinery/pkg/util/json"

	"refplat.org/bootstrap/internal/config"
	"refplat.org/bootstrap/internal/report"
	"refplat.org/bootstrap/internal/support/recast"
)

const (
	kindBackupStore = "BackupStore"
	kindBucket      = "Bucket"
	kindEnvironment = "XEnvironment"
)

// A kind is what the gate knows of a kind of claim beyond its schema.
type kind struct {
	api, folder string
	owner       string          // the field that decides its project
	typed       func(*Spec) any // where its spec is decoded to
	rules       fieldRules      // which changes need review
	alwaysAsk   func(*review)   // what needs review whatever changes; may be nil
}

var kinds = map[string]kind{
	kindBackupStore: {
		api: config.APIBackupStore, folder: "backupstores", owner: "spec.project",
		typed: func(s *Spec) any { return &s.Store }, rules: storeRules,
	},
	kindBucket: {
		api: config.APIBucket, folder: "buckets", owner: "metadata.namespace",
		typed: func(s *Spec) any { return &s.Bucket }, rules: bucketRules,
	},
	kindEnvironment: {
		api: config.APIEnvironment, folder: "environments", owner: "spec.team",
		typed: func(s *Spec) any { return &s.Environment }, rules: environmentRules, alwaysAsk: askAboutEnvironment,
	},
}

// A claim is one document of a file.
type claim struct {
	unstructured.Unstructured
	document config.Document
	file     *file
	owner    string   // its project
	clusters []string // where it would go
	refused  bool     // by an admission rule
	valid    bool     // it fits its schema, and has its defaults
	changed  bool     // it is new, or differs from its earlier version
	hidden   bool     // findings on other claims must not name it
	spec     Spec     // set once it is valid
}

func (c *claim) id() string { return path.Join(c.GetKind(), c.GetNamespace(), c.GetName()) }

func (c *claim) text(fields ...string) string {
	s, _, _ := unstructured.NestedString(c.Object, append([]string{"spec"}, fields...)...)
	return s
}

func (c *claim) project() string { return c.owner }

// decodeSpec sets the typed spec from the object.
func (c *claim) decodeSpec() error {
	typed := kinds[c.GetKind()].typed(&c.spec)
	return recast.Into(c.Object["spec"], &typed)
}

func (c *claim) goesTo(cluster string) bool { return slices.Contains(c.clusters, cluster) }

func (c *claim) addf(code report.Code, key, format string, args ...any) {
	c.file.add(code, c.document.Problem(key, fmt.Sprintf(format, args...)))
}

var claimExtensions = []string{".yaml", ".yml", ".json"}

// wanted reports whether the gate must read a file that it finds in a folder. Under
// gitops/ that is nearly every file, since a controller also runs Jsonnet and Kustomize.
func (p *Platform) wanted(path string) bool {
	inert := filepath.Ext(path) == ".md" || slices.Contains([]string{"CODEOWNERS", ".gitkeep"}, filepath.Base(path))
	return slices.Contains(claimExtensions, strings.ToLower(filepath.Ext(path))) || !inert && p.inGitOps(path) != nil
}

// findFiles returns the files among paths, and the wanted ones in the folders among them.
func (p *Platform) findFiles(paths []string) ([]string, error) {
	var found []string
	for _, root := range paths {
		info, err := os.Stat(root)
		if err != nil {
			return nil, err
		}
		if !info.IsDir() {
			found = append(found, filepath.Clean(root))
			continue
		}
		// The separator makes the walk follow a root that is a link.
		err = filepath.WalkDir(root+string(filepath.Separator), func(path string, entry fs.DirEntry, err error) error {
			switch {
			case err != nil:
			case entry.IsDir() && entry.Name() == ".git":
				return filepath.SkipDir
			case !entry.IsDir() && p.wanted(path):
				found = append(found, filepath.Clean(path))
			}
			return err
		})
		if err != nil {
			return nil, err
		}
	}
	slices.Sort(found)
	return distinctFiles(found)
}

// distinctFiles keeps one path of a file that has been named twice, as by its relative and its whole path.
func distinctFiles(paths []string) (distinct []string, err error) {
	seen := map[string]bool{}
	for _, path := range paths {
		whole, err := filepath.Abs(path)
		if err != nil {
			return nil, err
		}
		if !seen[whole] {
			seen[whole], distinct = true, append(distinct, path)
		}
	}
	return distinct, nil
}

func (p *Platform) readFile(path string) (*file, error) {
	return p.loadFile(path, config.ReadFile)
}

// loadFile is readFile for a text that may not be on disk yet.
func (p *Platform) loadFile(path string, read func(path string) ([]byte, error)) (*file, error) {
	refuse := func(message string) (*file, error) {
		f := &file{path: path, unreadable: true}
		f.add(report.ClaimInvalid, config.Problem{File: path, Line: 1, Column: 1, Message: message})
		return f, nil
	}
	if p.inGitOps(path) != nil && !slices.Contains(claimExtensions, filepath.Ext(path)) {
		return refuse("gitops/ holds only claims, in files that end in .yaml, .yml or .json; move or rename this one")
	}
	data, err := read(path)
	if err != nil {
		return nil, err
	}
	if bytes.Contains(data, []byte("+argocd:skip-file-rendering")) {
		return refuse("Argo CD would skip this file, and prune its claim; remove the +argocd marker")
	}
	return parseFile(path, data)
}

func parseFile(path string, data []byte) (*file, error) {
	f := &file{path: path}
	documents, err := config.ParseDocuments(path, data)
	if problems, ok := errors.AsType[config.Problems](err); ok {
		for _, problem := range problems {
			f.add(report.ClaimInvalid, problem)
		}
		f.unreadable = true
		return f, nil
	}
	if err != nil {
		return nil, err
	}
	for _, d := range documents {
		c := &claim{document: d, file: f}
		c.Object, err = objectOf(d)
		if err != nil {
			c.addf(report.ClaimInvalid, "", "this is not a claim; a claim has apiVersion, kind, metadata and spec")
			f.unreadable = true
			continue
		}
		f.claims = append(f.claims, c)
	}
	return f, nil
}

// objectOf goes through JSON, so that numbers get the types that the API server gives them.
func objectOf(d config.Document) (object map[string]any, err error) {
	data, err := json.Marshal(d.Value)
	if err != nil {
		return nil, err
	}
	err = kjson.Unmarshal(data, &object)
	return object, err
}
