package report

import (
	"strings"
	"testing"
)

func TestObjectsInEachFormat(t *testing.T) {
	live := &Live{Objects: []Object{{
		Kind: "BackupStore", Name: "wiki", Composition: "aws", Cause: "Key/k: denied",
		Resources: []Object{{Kind: "Key", Name: "k", Cloud: "aws", Cause: "\x1b[2Jdenied\n<b>"}},
	}}}
	for format, want := range map[Format]string{
		Text:       "  └─ BackupStore/wiki: not Ready (composition aws)\n     └─ Key/k: not Ready (aws):  [2Jdenied <b>\n",
		Markdown:   "- BackupStore/wiki: **not Ready** (composition aws)\n  - Key/k: **not Ready** (aws):  \\[2Jdenied \\<b\\>\n",
		Prometheus: `kind="BackupStore",namespace="",name="wiki",project="",composition="aws",revision=""} 0`,
	} {
		var out strings.Builder
		if err := (Printer{Format: format}).Print(&out, New(Target{Kind: Cluster, Name: "main", Status: OK, Holdings: Holdings{Live: live}})); err != nil || !strings.Contains(out.String(), want) {
			t.Errorf("%s lacks %q: %v\n%s", format, want, err, out.String())
		}
	}
}
