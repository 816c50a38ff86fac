package report

import (
	"bytes"
	"fmt"
	"maps"
	"slices"
	"strings"
)

var labelEscapes = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`)

// writePrometheus gives every target every status, so that an alert on one
// never goes quiet for lack of a series.
func writePrometheus(w *bytes.Buffer, r Report) {
	labels := func(t Target) string {
		return fmt.Sprintf(`kind="%s",name="%s"`, t.Kind, labelEscapes.Replace(t.Name))
	}
	w.WriteString("# HELP bootstrap_target_status 1 for the status that the target has, 0 for the others.\n# TYPE bootstrap_target_status gauge\n")
	for _, t := range r.Targets {
		for _, status := range []Status{OK, Differs, Error, Skipped} {
			fmt.Fprintf(w, "bootstrap_target_status{%s,status=\"%s\"} %d\n", labels(t), status, oneIf(t.Status == status))
		}
	}
	w.WriteString("# HELP bootstrap_findings The number of findings that remain.\n# TYPE bootstrap_findings gauge\n")
	for _, t := range r.Targets {
		counts := map[string]int{}
		for _, f := range t.Findings {
			if !f.Applied {
				counts[fmt.Sprintf(`code="%s",severity="%s"`, f.Code, f.Severity)]++
			}
		}
		for _, kind := range slices.Sorted(maps.Keys(counts)) {
			fmt.Fprintf(w, "bootstrap_findings{%s,%s} %d\n", labels(t), kind, counts[kind])
		}
	}
	writeObjectsPrometheus(w, r)
}
