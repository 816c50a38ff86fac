package config

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

type position struct{ line, column int }

// Problem is one thing wrong with a file: where, what, and what to do.
type Problem struct {
	File         string
	Line, Column int
	Key          string // dotted path; empty when the whole file is at fault
	Message      string
}

// Where returns the place in the form that editors jump to.
func (p Problem) Where() string { return fmt.Sprintf("%s:%d:%d", p.File, p.Line, p.Column) }

// What returns the message with the key that it is about.
func (p Problem) What() string {
	if p.Key == "" {
		return p.Message
	}
	return p.Key + ": " + p.Message
}

// Problems is every problem of a file. It is an error.
type Problems []Problem

func (ps Problems) Error() string {
	lines := make([]string, len(ps))
	for i, p := range ps {
		lines[i] = p.Where() + ": " + p.What()
	}
	return strings.Join(lines, "\n")
}

// Checker gathers the problems of a config, at most one for each key: the
// first is the cause and any other a consequence.
type Checker struct {
	*Config
	problems Problems
	faulty   map[string]bool
}

func newChecker(file string) *Checker {
	return &Checker{Config: &Config{file: file, positions: map[string]position{}}, faulty: map[string]bool{}}
}

// Failf records a problem with a key, placed at the key or, if that is absent
// from the file, at its nearest parent.
func (c *Checker) Failf(key, format string, args ...any) {
	c.failAt(c.locate(key), key, fmt.Sprintf(format, args...))
}

func (c *Checker) locate(key string) position {
	for ; ; key = parent(key) {
		if p, ok := c.positions[key]; ok || key == "" {
			return cmp.Or(p, position{1, 1})
		}
	}
}

func (c *Checker) failAt(at position, key, message string) {
	if c.Faulty(key) {
		return
	}
	c.faulty[key] = true
	c.problems = append(c.problems, Problem{File: c.file, Line: at.line, Column: at.column, Key: visible(key), Message: visible(message)})
}

// visible keeps a key or value from breaking its line, or steering a terminal.
func visible(text string) string {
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

// Faulty reports whether a key, or one that holds it, has a problem already.
func (c *Checker) Faulty(key string) bool {
	for ; key != ""; key = parent(key) {
		if c.faulty[key] {
			return true
		}
	}
	return c.faulty[""]
}

func (c *Checker) err() error {
	if len(c.problems) == 0 {
		return nil
	}
	slices.SortStableFunc(c.problems, func(a, b Problem) int {
		return cmp.Or(cmp.Compare(a.Line, b.Line), cmp.Compare(a.Column, b.Column))
	})
	return c.problems
}

func parent(key string) string { return key[:max(0, strings.LastIndexAny(key, ".["))] }

func child(key, name string) string {
	if key == "" {
		return name
	}
	return key + "." + name
}

// Item returns the key of a list's item.
func Item(key string, index int) string { return fmt.Sprintf("%s[%d]", key, index) }
