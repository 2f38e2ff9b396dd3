package sim

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"strings"
	"time"
)

// plan is what the simulator has decided for a call on its arrival.
type plan struct {
	fault   Fault
	gate    *Gate
	latency time.Duration
	outage  bool
	limited bool
}

// serve takes a call through Stripe's layers in Stripe's order: the network,
// authentication, the rate limit, validation, the idempotency key, the work.
func (s *Server) serve(w http.ResponseWriter, c *call, op operation) {
	p := s.admit(c)
	s.await(p.gate, OnArrival)
	switch {
	case p.outage:
		writeProxyPage(w, http.StatusServiceUnavailable)
		return
	case p.fault == ProxyBefore:
		writeProxyPage(w, http.StatusBadGateway)
		return
	case p.fault == HangBefore:
		s.sleep(s.cfg.HangFor, c.Context().Done())
		drop()
	case p.fault == DropBefore:
		drop()
	}

	work := op(c)
	var out outcome
	if err := turnAway(c, p); err != nil {
		out = refuse(err)
	} else {
		out = s.execute(c, p, work)
	}
	s.count(c.endpoint, out)
	s.await(p.gate, AfterExecuting)

	switch {
	case p.fault == ProxyAfter:
		writeProxyPage(w, http.StatusBadGateway)
		return
	case p.fault == HangAfter:
		s.sleep(s.cfg.HangFor, c.Context().Done())
		drop()
	case p.fault == DropAfter || out.fault == DropAfter:
		drop()
	}
	w.Header().Set("Request-Id", fmt.Sprintf("req_%014x", rand.Uint64()>>8)) //nolint:gosec // Only a label.
	out.write(w)
}

func (s *Server) admit(c *call) plan {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.counts[c.endpoint].Calls++
	if s.outage {
		return plan{outage: true}
	}
	if limiter := s.limiters[c.endpoint]; limiter != nil && !limiter.Allow() {
		return plan{limited: true}
	}
	return plan{fault: s.pickFault(c), gate: s.pickGate(c), latency: s.latency}
}

// turnAway gives the refusals that come before the key is looked at.
func turnAway(c *call, p plan) *apiError {
	key, _, basic := c.BasicAuth()
	if !basic {
		key = strings.TrimPrefix(c.Header.Get("Authorization"), "Bearer ")
	}
	switch {
	case p.fault == Unauthorized || !strings.HasPrefix(key, "sk_test_"):
		// Stripe quotes part of the key. Quoting all of it makes a leak easy to find.
		return invalid("", "", "Invalid API key: %s. The simulator takes test-mode secret keys.", key).withStatus(http.StatusUnauthorized)
	case p.fault == Throttled || p.limited:
		return invalid("rate_limit", "", "Too many requests.").withStatus(http.StatusTooManyRequests)
	case p.fault == LockTimeout:
		return invalid("lock_timeout", "", "Another request holds this object.").withStatus(http.StatusTooManyRequests)
	case p.fault == Conflict:
		return keyInUse()
	}
	return c.err
}

// execute does the work at most once for the call's key. Once begun, it goes on
// whether or not the caller is still there.
func (s *Server) execute(c *call, p plan, work func() outcome) outcome {
	fingerprint := c.fingerprint()
	if out, answered := s.claim(c.key, fingerprint); answered {
		s.sleep(p.latency, nil)
		return out
	}
	s.await(p.gate, BeforeExecuting)
	s.sleep(p.latency, nil)
	if p.fault == HangDuring {
		s.sleep(s.cfg.HangFor, nil)
	}

	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.keys.inUse, c.key)
	var out outcome
	if p.fault != ErrorBefore {
		out = work()
	}
	if p.fault == ErrorBefore || p.fault == ErrorAfter || out.fault == ErrorAfter {
		out.err = serverError("Something went wrong on the simulator's side.")
	}
	change := entry{Object: out.object, Changed: out.changed, Moved: out.moved}
	if c.key != (keyID{}) {
		change.Key = c.key
		change.Answer = &answer{Fingerprint: fingerprint, At: s.cfg.Now().UnixNano(), Err: out.err}
	}
	if err := s.commit(change); err != nil {
		return refuse(serverError(err.Error()))
	}
	return out
}

// claim marks a new key as in use, or gives the answer for a known one.
func (s *Server) claim(key keyID, fingerprint uint64) (out outcome, answered bool) {
	if key == (keyID{}) {
		return outcome{}, false
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	stored, known := s.keys.find(key, s.cfg.Now())
	switch {
	case s.keys.inUse[key]:
		return refuse(keyInUse()), true
	case known && stored.Fingerprint != fingerprint:
		return refuse(&apiError{
			Status: http.StatusBadRequest, Type: "idempotency_error",
			Message: "This key was first used with other parameters or on another endpoint.",
		}), true
	case known:
		return outcome{object: stored.object, err: stored.Err, replayed: true}, true
	}
	s.keys.inUse[key] = true
	return outcome{}, false
}

// sleep waits for d, or until interrupt closes.
func (s *Server) sleep(d time.Duration, interrupt <-chan struct{}) {
	if d == 0 {
		return
	}
	select {
	case <-time.After(d):
	case <-interrupt:
	case <-s.ctx.Done():
		drop()
	}
}

// drop closes the connection without an answer. It does not return.
func drop() { panic(http.ErrAbortHandler) }

func writeProxyPage(w http.ResponseWriter, status int) {
	w.Header().Set("Content-Type", "text/html")
	w.WriteHeader(status)
	_, _ = fmt.Fprintf(w, "<html><body><h1>%d %s</h1></body></html>\n", status, http.StatusText(status))
}
