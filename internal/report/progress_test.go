package report

import (
	"fmt"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"
)

func TestPlainProgress(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var out strings.Builder
		p := NewProgress(&out)
		task := p.Start("account home")
		task.Stepf("reading")
		task.Stepf("reading")
		task.Stepf("waiting for %s", "a\x1b[2J\nrole")
		p.Start("quiet").End("")
		p.Notef("A note.")
		time.Sleep(3 * time.Second)
		task.End("done")
		want := "account home: reading\naccount home: waiting for a [2J role\nA note.\naccount home: done after 3s\n"
		if diff := cmp.Diff(want, out.String()); diff != "" {
			t.Errorf("(-want +got):\n%s", diff)
		}
	})
}

// shown returns what a terminal would show by now.
func shown(t *testing.T, p *Progress, out *strings.Builder) (lines []string) {
	t.Helper()
	p.mu.Lock()
	defer p.mu.Unlock()
	for i, frame := range strings.Split(out.String(), "\r") {
		if i > 0 {
			var up int
			if _, err := fmt.Sscanf(frame, "\x1b[%dA\x1b[J", &up); err != nil {
				t.Fatalf("frame %q: %v", frame, err)
			}
			_, frame, _ = strings.Cut(frame, "\x1b[J")
			lines = lines[:len(lines)-up]
		}
		for line := range strings.Lines(frame) {
			lines = append(lines, strings.TrimSpace(strings.TrimLeft(line, spinner)))
		}
	}
	return lines
}

func TestLiveProgress(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var out strings.Builder
		p := NewLiveProgress(&out, func() int { return 20 })
		expect := func(want ...string) {
			t.Helper()
			if diff := cmp.Diff(want, shown(t, p, &out)); diff != "" {
				t.Errorf("(-want +got):\n%s", diff)
			}
		}
		a, b := p.Start("a"), p.Start("b")
		a.Stepf("reading")
		b.Stepf("a step that would wrap")
		p.Notef("A note.")
		time.Sleep(2200 * time.Millisecond)
		expect("A note.", "a (2s): reading", "b (2s): a step th")
		b.End("done")
		expect("A note.", "b: done after 2s", "a (2s): reading")
		a.End("")
		time.Sleep(time.Second)
		expect("A note.", "b: done after 2s")
	})
}
