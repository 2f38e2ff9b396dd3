package worker

import (
	"math"
	"sync"
	"time"
)

// Rates are in calls a second. Gains are what one answered call adds.
const (
	firstRate   = 10
	slowestRate = 1
	// fullGain doubles the rate four times a second, until the provider objects.
	fullGain = 3
	// Against a cut of 15% for each refusal, these gains settle where about 3%
	// of calls are refused. The fixed part evens out the workers' shares.
	cut          = 0.85
	relativeGain = 0.002
	fixedGain    = 0.02
	// After calm without a refusal the fixed gain doubles every second.
	calm = 4 * time.Second
	// After this many failures in a row, calls are probes at slowestRate.
	outageFailures = 10
)

// speed finds the rate that an endpoint will bear, with no setting and no word
// between workers.
type speed struct {
	mu   sync.Mutex
	rate float64
	// next is when the next call is due. It may lag now, which allows a burst.
	next     time.Time
	lastCut  time.Time
	failures int
}

func newSpeed() *speed { return &speed{rate: firstRate} }

// reserve books the next call. pressed says that the rate is what holds calls
// back; only then is there any reason to raise it.
func (s *speed) reserve(now time.Time) (delay time.Duration, pressed bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	interval := time.Duration(float64(time.Second) / s.rate)
	burst := max(3*interval, 100*time.Millisecond)
	if s.failures >= outageFailures {
		interval, burst = time.Second/slowestRate, 0
	}
	if earliest := now.Add(-burst); s.next.Before(earliest) {
		s.next = earliest
	}
	delay = s.next.Sub(now)
	s.next = s.next.Add(interval)
	return delay, delay > -burst/2
}

// learn adjusts the rate by the result of a call.
func (s *speed) learn(result Health, pressed bool, began, now time.Time) {
	s.mu.Lock()
	defer s.mu.Unlock()
	switch result {
	case HealthOK:
		if pressed && s.failures < outageFailures {
			s.rate += s.gain(now)
		}
		s.failures = 0
	case HealthThrottled:
		s.failures = 0
		// Calls that were already on their way say nothing about the last cut.
		if began.After(s.lastCut) {
			factor := cut
			if s.gain(now) >= fullGain && now.Sub(s.lastCut) > calm {
				factor = 0.5
			}
			s.rate, s.lastCut = max(s.rate*factor, slowestRate), now
			if s.next.Before(now) {
				s.next = now
			}
		}
	case HealthFailing, HealthUnauthorized:
		s.failures++
	case HealthUnknown:
	}
}

func (s *speed) gain(now time.Time) float64 {
	doublings := min(max(now.Sub(s.lastCut)-calm, 0).Seconds(), 10)
	return min(relativeGain*s.rate+fixedGain*math.Exp2(doublings), fullGain)
}
