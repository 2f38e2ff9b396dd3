package pace_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"regexp"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/payonce/payonce/internal/cluster"
	"github.com/payonce/payonce/internal/payment"
	"github.com/payonce/payonce/internal/testkit/harness"
	"github.com/payonce/payonce/provider"
	"github.com/payonce/payonce/provider/sim"
	"github.com/payonce/payonce/provider/stripe"
	"github.com/payonce/payonce/worker/pace"
)

const lowCharge = `{"amount": 4200, "currency": "usd", "paymentMethodToken": "pm_card_visa", "priority": "low"}`

// meter stands in front of the simulator, and counts the calls of all workers.
type meter struct {
	mu sync.Mutex
	// arrivals are by endpoint, and under "" for all together.
	arrivals               map[string][]time.Time
	inFlight, mostInFlight int
}

var objectID = regexp.MustCompile(`/(pi|po|re)_\w+`)

func newMeter(t *testing.T, s *harness.System) *meter {
	t.Helper()
	m := &meter{arrivals: map[string][]time.Time{}}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		m.mu.Lock()
		for _, endpoint := range []string{"", r.Method + " " + objectID.ReplaceAllString(r.URL.Path, "/ID")} {
			m.arrivals[endpoint] = append(m.arrivals[endpoint], time.Now())
		}
		m.inFlight++
		m.mostInFlight = max(m.mostInFlight, m.inFlight)
		m.mu.Unlock()
		s.Simulator.ServeHTTP(w, r)
		m.mu.Lock()
		m.inFlight--
		m.mu.Unlock()
	}))
	t.Cleanup(server.Close)
	s.SimURL = server.URL
	return m
}

// assertWithin checks each count of calls against the time since began, which a
// slow machine can only lengthen.
func (m *meter) assertWithin(t *testing.T, limits provider.Limits, began time.Time) {
	t.Helper()
	m.mu.Lock()
	defer m.mu.Unlock()
	const burst = 3
	for endpoint, arrivals := range m.arrivals {
		limit := limits.Endpoint
		switch endpoint {
		case "":
			limit = limits.Account
		case "POST /v1/payouts":
			limit = limits.Payouts
		}
		var over, busiest, first int
		for i, at := range arrivals {
			over = max(over, i+1-burst-int(limit.Rate*at.Sub(began).Seconds()))
			for at.Sub(arrivals[first]) >= time.Second {
				first++
			}
			busiest = max(busiest, i-first+1)
		}
		assert.Zero(t, over, "calls beyond the rate of %q", endpoint)
		t.Logf("%q: %d calls in %.1f s, %d in the busiest second",
			endpoint, len(arrivals), arrivals[len(arrivals)-1].Sub(arrivals[0]).Seconds(), busiest)
	}
	t.Logf("%d in flight at most", m.mostInFlight)
	assert.LessOrEqual(t, m.mostInFlight, limits.Account.InFlight)
}

func TestWorkersTogetherStayInsideStripesLimits(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		live    bool
		stripe  sim.Config
		charges int
	}{
		"sandbox":    {false, sim.Config{RateLimit: 25, AccountRateLimit: 25, ConcurrencyLimit: 25}, 40},
		"live":       {true, sim.Config{RateLimit: 25, AccountRateLimit: 100, ConcurrencyLimit: 50}, 120},
		"live, slow": {true, sim.Config{RateLimit: 25, AccountRateLimit: 100, ConcurrencyLimit: 50, Latency: 1200 * time.Millisecond}, 40},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := harness.New(t, harness.Options{Sim: c.stripe, Limits: stripe.DefaultLimits(c.live)})
			calls, api := newMeter(t, s), s.StartAPI()
			payments := api.SubmitCharges("order", c.charges)
			for i := range c.charges / 2 {
				payments = append(payments, api.Submit("/v1/payouts", fmt.Sprint("payout", i), `{"amount": 900, "currency": "usd"}`))
			}
			// Few slots each, so that every worker gets some of the backlog.
			s.Concurrency = 20

			began, leaving := time.Now(), s.StartWorker()
			s.StartWorker()
			s.StartWorker()
			harness.Until(t, "some are paid", func() bool { return s.Simulator.MovementCount() >= 15 })
			s.StartWorker()
			s.StartWorker()
			require.NoError(t, leaving.Stop())
			s.AwaitPaidOnce(api, payments...)

			calls.assertWithin(t, s.Limits, began)
			assert.Zero(t, s.Simulator.Counts().Throttled)
		})
	}
}

func TestLowPriorityWorkLeavesPlacesForACheckout(t *testing.T) {
	t.Parallel()
	s, api := harness.Start(t, harness.Options{Limits: provider.Limits{Account: provider.Limit{InFlight: 4}}, ProviderTimeout: time.Hour})
	s.StartWorker()
	stuck := s.Simulator.Hold(sim.Rule{Endpoint: sim.CreateIntent, Reference: "renewal"}, sim.OnArrival)
	var renewals []payment.View
	for i := range 10 {
		renewals = append(renewals, api.Submit("/v1/charges", fmt.Sprint("renewal", i), `{"reference": "renewal", `+lowCharge[1:]))
	}
	harness.Until(t, "the renewals have their places", func() bool { return stuck.Count() >= 2 })

	s.AwaitPaidOnce(api, api.SubmitCharges("checkout", 5)...)

	assert.Equal(t, 2, stuck.Count())
	stuck.Release()
	s.AwaitPaidOnce(api, renewals...)
}

func TestScansLeavePlacesForACheckout(t *testing.T) {
	t.Parallel()
	s, api := harness.Start(t, harness.Options{Limits: provider.Limits{Account: provider.Limit{InFlight: 4}}, ProviderTimeout: time.Hour})
	s.StartWorker()
	payOut := func(key string) (payouts []payment.View) {
		for i := range 5 {
			payouts = append(payouts, api.Submit("/v1/payouts", fmt.Sprint(key, i), fmt.Sprintf(`{"amount": 900, "currency": "usd", "connectedAccount": "acct_%d"}`, i)))
		}
		return payouts
	}
	s.AwaitPaidOnce(api, payOut("first use")...)
	stuck := s.Simulator.Hold(sim.Rule{Endpoint: sim.ListPayouts}, sim.OnArrival)
	s.Simulator.Inject(sim.Rule{Endpoint: sim.CreatePayout, Fault: sim.ErrorAfter})
	sought := payOut("sought")
	harness.Until(t, "the scans have their places", func() bool { return stuck.Count() >= 2 })
	s.AwaitSQL("SELECT count(*) = 5 FROM payments WHERE status = 'unknown'")

	s.AwaitPaidOnce(api, api.SubmitCharges("checkout", 5)...)

	assert.Equal(t, 2, stuck.Count())
	stuck.Release()
	s.AwaitPaidOnce(api, sought...)
}

func TestReconciliationOutsideAWorkerCountsAgainstTheLimits(t *testing.T) {
	t.Parallel()
	s := harness.New(t, harness.Options{})
	limit := provider.Limit{InFlight: 1}
	done, err := pace.AdmitWithin(s.Cluster, payment.DefaultProvider, provider.Limits{Account: limit})(t.Context())
	require.NoError(t, err)
	hasRoom := func() bool {
		release, granted, err := s.Cluster.LeaseCall(t.Context(), cluster.CallRequest{Endpoint: "charge", AccountLimit: cluster.CallLimit(limit)})
		if assert.NoError(t, err) && granted {
			release()
		}
		return granted
	}

	assert.False(t, hasRoom())
	done(nil)
	harness.Until(t, "the place is free", hasRoom)
}
