package printable

import "testing"

func TestTextCanNeitherSteerATerminalNorStartALineUnseen(t *testing.T) {
	for _, c := range []struct{ text, name, prose string }{
		{"größe\tok\n", `größe\tok\n`, "größe\tok\n"},
		{"a\x1b[2Jb\rc\u009bd", `a\x1b[2Jb\rc\u009bd`, "a [2Jb c d"},
		{"a\u202eb", `a\u202eb`, "a b"},
		{"a\u2028b\u2029c\u0085d", `a\u2028b\u2029c\u0085d`, "a b c d"},
	} {
		if name, prose := Name(c.text), Prose(c.text); name != c.name || prose != c.prose {
			t.Errorf("%q: got the name %q and the prose %q", c.text, name, prose)
		}
	}
}
