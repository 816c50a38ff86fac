package assistant

import (
	"fmt"
	"io"
	"strings"

	"refplat.org/bootstrap/internal/support/printable"
)

// margin starts each line of the model's text, so that none passes for a line of the program's.
const margin = "| "

// quotation prints the model's text as it streams. It removes control characters one by
// one, so an escape sequence is harmless however it is split between writes.
type quotation struct {
	screen  io.Writer
	begun   bool
	midLine bool
}

func (q *quotation) Write(piece []byte) (int, error) {
	var shown strings.Builder
	for line := range strings.Lines(printable.Prose(string(piece))) {
		if !q.midLine {
			shown.WriteString(margin)
		}
		shown.WriteString(line)
		q.begun, q.midLine = true, !strings.HasSuffix(line, "\n")
	}
	_, err := io.WriteString(q.screen, shown.String())
	return len(piece), err
}

// end finishes the last line.
func (q *quotation) end() {
	if q.midLine {
		fmt.Fprintln(q.screen)
	}
}
