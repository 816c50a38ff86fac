package report

import (
	"bytes"
	"fmt"
)

const (
	red    = "31"
	green  = "32"
	yellow = "33"
	faint  = "2"
)

var (
	statusColors = map[Status]string{OK: green, Differs: yellow, Error: red, Skipped: faint}
	actionColors = map[Action]string{Create: green, Update: yellow, Delete: red, "": red}
)

func (p Printer) paint(color, text string) string {
	if !p.Color {
		return text
	}
	return "\x1b[" + color + "m" + text + "\x1b[0m"
}

func (p Printer) writeText(w *bytes.Buffer, r Report) {
	for _, t := range r.Targets {
		fmt.Fprintf(w, "%s: %s", t, p.paint(statusColors[t.Status], string(t.Status)))
		if t.Reason != "" {
			fmt.Fprintf(w, " (%s)", printable(t.Reason))
		}
		w.WriteByte('\n')
		for i, f := range t.Findings {
			if i == 0 || f.Resource != t.Findings[i-1].Resource {
				fmt.Fprintf(w, "  %s %s\n", p.paint(actionColors[f.Action], signs[f.Action]), indented(f.Resource, "    "))
			}
			label := fmt.Sprintf("[%s %s]", f.Severity, f.Code)
			if f.Severity == Critical && !f.Applied {
				label = p.paint(red, label)
			}
			if f.Applied {
				fmt.Fprintf(w, "      %sd: %s\n", f.Action, indented(f.sentence(), "      "))
				continue
			}
			fmt.Fprintf(w, "      %s %s\n", label, indented(f.sentence(), "      "))
			for _, line := range f.Details {
				fmt.Fprintf(w, "        %s\n", p.paint(faint, indented(line, "          ")))
			}
		}
	}
	fmt.Fprintf(w, "\n%s\n", r.Summary())
}
