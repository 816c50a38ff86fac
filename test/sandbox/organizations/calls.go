package organizations

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"
	"time"
)

// Call is one request, and what came of it.
type Call struct {
	Time     time.Time
	Action   string // Such as "CreateAccount".
	Resource string // See ResourceOf.
	Write    bool

	// An interceptor sees these empty.
	Code   string // The exception, or "" for success.
	Reason string // The exception's Reason, if it has one.
	Lost   bool   // The caller got no reply.
}

// String returns a form such as "CreateAccount prod: TooManyRequestsException".
func (c Call) String() string {
	s := strings.TrimSpace(c.Action + " " + c.Resource)
	if c.Code != "" {
		s += ": " + strings.TrimSpace(c.Code+" "+c.Reason)
	}
	if c.Lost {
		s += " (reply lost)"
	}
	return s
}

// ResourceOf returns what a request's body is about: the name of something to
// be created, or else an id or a policy type.
func ResourceOf(body []byte) string {
	var in input
	_ = json.Unmarshal(body, &in) // A bad body is about nothing.
	return cmp.Or(in.AccountName, in.AccountID, in.PolicyID, in.Name, in.ResourceID, in.TargetID,
		in.ChildID, in.ParentID, in.CreateAccountRequestID, string(in.PolicyType), string(in.Filter))
}

// Calls returns the calls so far, in the order of their outcomes.
func (o *Organization) Calls() []Call {
	o.lock()
	defer o.mu.Unlock()
	return slices.Clone(o.calls)
}

// ResetCalls forgets the calls so far.
func (o *Organization) ResetCalls() {
	o.lock()
	defer o.mu.Unlock()
	o.calls = nil
}

// Intercept has f see each call before it is throttled or takes effect; nil removes
// it. f runs concurrently, may block and may call the organization. Returning nil
// lets the call through.
func (o *Organization) Intercept(f func(Call) *Fault) {
	o.lock()
	defer o.mu.Unlock()
	o.interceptor = f
}

func (o *Organization) intercept(call Call) *Fault {
	o.lock()
	f := o.interceptor
	o.mu.Unlock()
	if f == nil {
		return nil
	}
	return f(call)
}
