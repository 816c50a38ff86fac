package sandbox

import (
	"bytes"
	"compress/gzip"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
)

// chartVersions all hold the chart of the first: the other is there to upgrade from.
var chartVersions = []string{"2.4.3", "2.4.2"}

func (c content) addCharts(tools string) error {
	files, err := readChart(os.DirFS(filepath.Join(tools, "crossplane", "chart")))
	if err != nil {
		return err
	}
	repositories := []string{ChartHost + "/stable", MirrorHost + "/charts"}
	entries := map[string][]object{}
	artifacts := map[string]artifact{}
	for _, version := range chartVersions {
		// The chart in Crossplane's source says 0.0.1; its release sets both versions.
		metadata := object{"apiVersion": "v1", "name": "crossplane", "version": version, "appVersion": version}
		config := mustJSON(metadata)
		files["crossplane/Chart.yaml"] = config
		packed, err := packChart(files)
		if err != nil {
			return err
		}
		artifacts[version] = artifact{
			config: blob{"application/vnd.cncf.helm.config.v1+json", config},
			layer:  blob{"application/vnd.cncf.helm.chart.content.v1.tar+gzip", packed},
		}
		for _, repository := range repositories {
			location := repository + "/crossplane-" + version + ".tgz"
			c.add(location, "application/gzip", packed)
			entries[repository] = append(entries[repository], object{
				"apiVersion": "v1", "name": "crossplane", "version": version, "appVersion": version,
				"digest": hexDigestOf(packed), "urls": []string{"https://" + location},
			})
		}
	}
	for repository, versions := range entries {
		c.add(repository+"/index.yaml", "application/yaml", mustJSON(object{"apiVersion": "v1", "entries": object{"crossplane": versions}}))
	}
	c.addRepository(MirrorHost, "charts/crossplane", artifacts)
	return nil
}

func readChart(chart fs.FS) (map[string][]byte, error) {
	files := map[string][]byte{}
	err := fs.WalkDir(chart, ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			files["crossplane/"+name], err = fs.ReadFile(chart, name)
		}
		return err
	})
	return files, err
}

func packChart(files map[string][]byte) ([]byte, error) {
	plain, err := archive(files)
	if err != nil {
		return nil, err
	}
	var buf bytes.Buffer
	w := gzip.NewWriter(&buf)
	_, err = w.Write(plain)
	err = errors.Join(err, w.Close())
	return buf.Bytes(), err
}
