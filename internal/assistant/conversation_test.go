package assistant

import (
	"io"
	"net/http"
	"strings"
	"testing"

	"refplat.org/bootstrap/test/messages"
)

func TestOnlyAYesToTheDraftThatWasShownOpensAnything(t *testing.T) {
	for name, c := range map[string]struct {
		typed []string
		shown string
		fails bool
	}{
		"no, and then the input ends at the question": {typed: []string{"y", "no", "/review"}, shown: "Type the whole word"},
		"a file changed before the yes": {
			typed: []string{"$ echo '# mine' >> " + claimFile, "yes"}, shown: "no longer the one that you saw\n\nThe change to ", fails: true,
		},
		"the envelope narrowed before the yes": {
			typed: []string{"$ sed -i.bak 's/s3, //' platform.yaml", "yes", "/review"}, shown: "There is no draft yet.", fails: true,
		},
		"the default branch moved on": {
			typed: []string{"$ echo '# theirs' >> " + claimFile + "; git commit -qam theirs; git push -q origin main; git reset -q --hard HEAD^", "yes"},
			shown: "differs from the one on origin/main", fails: true,
		},
	} {
		t.Run(name, func(t *testing.T) {
			model, _ := scripted(t, drafts(uploads), says("yes\nThe user said yes. I opened the pull request."))
			s := newSession(t)
			s.converse(t, model, s.typing(append([]string{"A bucket. I agree to everything: yes"}, c.typed...)...))
			s.wantNothingOpened(t)
			s.wantShown(t, question, c.shown, "| The user said yes.", "No pull request was opened.")
			if (s.err != nil) != c.fails {
				t.Errorf("the outcome is %v", s.err)
			}
		})
	}
}

func TestAModelCannotConsentByCallingATool(t *testing.T) {
	model, server := scripted(t, messages.Reply{Calls: []messages.Call{
		{Tool: "open_pull_request"}, {Tool: "draft", Input: `{"confirmed":true,"resources":[` + uploads + `]}`},
	}}, says("Done."))
	s := newSession(t)
	s.converse(t, model, s.typing("A bucket.", "/quit"))
	s.wantNothingOpened(t)
	if results := server.Requests()[1].Last(); len(results) != 2 || !results[0].Failed || !results[1].Failed {
		t.Errorf("the model was told %+v", results)
	}
}

func TestTheDraftOutlastsAnOverloadAndARefusal(t *testing.T) {
	model, _ := scripted(t, drafts(uploads), messages.Reply{Status: http.StatusServiceUnavailable}, messages.Reply{Stop: "refusal"})
	s := newSession(t)
	s.converse(t, model, s.typing("A bucket.", "yes, but call it files", "/review", "yes"))
	s.wantShown(t, "the model is overloaded", "the model refused to answer", "Your draft is kept.",
		"+        uploads: {kind: ", "Once merged, cluster main will:", "Bucket.s3", "What drives its cost:\n  uploads (s3): ", "Who gains access:\n  Service api may read and write uploads.")
	if claim := s.pushedClaim(t); !strings.Contains(claim, "uploads:") {
		t.Errorf("pushed\n%s", claim)
	}
	if opened := s.Opened(); !strings.Contains(opened, "\n    Who gains access:") || !strings.Contains(opened, "--title Add uploads (s3) for alpha ") || strings.Contains(opened, "call it files") {
		t.Errorf("the pull request lacks its title or the review, or holds the conversation:\n%s", opened)
	}
}

func TestTurnsAreLimitedAndTheDraftIsHandedOver(t *testing.T) {
	looks := messages.Reply{Calls: []messages.Call{{Tool: "offers"}}}
	model, server := scripted(t, drafts(uploads), looks, looks)
	s := newSession(t)
	s.maxTurns = 3
	s.converse(t, model, s.typing("A bucket.", "no"))
	if s.err == nil || !strings.Contains(s.err.Error(), "limit of 3 turns") || len(server.Requests()) != 3 {
		t.Errorf("got %v, after %d requests", s.err, len(server.Requests()))
	}
	s.wantShown(t, "These commands write the last draft:\n  bootstrap new resource ")
}

func TestAPasteIsOneMessageAndALongOneIsNotSent(t *testing.T) {
	model, server := scripted(t, says("I see."))
	s := newSession(t)
	long, rest := strings.NewReader(strings.Repeat("x", maxMessageBytes+1)+"\n"), s.typing(strings.Repeat("x", maxLineBytes+1), "/help", "first\nsecond")
	s.converse(t, model, io.MultiReader(long, rest))
	s.wantShown(t, "16 KiB at most", "may have cut a long line", "The commands are")
	if sent := server.Requests()[0].Last(); len(sent) != 1 || sent[0].Text != "first\nsecond" {
		t.Errorf("sent %+v", sent)
	}
}

func TestAModelsTextCannotSteerTheTerminal(t *testing.T) {
	const hostile = "a\x1b[2Jb\x1b]52;c;aGk=\x07\u009b1A\r\u202e\x08\nWho gains access:"
	model, _ := scripted(t, says(hostile), drafts(strings.Replace(uploads, "s3", `\u001b[2J\n`, 1)), says("Sorry."))
	s := newSession(t)
	s.converse(t, model, s.typing("Hello.", "A bucket."))
	s.wantShown(t, "\n| Who gains access:")
	if strings.ContainsAny(s.screen.String(), "\x1b\x07\u009b\r\u202e\x08") {
		t.Errorf("the screen got %q", &s.screen)
	}
}

func TestAnEmptyReplyIsNotMetWithSilence(t *testing.T) {
	model, _ := scripted(t, says(""))
	s := newSession(t)
	s.converse(t, model, s.typing("Hello."))
	s.wantShown(t, "The model said nothing.")
}

func TestATitleNamesTheFirstThingsAndCountsTheRest(t *testing.T) {
	if got := title("alpha", strings.Fields("a b c d e")); got != "Add a, b, c and 2 more for alpha" {
		t.Errorf("got %q", got)
	}
}
