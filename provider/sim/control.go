package sim

import (
	"fmt"
	"math"
	"slices"
	"time"

	"golang.org/x/time/rate"
)

func set[T any](s *Server, field *T, value T) {
	s.mu.Lock()
	defer s.mu.Unlock()
	*field = value
}

// SetOutage makes every call to the API meet a proxy's 503 page, or ends that.
func (s *Server) SetOutage(on bool) { set(s, &s.outage, on) }

// SetLatency changes [Config.Latency] for calls yet to arrive.
func (s *Server) SetLatency(d time.Duration) { set(s, &s.latency, d) }

// SetFaultRate changes [Config.FaultRate].
func (s *Server) SetFaultRate(share float64) { set(s, &s.faultRate, share) }

// SetWebhookURL changes [Config.WebhookURL], for a receiver that starts later.
func (s *Server) SetWebhookURL(url string) { set(s, &s.webhookURL, url) }

// SetStartPending makes new refunds and payouts pending until they settle.
func (s *Server) SetStartPending(on bool) { set(s, &s.startPending, on) }

// SetRateLimit changes [Config.RateLimit], and refills every bucket.
func (s *Server) SetRateLimit(perSecond float64) {
	limiters := map[Endpoint]*rate.Limiter{}
	if perSecond > 0 {
		for endpoint := range s.counts {
			limiters[endpoint] = rate.NewLimiter(rate.Limit(perSecond), int(min(math.Ceil(perSecond), math.MaxInt32)))
		}
	}
	set(s, &s.limiters, limiters)
}

// ForgetKeys expires every idempotency key, as a day's wait would.
func (s *Server) ForgetKeys() {
	s.mu.Lock()
	defer s.mu.Unlock()
	_ = s.commit(entry{ForgetKeys: true}) // If this fails, so does every later call.
}

// change commits what next makes of an object that has one of the statuses, or
// any status if none is given.
func (s *Server) change(id string, next func(o object) outcome, statuses ...Status) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	o := s.ledger.findAny(id)
	switch {
	case o == nil:
		return fmt.Errorf("the simulator has no object %q", id)
	case len(statuses) > 0 && !slices.Contains(statuses, o.Status):
		return fmt.Errorf("%s is %s, and must be one of %v", id, o.Status, statuses)
	}
	out := next(*o)
	if !out.changed {
		return fmt.Errorf("this cannot be done to a %s", o.Kind)
	}
	return s.commit(entry{Object: out.object, Changed: true, Moved: out.moved})
}

// CompleteChallenge answers for the payer of an intent that requires action.
func (s *Server) CompleteChallenge(id string, approve bool) error {
	return s.change(id, func(o object) outcome {
		if approve {
			return authorize(o)
		}
		return decline(o, invalid("payment_intent_authentication_failure", "", "The payer failed to authenticate."))
	}, RequiresAction)
}

// LapseHold cancels an uncaptured intent, as a week's wait would.
func (s *Server) LapseHold(id string) error {
	return s.change(id, func(o object) outcome { return cancel(o, "automatic") }, RequiresCapture)
}

// Settle completes a processing intent, or a pending refund or payout.
func (s *Server) Settle(id string) error { return s.change(id, authorize, Processing, Pending) }

// Fail declines a processing intent, or fails a pending refund or payout.
func (s *Server) Fail(id string) error {
	return s.change(id, func(o object) outcome {
		if o.Kind == Intent {
			return decline(o, cardError("card_declined", "insufficient_funds", "The payer's bank refused the debit."))
		}
		return become(o, Failed)
	}, Processing, Pending)
}

// Return fails a refund or payout that had succeeded, and marks its movement.
func (s *Server) Return(id string) error {
	return s.change(id, func(o object) outcome {
		if o.Kind != Refund && o.Kind != Payout {
			return outcome{}
		}
		return become(o, Failed)
	}, Succeeded, Paid)
}
