package policy

import (
	"slices"
	"strings"
)

// Match reports whether value fits pattern, in which * stands for any run of
// characters, slashes and colons included, and ? for any one. Case matters.
func Match(pattern, value string) bool {
	i := strings.IndexAny(pattern, "*?")
	switch {
	case i < 0:
		return pattern == value
	case !strings.HasPrefix(value, pattern[:i]):
		return false
	case pattern[i:] == "*":
		return true
	}
	return glob(nil).add(pattern[i:], true).covers(glob(value[i:]))
}

// A glob is a pattern whose wildcards are told apart from the characters * and
// ?, which an escape or a variable's value can put into it. Plain text is a
// glob without wildcards.
type glob []rune

const (
	anyRun rune = -1 - iota
	anyOne
	// firstSymbol and the numbers below it stand for variables of unknown value.
	firstSymbol
)

// add appends text, reading * and ? as wildcards if wild is set.
func (g glob) add(text string, wild bool) glob {
	g = slices.Grow(g, len(text))
	for _, r := range text {
		switch {
		case wild && r == '*':
			r = anyRun
		case wild && r == '?':
			r = anyOne
		}
		g = append(g, r)
	}
	return g
}

// covers reports whether g matches all that other does. That is exact when
// other is plain text; between patterns it may miss a cover, never invent one.
func (g glob) covers(other glob) bool {
	// Going back to the latest star is enough, which keeps the worst case quadratic.
	i, j, star, resume := 0, 0, -1, 0
	for j < len(other) {
		switch {
		case i < len(g) && g[i] == anyRun:
			star, resume = i, j
			i++
		case i < len(g) && (g[i] == other[j] || g[i] == anyOne && other[j] >= 0):
			i++
			j++
		case star >= 0:
			resume++
			i, j = star+1, resume
		default:
			return false
		}
	}
	for i < len(g) && g[i] == anyRun {
		i++
	}
	return i == len(g)
}

// arnFields is the number of an ARN's fields. Only the last may hold colons.
const arnFields = 6

// fields splits an ARN pattern. It fails if there are too few fields, or if a
// variable, whose value may hold colons, hides where they end.
func (g glob) fields() (fields [arnFields]glob, ok bool) {
	for i := range arnFields - 1 {
		end := slices.Index(g, ':')
		if end < 0 || slices.ContainsFunc(g[:end], func(r rune) bool { return r <= firstSymbol }) {
			return fields, false
		}
		fields[i], g = g[:end], g[end+1:]
	}
	fields[arnFields-1] = g
	return fields, true
}

// coversARN is covers, field by field: a wildcard for the region must not
// swallow the account.
func (g glob) coversARN(other glob) bool {
	if slices.Equal(g, other) || len(g) == 1 && g[0] == anyRun {
		return true
	}
	mine, ok := g.fields()
	theirs, otherOK := other.fields()
	return ok && otherOK && slices.EqualFunc(mine[:], theirs[:], glob.covers)
}

// disjoint reports whether two patterns provably match nothing in common,
// because they part ways before either has a wildcard or a variable.
func disjoint(a, b string) bool {
	const open = "*?$"
	for i := range max(len(a), len(b)) {
		if i < len(a) && strings.IndexByte(open, a[i]) >= 0 || i < len(b) && strings.IndexByte(open, b[i]) >= 0 {
			return false
		}
		if i >= len(a) || i >= len(b) || a[i] != b[i] {
			return true
		}
	}
	return false
}
