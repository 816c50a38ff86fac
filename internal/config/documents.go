package config

import (
	"errors"
	"io"
	"strings"

	"go.yaml.in/yaml/v3"
)

// Document is one YAML document of no fixed shape, such as a claim, read with
// the same care and limits as a config.
type Document struct {
	Value  any
	places *Checker
}

// Problem places a message at a key, or at the nearest parent that the file has.
func (d Document) Problem(key, message string) Problem {
	at := d.places.locate(key)
	return Problem{File: d.places.file, Line: at.line, Column: at.column, Key: key, Message: message}
}

// ParseDocuments reads each document of a file. The error is of type Problems.
func ParseDocuments(path string, data []byte) ([]Document, error) {
	whole := newChecker(path)
	text := whole.decodeText(data)
	var documents []Document
	for dec := yaml.NewDecoder(strings.NewReader(text)); len(whole.problems) == 0; {
		var node yaml.Node
		if err := dec.Decode(&node); errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			whole.failSyntax(text, err)
			break
		}
		c, root := newChecker(path), node.Content[0]
		if c.positions[""] = at(root); !isNull(root) && c.bounded(root) != nil {
			documents = append(documents, Document{c.decodeFree(resolve(root), ""), c})
		}
		whole.problems = c.problems
	}
	return documents, whole.err()
}
