package report

import (
	"fmt"
	"io"
	"strings"
)

// Answer is the decision on one request.
type Answer struct {
	Principal string   `json:"principal"`
	Action    string   `json:"action"`
	Resource  string   `json:"resource"`
	Allowed   bool     `json:"allowed"`
	Reason    string   `json:"reason"`
	Assumed   []string `json:"assumed,omitempty"` // what the question left open
}

// WriteAnswer prints an answer as text.
func WriteAnswer(w io.Writer, a Answer) error {
	verdict := "No"
	if a.Allowed {
		verdict = "Yes"
	}
	lines := append([]string{fmt.Sprintf("%s: %s by %s on %s", verdict, a.Action, a.Principal, a.Resource), a.Reason}, a.Assumed...)
	_, err := fmt.Fprintln(w, indented(strings.Join(lines, "\n"), "  "))
	return err
}
