package claude

import (
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"

	"github.com/anthropics/anthropic-sdk-go/v2"
)

// A Setback is a failed reply after which another try, or other words, may succeed.
type Setback string

func (s Setback) Error() string { return string(s) }

func setbackf(format string, args ...any) error { return Setback(fmt.Sprintf(format, args...)) }

// checkComplete refuses a reply that the model did not finish, since its last call may be cut short.
func checkComplete(reply anthropic.Message) error {
	switch reply.StopReason {
	case anthropic.StopReasonEndTurn, anthropic.StopReasonToolUse:
		return nil
	case anthropic.StopReasonRefusal:
		return Setback("the model refused to answer; describe what you need in other words")
	case anthropic.StopReasonMaxTokens:
		return setbackf("the model's reply was cut off at %d tokens; ask for less at once", maxReplyTokens)
	case anthropic.StopReasonModelContextWindowExceeded:
		return errors.New("the conversation is too long for the model; start a new one")
	case "":
		if reply.ID == "" {
			return Setback("the answer did not come from a model; if you use a proxy or a gateway, check it")
		}
		return Setback("the model's reply broke off")
	default:
		return setbackf("the model stopped for an unexpected reason, %q", reply.StopReason)
	}
}

const statusOverloaded = 529

// An error in the middle of a stream has the status 200, so only its type tells what
// it is. The first of each list are Anthropic's names, and the others Bedrock's.
var (
	overloadedTypes = []string{"overloaded_error", "serviceUnavailableException"}
	throttledTypes  = []string{"rate_limit_error", "throttlingException"}
)

// explain says what a failed request means for the user.
func (m Model) explain(err error, replyBegan bool) error {
	refused, answered := errors.AsType[*anthropic.Error](err)
	if !answered {
		if _, unreachable := errors.AsType[*url.Error](err); unreachable || replyBegan {
			return setbackf("the connection to the model failed: %v", err)
		}
		return fmt.Errorf("ask the model: %w", err)
	}
	status, kind := refused.StatusCode, string(refused.Type())
	switch {
	case status == statusOverloaded, status == http.StatusServiceUnavailable, slices.Contains(overloadedTypes, kind):
		return Setback("the model is overloaded; wait a minute")
	case status == http.StatusTooManyRequests, slices.Contains(throttledTypes, kind):
		return setbackf("your account has reached a limit on its use of the model: %v", err)
	case status == http.StatusUnauthorized, status == http.StatusForbidden:
		return fmt.Errorf("the credentials for the model were refused; %s: %w", m.signIn, err)
	case status == http.StatusNotFound:
		return fmt.Errorf("the model %s was not found; check --model: %w", m.ID, err)
	case status == http.StatusOK, status == http.StatusRequestTimeout, status >= http.StatusInternalServerError:
		return setbackf("the model's service failed: %v", err)
	default:
		return fmt.Errorf("the request to the model %s was refused: %w", m.ID, err)
	}
}
