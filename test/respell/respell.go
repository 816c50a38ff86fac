// Package respell rewrites a policy into another text that IAM takes for the same.
package respell

import (
	"encoding/json"
	"math/rand/v2"
	"slices"
	"strings"

	"refplat.org/bootstrap/internal/policy"
)

// Policy returns the document with its statements split and shuffled, its lists
// reordered, its actions in another case, no Sids, and other white space.
func Policy(r *rand.Rand, d policy.Document) string {
	var statements []map[string]any
	split := r.IntN(len(d.Statement))
	for i, s := range d.Statement {
		if i == split && len(s.Action) > 1 {
			first := s
			first.Action, s.Action = s.Action[:1], s.Action[1:]
			statements = append(statements, statement(r, first))
		}
		statements = append(statements, statement(r, s))
	}
	text, err := json.MarshalIndent(map[string]any{"Version": d.Version, "Statement": list(r, statements)}, "", strings.Repeat(" ", r.IntN(3)))
	if err != nil {
		panic(err) // It holds only maps, lists and strings.
	}
	return string(text)
}

func statement(r *rand.Rand, s policy.Statement) map[string]any {
	out := map[string]any{"Effect": s.Effect}
	if len(s.Principal) == 0 { // moto takes a trust policy's actions in one case only.
		s.Action, s.NotAction = lower(s.Action), lower(s.NotAction)
	}
	keys := []string{"Action", "NotAction", "Resource", "NotResource"}
	for i, values := range [][]string{s.Action, s.NotAction, s.Resource, s.NotResource} {
		if len(values) > 0 {
			out[keys[i]] = list(r, values)
		}
	}
	if len(s.Principal) > 0 {
		out["Principal"] = asLists(s.Principal)
	}
	if len(s.Condition) > 0 {
		conditions := map[string]any{}
		for operator, keys := range s.Condition {
			conditions[operator] = asLists(keys)
		}
		out["Condition"] = conditions
	}
	return out
}

func lower(values []string) []string {
	return strings.Fields(strings.ToLower(strings.Join(values, " ")))
}

func asLists(m map[string]policy.Values) map[string][]string {
	lists := map[string][]string{}
	for key, values := range m {
		lists[key] = slices.Clone(values)
		slices.Reverse(lists[key])
	}
	return lists
}

// list shuffles items, and may leave a single one bare.
func list[T any](r *rand.Rand, items []T) any {
	if len(items) == 1 && r.IntN(2) == 0 {
		return items[0]
	}
	items = slices.Clone(items)
	r.Shuffle(len(items), func(i, j int) { items[i], items[j] = items[j], items[i] })
	return items
}
