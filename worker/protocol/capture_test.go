package protocol_test

import (
	"fmt"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/payonce/payonce/internal/payment"
	"github.com/payonce/payonce/internal/testkit/harness"
	"github.com/payonce/payonce/provider/sim"
)

func captureOf(charge payment.View, amount int64) string {
	return fmt.Sprintf(`{"chargeId": %q, "amount": %d}`, charge.ID, amount)
}

func TestCaptureSucceedsOnlyForItsOwnAmount(t *testing.T) {
	t.Parallel()
	for _, tc := range []struct {
		outside, asked int64
		want           payment.Status
	}{{500, 4200, payment.Failed}, {4200, 500, payment.Failed}, {500, 500, payment.Succeeded}} {
		t.Run(fmt.Sprint(tc), func(t *testing.T) {
			t.Parallel()
			s := harness.New(t, harness.Options{})
			api, worker := s.StartAPI(), s.StartWorker()
			hold := api.Settle("/v1/charges", "hold", chargeOf("pm_card_visa", "usd", `"capture": false`), payment.Authorized)
			// A routine look at the hold would end it before the capture is accepted.
			require.NoError(t, worker.Stop())
			require.NoError(t, s.Simulator.CaptureOutside(hold.ProviderReference, tc.outside))

			capture := api.Submit("/v1/captures", "capture", captureOf(hold, tc.asked))
			s.StartWorker()
			capture = api.Await(capture.StatusURL, tc.want)

			assert.Equal(t, tc.asked, capture.Amount)
			assert.Equal(t, tc.want == payment.Succeeded, api.Post("/v1/captures", "capture", captureOf(hold, tc.asked)).Status == http.StatusCreated)
			assert.Equal(t, tc.outside, *api.Await(hold.StatusURL, payment.Succeeded).AmountCaptured)
			require.Len(t, s.Movements(hold.ID), 1)
			assert.Equal(t, tc.outside, s.Movements(hold.ID)[0].Amount)
		})
	}
}

func startSlowCapture(t *testing.T) (s *harness.System, api *harness.API, hold, capture payment.View) {
	t.Helper()
	s, api = harness.Start(t, settledByHand())
	hold = api.Settle("/v1/charges", "hold", chargeOf(sim.TokenSlowCapture, "usd", `"capture": false`), payment.Authorized)
	return s, api, hold, api.Settle("/v1/captures", "capture", captureOf(hold, 3000), payment.Processing)
}

func TestCaptureThatFailsLateAndLosesTheHoldEndsItsCharge(t *testing.T) {
	t.Parallel()
	s, api, hold, capture := startSlowCapture(t)

	require.NoError(t, s.Simulator.Fail(hold.ProviderReference))

	assert.Equal(t, payment.Declined, api.Await(capture.StatusURL, payment.Failed).Failure.Code)
	api.Await(hold.StatusURL, payment.Canceled)
	assert.Equal(t, sim.Canceled, atProvider(t, s, hold).Status)
	assert.Zero(t, s.Simulator.MovementCount())
}

func TestCaptureThatFailsLateAndKeepsTheHoldCanBeMadeAgain(t *testing.T) {
	t.Parallel()
	s, api, hold, capture := startSlowCapture(t)

	require.NoError(t, s.Simulator.FailCapture(hold.ProviderReference))

	api.Await(capture.StatusURL, payment.Failed)
	assert.Equal(t, payment.Authorized, api.Get(hold.StatusURL).Payment.Status)
	again := api.Settle("/v1/captures", "again", captureOf(hold, 2000), payment.Processing)
	require.NoError(t, s.Simulator.Settle(hold.ProviderReference))
	api.Await(again.StatusURL, payment.Succeeded)
	require.Len(t, s.Movements(hold.ID), 1)
	assert.EqualValues(t, 2000, s.Movements(hold.ID)[0].Amount)
}

func TestCaptureThatFailsAfterItsKeyIsForgottenIsNotMadeAgain(t *testing.T) {
	t.Parallel()
	s, api, hold, capture := startSlowCapture(t)
	s.Advance(25 * time.Hour)

	require.NoError(t, s.Simulator.FailCapture(hold.ProviderReference))

	harness.Until(t, "the capture to fail", func() bool {
		s.Advance(time.Minute)
		return api.Get(capture.StatusURL).Payment.Status == payment.Failed
	})
	assert.Equal(t, 1, s.Simulator.Counts(sim.CaptureIntent).Calls)
	assert.Zero(t, s.Simulator.MovementCount())
}

func TestCaptureThatStripeMadeOverrulesAVerdict(t *testing.T) {
	t.Parallel()
	c := newRestoreCase(t)
	c.catchUp()
	hold := c.api.Settle(charges, "hold", onAccount("acct_a", harness.HeldCharge), payment.Authorized)
	gate := c.Simulator.Hold(sim.Rule{Endpoint: sim.CaptureIntent}, sim.AfterExecuting)
	c.Simulator.Inject(sim.Rule{Endpoint: sim.CaptureIntent, Fault: sim.DropAfter, Times: 1})
	capture := c.api.Submit(captures, "capture", captureOf(hold, 3000))
	harness.Until(t, "the capture is made", func() bool { return len(c.Movements(hold.ID)) == 1 })
	require.NoError(t, c.Simulator.Disconnect("acct_a"))
	gate.Release()
	c.api.Await(capture.StatusURL, payment.Unknown)
	c.Advance(25 * time.Hour)
	c.resolveAsFailed(capture)
	c.Advance(25 * time.Hour)
	c.api.Await(capture.StatusURL, payment.Failed)

	require.NoError(t, c.Simulator.Reconnect("acct_a"))
	c.Advance(25 * time.Hour)

	c.api.Await(capture.StatusURL, payment.Succeeded)
	harness.AssertProblem(t, c.api.Post(captures, "again", captureOf(hold, 3000)), http.StatusUnprocessableEntity, "charge_state_invalid")
	assert.Len(t, c.Movements(hold.ID), 1)
}
