// Package printable keeps other people's text from steering a terminal, or from
// passing for a line of our own output.
package printable

import (
	"regexp"
	"strconv"
	"strings"
	"unicode"
)

// Name returns text on one line, with whatever can't be seen spelled out, as in \n.
func Name(text string) string {
	var b strings.Builder
	for _, r := range text {
		if strconv.IsPrint(r) {
			b.WriteRune(r)
		} else {
			b.WriteString(strings.Trim(strconv.QuoteRune(r), "'"))
		}
	}
	return b.String()
}

// Prose keeps a message's line breaks and tabs, and turns other control characters, and the separators
// at which some terminals and editors start a line, into spaces.
func Prose(text string) string {
	return strings.Map(func(r rune) rune {
		if r != '\n' && r != '\t' && unicode.In(r, unicode.Cc, unicode.Bidi_Control, unicode.Zl, unicode.Zp) {
			return ' '
		}
		return r
	}, text)
}

var workflowCommand = regexp.MustCompile(`(?m)^([\t\p{Z}]*)::`)

// Log escapes a :: at the start of a line. GitHub Actions takes such a line for
// a command, even if it is indented.
func Log(text string) string { return workflowCommand.ReplaceAllString(text, `$1\::`) }
