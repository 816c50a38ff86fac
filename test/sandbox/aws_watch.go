package sandbox

import (
	"net/http"
	"net/url"
)

// Exchange is a call with all that was sent and answered.
type Exchange struct {
	Call
	URL    *url.URL
	Header http.Header
	Body   []byte
	Status int
	Reply  []byte
}

// Watch has f see each call with its answer, before the caller does, so a call
// is seen after every call that it waited for. f runs concurrently; nil removes it.
func (a *AWS) Watch(f func(Exchange)) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.watcher = f
}

// show passes an answer by the watcher.
func (a *AWS) show(req request, answer reply) reply {
	a.mu.Lock()
	watch := a.watcher
	a.mu.Unlock()
	if watch != nil {
		watch(Exchange{req.Call, req.http.URL, req.http.Header, req.body, answer.status, answer.body})
	}
	return answer
}
