package policy

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// Edits returns a plan's lines for changing from into to: one for each
// statement that is added (+), dropped (-) or changed (~). A statement without
// a Sid goes by its place, as #2. Equal documents need no edits.
func Edits(from, to Document) []string {
	if Equal(from, to) {
		return nil
	}
	var lines []string
	if versionMatters(from, to) {
		lines = append(lines, fmt.Sprintf("~ Version: + %s - %s", cmp.Or(to.Version, oldVersion), cmp.Or(from.Version, oldVersion)))
		from.Version, to.Version = Version, Version
	}
	for _, p := range pairUp(rulesOf(from), rulesOf(to)) {
		if p.editable() {
			if changes := p.changes(); len(changes) > 0 {
				lines = append(lines, fmt.Sprintf("~ %s: %s", p.after.label(), strings.Join(changes, "; ")))
			}
			continue
		}
		if p.before != nil {
			lines = append(lines, fmt.Sprintf("- %s: %s", p.before.label(), p.before))
		}
		if p.after != nil {
			lines = append(lines, fmt.Sprintf("+ %s: %s", p.after.label(), p.after))
		}
	}
	return lines
}

// editable reports whether listing the changed values tells the whole change.
func (p pair) editable() bool {
	return p.before != nil && p.after != nil && p.before.malformed == p.after.malformed &&
		p.before.elements[principalAxis].form == p.after.elements[principalAxis].form
}

// changes returns one phrase for each element that differs: Action + s3:X - s3:Y.
func (p pair) changes() []string {
	var phrases []string
	note := func(key string, added, removed []string, word func(string) string) {
		if len(added)+len(removed) == 0 {
			return
		}
		for _, v := range added {
			key += " + " + word(v)
		}
		for _, v := range removed {
			key += " - " + word(v)
		}
		phrases = append(phrases, key)
	}
	if p.before.effect != p.after.effect {
		phrases = append(phrases, fmt.Sprintf("Effect + %s - %s", p.after.effect, p.before.effect))
	}
	for a := range axes {
		before, after := p.before.elements[a], p.after.elements[a]
		if before.form != after.form {
			note(a.key(after.form), after.values, nil, a.word)
			note(a.key(before.form), nil, before.values, a.word)
			continue
		}
		alike := func(x, y string) bool { return a.covers(x, y) && a.covers(y, x) }
		note(a.key(after.form), uncovered(after.values, before.values, alike), uncovered(before.values, after.values, alike), a.word)
	}
	note("Condition", onlyIn(p.after.clauses, p.before.clauses), onlyIn(p.before.clauses, p.after.clauses), strings.Clone)
	return phrases
}

// onlyIn describes the clauses that have no equivalent among others.
func onlyIn(clauses, others []clause) []string {
	var texts []string
	for _, c := range clauses {
		if !slices.ContainsFunc(others, func(o clause) bool { return c.implies(o) && o.implies(c) }) {
			texts = append(texts, c.String())
		}
	}
	return texts
}
