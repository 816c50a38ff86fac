package main

import (
	"io"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"strings"
	"testing"

	"github.com/spf13/cobra"

	"refplat.org/bootstrap/internal/config"
	"refplat.org/bootstrap/internal/model"
)

func readText(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile("../../" + path)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func TestTheManualListsEveryCode(t *testing.T) {
	page := readText(t, "docs/findings.md")
	files, _ := filepath.Glob("../../internal/report/*.go") // The pattern is valid.
	var source string
	for _, file := range files {
		source += readText(t, "internal/report/"+filepath.Base(file))
	}
	codes := regexp.MustCompile(`Code = "(.*)"`).FindAllStringSubmatch(source, -1)
	if len(codes) == 0 {
		t.Fatal("found no codes")
	}
	for _, code := range codes {
		if !strings.Contains(page, "`"+code[1]+"`") {
			t.Errorf("docs/findings.md lacks %s", code[1])
		}
	}
}

func TestTheManualListsEveryKey(t *testing.T) {
	page := readText(t, "docs/config.md")
	var check func(reflect.Type)
	check = func(kind reflect.Type) {
		switch kind.Kind() {
		case reflect.Pointer, reflect.Map:
			check(kind.Elem())
		case reflect.Struct:
			for field := range kind.Fields() {
				key := field.Tag.Get("json")
				if key == "" {
					continue
				}
				if !regexp.MustCompile("[`.]" + key + "[`.]").MatchString(page) {
					t.Errorf("docs/config.md lacks %s, of %s", key, kind.Name())
				}
				check(field.Type)
			}
		}
	}
	check(reflect.TypeFor[config.Config]())
}

func TestTheManualListsEveryCommand(t *testing.T) {
	page := readText(t, "docs/commands.md")
	var check func(*cobra.Command)
	check = func(cmd *cobra.Command) {
		if name := strings.TrimPrefix(cmd.CommandPath(), "bootstrap "); !cmd.HasSubCommands() && !strings.Contains(page, "| `"+name) {
			t.Errorf("docs/commands.md lacks %s", name)
		}
		for _, inner := range cmd.Commands() {
			check(inner)
		}
	}
	check(newApp(strings.NewReader(""), io.Discard, io.Discard).rootCommand())
}

func TestTheReadmesConfigIsValid(t *testing.T) {
	_, rest, _ := strings.Cut(readText(t, "README.md"), "```yaml\n")
	text, _, _ := strings.Cut(rest, "```")
	if _, err := config.Parse("README.md", []byte(text), model.Check); err != nil {
		t.Error(err)
	}
}
