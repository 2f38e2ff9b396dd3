package main

import (
	"log/slog"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"testing"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promhttp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/payonce/payonce/internal/payment"
	"github.com/payonce/payonce/internal/testkit/harness"
	"github.com/payonce/payonce/provider/sim"
)

// gauges reads the deployment's gauges afresh. A scrape that is slow leaves them out, and is repeated.
func gauges(t *testing.T, s *harness.System) (text string) {
	t.Helper()
	harness.Until(t, "the gauges are read", func() bool {
		registry := prometheus.NewRegistry()
		registry.MustRegister(s.Overview.Gauges(slog.New(slog.DiscardHandler)))
		recorder := httptest.NewRecorder()
		promhttp.HandlerFor(registry, promhttp.HandlerOpts{}).ServeHTTP(recorder, httptest.NewRequest(http.MethodGet, "/metrics", nil))
		text = recorder.Body.String()
		return strings.Contains(text, "payonce_live_workers")
	})
	return text
}

func TestALossOfCommitsStaysLoudUntilItIsDismissed(t *testing.T) {
	t.Parallel()
	s := harness.New(t, harness.Options{})
	assert.Contains(t, gauges(t, s), "\npayonce_commits_lost 0\n")
	var erased payment.View
	s.Erase(func(api *harness.API) {
		erased = api.Settle("/v1/payouts", "payout", harness.PlainPayout, payment.Succeeded)
	})
	s.StartWorker()
	s.AwaitSQL("SELECT count(*) > 0 FROM findings")
	env := envFor(s)

	status := operate(t, env, 0, "status")
	require.Regexp(t, `^COMMITS LOST, found at \S+Z\n.*revoke again any API key`, status)
	commands := regexp.MustCompile("`payonce (.*?)`").FindAllStringSubmatch(status, 2)
	reconcile, dismiss := strings.Fields(commands[0][1]), strings.Fields(commands[1][1])
	assert.Contains(t, operate(t, env, 3, reconcile...), "missing_here\t"+erased.ProviderReference)

	api := s.StartAPI()
	s.AwaitPaidOnce(api, api.Submit("/v1/payouts", "payout", harness.PlainPayout))
	assert.Contains(t, operate(t, env, 0, reconcile...), "1 cleared")
	assert.Contains(t, operate(t, env, 0, "status"), "COMMITS LOST")
	assert.Contains(t, gauges(t, s), "\npayonce_commits_lost 1\n")

	operate(t, env, 0, dismiss...)
	assert.NotContains(t, operate(t, env, 0, "status"), "COMMITS LOST")
	assert.Contains(t, gauges(t, s), "\npayonce_commits_lost 0\n")
}

func TestStatusSaysWhichListWorkersAreBehindOn(t *testing.T) {
	t.Parallel()
	s := harness.New(t, harness.Options{})
	s.Erase(func(*harness.API) {})
	s.Simulator.Inject(sim.Rule{Endpoint: sim.ListPayouts, Fault: sim.ProxyBefore})
	s.StartWorker()
	s.AwaitSQL("SELECT bool_and((stage = 'behind') = (kind = 'payout')) FROM recovery_lists")

	assert.Regexp(t, `^BEHIND in catching up with the provider\n  payouts +unread since \S+Z \(.*\)\. No payout is sent\.\n`, operate(t, envFor(s), 0, "status"))
	assert.Regexp(t, `\npayonce_behind_seconds\{list="payout"\} [\d.]*[1-9]`, gauges(t, s))
	assert.Contains(t, gauges(t, s), `payonce_behind_seconds{list="charge"} 0`+"\n")
	assert.Contains(t, gauges(t, s), `payonce_behind_seconds{list="capture"} 0`+"\n")

	s.Simulator.ClearFaults()
	s.AwaitSQL("SELECT bool_and(stage <> 'behind') FROM recovery_lists")
	s.RunSQL("UPDATE recovery SET settles_at = now()")
	s.AwaitSQL("SELECT bool_and(stage = 'complete') FROM recovery_lists")
	assert.NotContains(t, operate(t, envFor(s), 0, "status"), "BEHIND")
	assert.Contains(t, gauges(t, s), `payonce_behind_seconds{list="payout"} 0`+"\n")
}

func TestNoCommandInvitesANewKeyForAnErasedPayment(t *testing.T) {
	t.Parallel()
	s := harness.New(t, harness.Options{})
	s.Erase(func(api *harness.API) {
		api.Settle("/v1/charges", "order", harness.Extend(harness.PlainCharge, `"reference": "r"`, `"uniqueReference": true`), payment.Succeeded)
	})
	c := cashier{t, s.StartAPI().URL, s.APIKey}
	const reused, secondTab = "charge create --key order --amount 9900 --currency usd --token pm_card_visa",
		chargeFortyTwo + "--key tab --token pm_card_visa --reference r --unique-reference"
	first, second := c.payment(exitPaymentOpen, reused), c.payment(exitPaymentOpen, secondTab)
	s.StartWorker()

	for _, line := range []string{"charge get --wait " + first.ID, "charge get " + first.ID, reused, reused + " --wait"} {
		_, advice := c.expect(exitKeyUsed, line)
		assert.Contains(t, advice, "A new key would make a second payment")
	}
	for _, line := range []string{"charge get --wait " + second.ID, "charge get " + second.ID, secondTab, secondTab + " --key third"} {
		_, advice := c.expect(1, line)
		assert.Contains(t, advice, "do not pay again")
	}
	assert.Contains(t, operate(t, envFor(s), 3, allTime("reconcile", "--rate=1000")...), "key_reused\tpi_")
	harness.AssertMoved(t, s, "charge 4200 usd")
}
