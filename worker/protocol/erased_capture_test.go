package protocol_test

import (
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/payonce/payonce/internal/payment"
	"github.com/payonce/payonce/internal/testkit/harness"
)

func TestErasedCaptureOfAnErasedChargeSucceedsAgain(t *testing.T) {
	t.Parallel()
	c := newRestoreCase(t)
	restore := c.backUp()
	w := c.StartWorker()
	hold := c.api.Settle(charges, "hold", harness.HeldCharge, payment.Authorized)
	c.api.Settle(captures, "capture", captureOf(hold, 3000), payment.Succeeded)
	require.NoError(t, w.Stop())

	restore()
	c.catchUp()
	harness.AssertProblem(t, c.api.Post(captures, "capture", captureOf(hold, 3000)), http.StatusUnprocessableEntity, "repeat_charge_first")
	c.api.Settle(charges, "hold", harness.HeldCharge, payment.Succeeded)

	harness.AssertProblem(t, c.api.Post(captures, "other", captureOf(hold, 1200)), http.StatusUnprocessableEntity, "charge_state_invalid")
	c.api.Settle(captures, "rival", captureOf(hold, 3000), payment.Failed)
	c.api.Settle(captures, "capture", captureOf(hold, 3000), payment.Succeeded)
	harness.AssertProblem(t, c.api.Post(captures, "second", captureOf(hold, 3000)), http.StatusUnprocessableEntity, "charge_state_invalid")
	harness.AssertMoved(t, c.System, "charge 4200 usd", "capture 3000 usd")
}

// eraseCapture makes two holds that the backup has, and erases the capture of the first. It
// leaves no worker running, and the provider has forgotten the capture's key.
func (c *restoreCase) eraseCapture(holdBody string) (captured, held payment.View) {
	c.t.Helper()
	w := c.StartWorker()
	captured, held = c.api.Settle(charges, "first", holdBody, payment.Authorized), c.api.Settle(charges, "second", holdBody, payment.Authorized)
	// Catching up then lists neither intent.
	c.Advance(time.Hour)
	require.NoError(c.t, w.Stop())
	c.settle(c.api.SubmitCharges("later", 1)...)

	restore := c.backUp()
	w = c.StartWorker()
	c.api.Settle(captures, "capture", captureOf(captured, 3000), payment.Succeeded)
	require.NoError(c.t, w.Stop())
	restore()
	c.Advance(25 * time.Hour)
	return captured, held
}

func TestErasedCaptureKeepsItsKeyAndItsSuccess(t *testing.T) {
	t.Parallel()
	for name, holdBody := range map[string]string{"own": harness.HeldCharge, "a seller's": onAccount("acct_a", harness.HeldCharge)} {
		t.Run(name+", and another key comes first", func(t *testing.T) {
			t.Parallel()
			c := newRestoreCase(t)
			captured, _ := c.eraseCapture(holdBody)
			moved := c.Simulator.MovementCount()
			rival := c.api.Submit(captures, "rival", captureOf(captured, 3000))
			c.catchUp()

			assert.Contains(t, c.api.Await(rival.StatusURL, payment.Failed).Failure.Message, "under another key")
			c.api.Settle(captures, "capture", captureOf(captured, 3000), payment.Succeeded)
			assert.Equal(t, moved, c.Simulator.MovementCount())
			assert.Equal(t, 1, c.lossFindings())
		})
		t.Run(name+", and its key returns with another request", func(t *testing.T) {
			t.Parallel()
			c := newRestoreCase(t)
			_, held := c.eraseCapture(holdBody)
			moved := c.Simulator.MovementCount()
			early := c.api.Submit(captures, "capture", captureOf(held, 3000))
			c.catchUp()

			assert.Equal(t, payment.KeyReused, c.api.Await(early.StatusURL, payment.Failed).Failure.Code)
			assert.Equal(t, moved, c.Simulator.MovementCount())
			c.api.Settle(captures, "a new key", captureOf(held, 3000), payment.Succeeded)
		})
	}
}

func TestErasedCapturesKeyIsRefusedForAnotherAmount(t *testing.T) {
	t.Parallel()
	c := newRestoreCase(t)
	captured, _ := c.eraseCapture(harness.HeldCharge)
	early := c.api.Submit(captures, "capture", captureOf(captured, 1200))
	c.catchUp()

	assert.Equal(t, payment.KeyReused, c.api.Await(early.StatusURL, payment.Failed).Failure.Code)
}

func TestErasedCaptureIsNotCalledFailedBecauseItsSellerHasLeft(t *testing.T) {
	t.Parallel()
	c := newRestoreCase(t)
	captured, _ := c.eraseCapture(onAccount("acct_a", harness.HeldCharge))
	// No look at the hold shows its capture first.
	c.RunSQL("UPDATE payments SET due_at = now() + interval '1 year' WHERE status = 'authorized'")
	c.catchUp()
	require.NoError(t, c.Simulator.Disconnect("acct_a"))

	capture := c.api.Submit(captures, "capture", captureOf(captured, 3000))
	c.AwaitSQL("SELECT attempts > 0 AND status = 'pending' FROM payments WHERE kind = 'capture'")
	require.NoError(t, c.Simulator.Reconnect("acct_a"))

	c.api.Await(capture.StatusURL, payment.Succeeded)
}

func TestErasedCapturesKeyPaysNoOtherKind(t *testing.T) {
	t.Parallel()
	c := newRestoreCase(t)
	c.eraseCapture(harness.HeldCharge)
	c.catchUp()

	harness.AssertProblem(t, c.api.Post(payouts, "capture", harness.PlainPayout), http.StatusUnprocessableEntity, "idempotency_key_reused")
}
