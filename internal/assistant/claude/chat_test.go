package claude

import (
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"

	"refplat.org/bootstrap/test/messages"
)

func serve(t *testing.T, script ...messages.Reply) *messages.Server {
	server := messages.Start(t, script...)
	for name, value := range server.Env() {
		t.Setenv(name, value)
	}
	return server
}

// onBothRoutes runs a test by API key and through Bedrock. Its start begins a chat with "hello".
func onBothRoutes(t *testing.T, test func(t *testing.T, start func() *Chat)) {
	for _, route := range []string{"key", "bedrock"} {
		t.Run(route, func(t *testing.T) {
			test(t, func() *Chat {
				model, err := AtAnthropic(""), error(nil)
				if route == "bedrock" {
					model, err = AtBedrock(t.Context(), "", "us-east-1")
				}
				if err != nil {
					t.Fatal(err)
				}
				chat := model.Chat("Help.", []Tool{{Name: "offers", Schema: json.RawMessage(`{"type":"object","additionalProperties":false}`)}})
				chat.Say("hello")
				return chat
			})
		})
	}
}

// firstWrite calls a function when text first arrives.
type firstWrite struct {
	text strings.Builder
	call func()
}

func (w *firstWrite) Write(p []byte) (int, error) {
	w.call()
	return w.text.Write(p)
}

func TestAReplyStreamsAndItsCallsAreAnswered(t *testing.T) {
	onBothRoutes(t, func(t *testing.T, start func() *Chat) {
		seen := make(chan struct{})
		server := serve(t,
			messages.Reply{Text: "Let me look at that.", Hold: seen, Calls: []messages.Call{{Tool: "offers", Input: `{"about":"buckets"}`}}},
			messages.Reply{Calls: []messages.Call{{Tool: "offers"}}}, messages.Reply{}, messages.Reply{Text: "Done."})
		chat, screen := start(), &firstWrite{call: sync.OnceFunc(func() { close(seen) })}
		for _, input := range []string{`{"about":"buckets"}`, `{}`} {
			calls, err := chat.Reply(t.Context(), screen)
			if err != nil || len(calls) != 1 || string(calls[0].Input) != input {
				t.Fatalf("got %s, %v", calls, err)
			}
			chat.Say("And more.")
			chat.Answer(calls[0], "s3", false)
		}
		for range 2 { // The first of these replies is empty.
			chat.Say("Go on.")
			if _, err := chat.Reply(t.Context(), screen); err != nil || chat.Unsent() {
				t.Fatalf("got %v, with a message unsent: %t", err, chat.Unsent())
			}
		}
		if got := screen.text.String(); got != "Let me look at that.Done." {
			t.Errorf("showed %q", got)
		}
		if sent := server.Requests()[1]; !strings.HasSuffix(sent.Model, DefaultModel) || !strings.Contains(sent.Body, `"additionalProperties":false`) {
			t.Errorf("sent %s to %s", sent.Body, sent.Model)
		}
	})
}

func TestAFailedReplyIsExplainedAndCanBeAskedForAgain(t *testing.T) {
	call := []messages.Call{{Tool: "offers", Input: `{"cut`}}
	for name, c := range map[string]struct {
		reply messages.Reply
		says  string
		final bool
	}{
		"overloaded":          {reply: messages.Reply{Status: statusOverloaded}, says: "the model is overloaded"},
		"unavailable":         {reply: messages.Reply{Status: http.StatusServiceUnavailable}, says: "the model is overloaded"},
		"overloaded midway":   {reply: messages.Reply{Text: "So", Overload: true}, says: "the model is overloaded"},
		"throttled":           {reply: messages.Reply{Status: http.StatusTooManyRequests}, says: "reached a limit"},
		"broken off":          {reply: messages.Reply{Text: "So", BreakOff: true}, says: "broke off"},
		"cut off in a call":   {reply: messages.Reply{Calls: call, Stop: "max_tokens"}, says: "cut off at"},
		"refused credentials": {reply: messages.Reply{Status: http.StatusForbidden}, says: "credentials for the model were refused; check", final: true},
		"an unknown model":    {reply: messages.Reply{Status: http.StatusNotFound}, says: "check --model", final: true},
	} {
		t.Run(name, func(t *testing.T) {
			onBothRoutes(t, func(t *testing.T, start func() *Chat) {
				server := serve(t, c.reply, messages.Reply{Text: "Hello."})
				chat := start()
				calls, err := chat.Reply(t.Context(), io.Discard)
				if _, setback := errors.AsType[Setback](err); err == nil || len(calls) > 0 || setback == c.final || !strings.Contains(err.Error(), c.says) {
					t.Fatalf("got %s and %T %[2]v, want %q", calls, err, c.says)
				}
				if _, err := chat.Reply(t.Context(), io.Discard); err != nil {
					t.Fatal(err)
				}
				if diff := cmp.Diff(server.Requests()[0].Messages, server.Requests()[1].Messages); diff != "" {
					t.Errorf("the second request differs:\n%s", diff)
				}
			})
		})
	}
}

func TestRefusedWordsAreNotSentAgain(t *testing.T) {
	onBothRoutes(t, func(t *testing.T, start func() *Chat) {
		serve(t, messages.Reply{Stop: "refusal"})
		chat := start()
		if _, err := chat.Reply(t.Context(), io.Discard); err == nil || !strings.Contains(err.Error(), "refused to answer") || chat.Unsent() {
			t.Errorf("got %v, with a message unsent: %t", err, chat.Unsent())
		}
	})
}

func TestARefusalAfterACallDropsTheWholeTurn(t *testing.T) {
	server := serve(t, messages.Reply{Text: "Hello."},
		messages.Reply{Calls: []messages.Call{{Tool: "offers"}}}, messages.Reply{Stop: "refusal"}, messages.Reply{Text: "Gladly."})
	chat := AtAnthropic("").Chat("Help.", nil)
	for _, words := range []string{"hello", "refused words", "other words"} {
		chat.Say(words)
		for err := error(nil); err == nil && chat.Unsent(); {
			var calls []Call
			calls, err = chat.Reply(t.Context(), io.Discard)
			for _, call := range calls {
				chat.Answer(call, "refused result", false)
			}
		}
	}
	if last := server.Requests()[3]; len(last.Messages) != 3 || strings.Contains(last.Body, "refused") {
		t.Errorf("sent %s", last.Body)
	}
}

func TestWithoutAKeyNothingIsSent(t *testing.T) {
	serve(t)
	t.Setenv("ANTHROPIC_CONFIG_DIR", t.TempDir())
	for _, name := range []string{"ANTHROPIC_API_KEY", "ANTHROPIC_PROFILE", "ANTHROPIC_FEDERATION_RULE_ID"} {
		t.Setenv(name, "")
	}
	chat := AtAnthropic("").Chat("Help.", nil)
	chat.Say("hello")
	_, err := chat.Reply(t.Context(), io.Discard)
	if _, setback := errors.AsType[Setback](err); err == nil || setback || !strings.Contains(err.Error(), "set ANTHROPIC_API_KEY") {
		t.Errorf("got %T %[1]v", err)
	}
}

func TestBedrocksDefaultModelStaysInTheRegionsGeography(t *testing.T) {
	serve(t)
	for region, want := range map[string]string{"us-west-2": "us.anthropic." + DefaultModel, "eu-west-1": "eu.anthropic." + DefaultModel, "us-gov-west-1": "", "ap-south-1": ""} {
		t.Setenv("AWS_REGION", region)
		model, err := AtBedrock(t.Context(), "", "us-east-1")
		if model.ID != want || (err != nil) != (want == "") {
			t.Errorf("in %s: got %q, %v", region, model.ID, err)
		}
	}
}

func TestAGatewaysLoginPageIsNotTakenForAReply(t *testing.T) {
	gateway := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		_, _ = io.WriteString(w, "<html>Sign in</html>")
	}))
	defer gateway.Close()
	t.Setenv("ANTHROPIC_API_KEY", "any")
	t.Setenv("ANTHROPIC_BASE_URL", gateway.URL)
	chat := AtAnthropic("").Chat("", nil)
	chat.Say("Hello.")
	if _, err := chat.Reply(t.Context(), io.Discard); err == nil || !strings.Contains(err.Error(), "did not come from a model") {
		t.Errorf("got %v", err)
	}
}
