package protocol_test

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/payonce/payonce/internal/ops"
	"github.com/payonce/payonce/internal/payment"
	"github.com/payonce/payonce/internal/testkit/harness"
	"github.com/payonce/payonce/provider/sim"
)

const plainTransfer = `{"amount": 800, "currency": "usd", "destination": "acct_seller"}`

func TestErasedKeyWithOtherParametersIsRefused(t *testing.T) {
	t.Parallel()
	for name, tc := range map[string]struct{ path, body, otherPath, otherBody string }{
		"card":        {charges, harness.PlainCharge, charges, harness.ChargeWith("pm_card_mastercard")},
		"amount":      {charges, harness.PlainCharge, charges, strings.Replace(harness.PlainCharge, "4200", "9900", 1)},
		"destination": {transfers, plainTransfer, transfers, strings.Replace(plainTransfer, "seller", "other", 1)},
		"kind":        {payouts, harness.PlainPayout, charges, harness.PlainCharge},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c := newRestoreCase(t)
			restore := c.backUp()
			c.settle(c.api.Submit(tc.path, "early", tc.body), c.api.Submit(tc.path, "late", tc.body))

			restore()
			c.Advance(25 * time.Hour)
			early := c.api.Submit(tc.otherPath, "early", tc.otherBody)
			c.catchUp()

			assert.Equal(t, payment.KeyReused, c.api.Await(early.StatusURL, payment.Failed).Failure.Code)
			for _, key := range []string{"early", "late"} {
				harness.AssertProblem(t, c.api.Post(tc.otherPath, key, tc.otherBody), http.StatusUnprocessableEntity, "idempotency_key_reused")
			}
			c.AwaitPaidOnce(c.api, c.api.Submit(tc.path, "late", tc.body))
			assert.Equal(t, 3, c.Simulator.MovementCount())
		})
	}
}

func TestErasedKeyIsNotPaidAsAnotherKindWhileItsListIsSlow(t *testing.T) {
	t.Parallel()
	c := newRestoreCase(t)
	restore := c.backUp()
	c.settle(c.api.Submit(payouts, "key", harness.PlainPayout))
	restore()
	charge := c.api.Submit(charges, "key", harness.PlainCharge)
	gate := c.Simulator.Hold(sim.Rule{Endpoint: sim.ListPayouts}, sim.AfterExecuting)

	c.StartWorker()
	c.AwaitSQL("SELECT bool_and(stage <> 'behind') AND (SELECT epoch = payonce_epoch() FROM recovery) FROM recovery_lists WHERE kind <> 'payout'")
	known, err := c.Open().Recovery.For(t.Context(), &payment.Payment{Request: payment.Request{Params: payment.Params{Kind: payment.Charge}}})
	require.NoError(t, err)
	assert.Equal(t, payment.Behind, known.Stage)
	gate.Release()

	c.OutlastOldCalls()
	assert.Equal(t, payment.KeyReused, c.api.Await(charge.StatusURL, payment.Failed).Failure.Code)
	assert.Equal(t, 2, c.Simulator.MovementCount())
}

func TestOneErrorAndASlowRetryOfAListStillHoldUpOtherKinds(t *testing.T) {
	t.Parallel()
	c := newRestoreCase(t)
	c.backUp()()
	c.Simulator.Inject(sim.Rule{Endpoint: sim.ListPayouts, Fault: sim.ProxyBefore, Times: 1})
	gate := c.Simulator.Hold(sim.Rule{Endpoint: sim.ListPayouts}, sim.AfterExecuting)
	defer gate.Release()
	c.RunSQL("UPDATE recovery_lists SET failed_at = now() - interval '1 hour' WHERE kind = 'payout'")

	c.StartWorker()
	c.AwaitSQL("SELECT epoch = payonce_epoch() AND checked_at > noticed_at + interval '8 seconds' FROM recovery")
	c.AwaitSQL("SELECT bool_and((stage = 'behind') = (kind = 'payout')) FROM recovery_lists")

	assert.Equal(t, []string{"payout"}, c.Column("SELECT kind FROM recovery_lists WHERE awaited AND stage = 'behind'"))
}

func TestAccountThatIsMadeAgainKeepsItsKeys(t *testing.T) {
	t.Parallel()
	c := newRestoreCase(t)
	restore := c.backUp()
	pay := func() payment.View {
		key, err := c.Open().Auth.CreateAccount(t.Context(), "kiosk", payment.Scopes())
		require.NoError(t, err)
		c.api = c.api.As(key)
		charge := c.api.Submit(charges, "order", harness.PlainCharge)
		c.settle(charge)
		return charge
	}
	erased := pay()

	restore()
	c.Advance(25 * time.Hour)

	assert.Equal(t, erased.ID, pay().ID)
	assert.Equal(t, 2, c.Simulator.MovementCount())
}

func TestErasedPaymentStillHoldsItsUniqueReference(t *testing.T) {
	t.Parallel()
	const unique = `"reference": "inv-7", "uniqueReference": true`
	for path, body := range map[string]string{charges: harness.Extend(harness.PlainCharge, unique), payouts: harness.Extend(harness.PlainPayout, unique)} {
		t.Run(path, func(t *testing.T) {
			t.Parallel()
			c := newRestoreCase(t)
			restore := c.backUp()
			erased := c.api.Submit(path, "tab-1", body)
			c.settle(erased)

			restore()
			second := c.api.Submit(path, "tab-2", body)
			c.catchUp()

			assert.Contains(t, c.api.Await(second.StatusURL, payment.Failed).Failure.Message, erased.ID)
			for _, key := range []string{"tab-2", "tab-3"} {
				harness.AssertProblem(t, c.api.Post(path, key, body, "Prefer", "wait=30"), http.StatusUnprocessableEntity, "reference_in_use")
			}
			c.AwaitPaidOnce(c.api, c.api.Submit(path, "tab-1", body))
			assert.Equal(t, 2, c.Simulator.MovementCount())
		})
	}
}

func TestErasedDeclineLeavesItsReferenceFree(t *testing.T) {
	t.Parallel()
	const unique = `"reference": "inv-7", "uniqueReference": true`
	c := newRestoreCase(t)
	restore := c.backUp()
	w := c.StartWorker()
	c.api.Settle(charges, "attempt-1", harness.Extend(harness.DeclinedCharge, unique), payment.Failed)
	require.NoError(t, w.Stop())

	restore()

	c.settle(c.api.Submit(charges, "attempt-2", harness.Extend(harness.PlainCharge, unique)))
}

func TestRefusalThatARestoreErasedStands(t *testing.T) {
	t.Parallel()
	c := newRestoreCase(t)
	w := c.StartWorker()
	hold := c.api.Settle(charges, "hold", harness.HeldCharge, payment.Authorized)
	require.NoError(t, w.Stop())
	pending := append(c.submit(), c.api.Submit(captures, "capture", harness.Against(hold)))
	restore := c.backUp()
	c.Wrap = refuseFirst
	w = c.StartWorker()
	for _, p := range pending {
		c.api.Await(p.StatusURL, payment.Failed)
	}
	require.NoError(t, w.Stop())

	restore()
	c.Wrap = nil
	c.Advance(3 * 24 * time.Hour)
	c.StartWorker()

	for _, p := range pending {
		assert.Equal(t, payment.Failure{Code: payment.Rejected, Message: "No."}, c.api.Await(p.StatusURL, payment.Failed).Failure)
	}
	harness.AssertMoved(t, c.System, "charge 4200 usd")
	assert.Equal(t, 1, c.lossFindings())
}

// Catching up reads only what was created since the backup.
func TestIntentFromBeforeTheBackupIsFound(t *testing.T) {
	t.Parallel()
	for name, after := range map[string]func(*restoreCase){
		"by its key":                   func(*restoreCase) {},
		"when its key is forgotten":    func(c *restoreCase) { c.Advance(25 * time.Hour) },
		"when its customer is deleted": func(c *restoreCase) { c.Wrap = refuseFirst },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c := newRestoreCase(t)
			charge := c.api.Submit(charges, "order", harness.PlainCharge)
			c.stumble(sim.Rule{Endpoint: sim.CreateIntent, Fault: sim.DropAfter})
			c.Advance(time.Hour)
			c.RunSQL("UPDATE recovery SET seen_until = now() + interval '1 hour'")
			restore := c.backUp()
			c.settle(charge)

			restore()
			after(c)

			c.settle(charge)
			assert.Len(t, c.Simulator.Objects(sim.Intent), 2, "the sale's and this one")
		})
	}
}

func TestRefusalWaitsForAnErasedSendThatIsStillOnItsWay(t *testing.T) {
	t.Parallel()
	c := newRestoreCase(t)
	payout := c.api.Submit(payouts, "payout", harness.PlainPayout)
	restore := c.backUp()
	gate := c.Simulator.Hold(sim.Rule{Endpoint: sim.CreatePayout}, sim.OnArrival)
	w := c.StartWorker()
	harness.Closed(t, "the payout", gate.Arrived())
	require.NoError(t, w.Stop())

	restore()
	c.Wrap = refuseFirst
	c.StartWorker()
	awaitFailedCalls(t, c.api, payout, 1)
	gate.Release()
	harness.Until(t, "the erased send to land", func() bool { return len(c.Movements(payout.ID)) > 0 })
	c.OutlastOldCalls()

	c.AwaitPaidOnce(c.api, payout)
}

func TestRestoreThatLosesNothingRaisesNoAlarm(t *testing.T) {
	t.Parallel()
	c := newRestoreCase(t)
	c.settle(c.submit()...)
	restore := c.backUp()
	// Another deployment uses the same Stripe account meanwhile.
	other := harness.New(t, harness.Options{})
	other.SimURL = c.SimURL
	other.StartWorker()
	other.StartAPI().Settle(charges, "order-0", harness.PlainCharge, payment.Succeeded)

	restore()
	c.catchUp()

	assert.Zero(t, c.lossFindings())
	c.AwaitSQL("SELECT count(*) = 0 FROM recovered_records")
}

func TestLongPauseCostsNoScan(t *testing.T) {
	t.Parallel()
	s, api := harness.Start(t, harness.Options{})
	// The daily reconciliation would fall due, and it lists intents too.
	s.RunSQL("UPDATE reconciliation SET due_at = 'infinity'")
	by := ops.Attribution{Operator: "oncall", Reason: "an incident"}
	s.AwaitPaidOnce(api, api.SubmitCharges("before", 1)...)
	require.NoError(t, s.Controls.Pause(t.Context(), payment.PauseScope{}, by))
	waiting := api.SubmitCharges("during", 3)
	lists := s.Simulator.Counts(sim.ListIntents).Calls

	s.Advance(30 * time.Hour)
	require.NoError(t, s.Controls.Resume(t.Context(), payment.PauseScope{}, by))

	s.AwaitPaidOnce(api, append(waiting, api.SubmitCharges("after", 1)...)...)
	assert.Equal(t, lists, s.Simulator.Counts(sim.ListIntents).Calls)
}

func TestListThatCannotBeReadHoldsUpOtherKindsOnlyBriefly(t *testing.T) {
	t.Parallel()
	c := newRestoreCase(t)
	c.backUp()()
	c.Simulator.Inject(sim.Rule{Endpoint: sim.ListPayouts, Fault: sim.Unauthorized})
	payout := c.api.Submit(payouts, "payout", harness.PlainPayout)
	c.StartWorker()

	c.AwaitPaidOnce(c.api, c.api.SubmitCharges("order", 1)...)
	assert.Zero(t, c.Simulator.Counts(sim.CreatePayout).Calls)

	c.Simulator.ClearFaults()
	c.AwaitPaidOnce(c.api, payout)
}

func TestListThatWasFailingBeforeARestartHoldsUpOtherKindsOnlyBriefly(t *testing.T) {
	t.Parallel()
	c := newRestoreCase(t)
	c.backUp()()
	c.StartWorker()
	c.AwaitSQL("SELECT bool_and(stage <> 'behind') AND (SELECT epoch = payonce_epoch() FROM recovery) FROM recovery_lists")
	c.Simulator.Inject(sim.Rule{Endpoint: sim.ListPayouts, Fault: sim.ProxyBefore})
	c.RunSQL("UPDATE recovery SET settles_at = now()")
	c.AwaitSQL("SELECT failed_at IS NOT NULL FROM recovery_lists WHERE kind = 'payout'")

	c.RunSQL("UPDATE recovery SET epoch = 'another restart'")

	c.AwaitPaidOnce(c.api, c.api.SubmitCharges("order", 1)...)
}

func TestPaymentFromTheOldDatabaseAfterCatchingUpIsNotPaidAgain(t *testing.T) {
	t.Parallel()
	const watchIsDue = "UPDATE recovery_lists SET read_from = read_from - interval '2 minutes';"
	for name, next := range map[string]string{
		"the watch goes on":            watchIsDue,
		"its day ends before it reads": watchIsDue + "UPDATE recovery SET watch_until = now()",
		"another break comes first":    watchIsDue + "UPDATE recovery SET seen_until = now() + interval '10 seconds', checked_at = now() - interval '1 minute'",
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c := newRestoreCase(t)
			restore := c.backUp()
			old := c.api.Submit(payouts, "late", harness.PlainPayout)
			oldURL := c.DatabaseURL
			restore()
			c.catchUp()

			newURL := c.DatabaseURL
			c.DatabaseURL = oldURL
			oldWorker := c.StartWorker()
			c.AwaitPaidOnce(c.StartAPI(), old)
			require.NoError(t, oldWorker.Stop())
			c.DatabaseURL = newURL
			c.RunSQL(next)
			c.AwaitSQL("SELECT EXISTS (SELECT FROM recovered_records WHERE kind = 'payout')")
			c.Advance(25 * time.Hour)

			c.AwaitPaidOnce(c.api, c.api.Submit(payouts, "late", harness.PlainPayout))
			harness.AssertMoved(t, c.System, "charge 4200 usd", "payout 900 usd")
		})
	}
}

func TestErasedRefundKeepsItsShareOfTheCharge(t *testing.T) {
	t.Parallel()
	for name, repeatFirst := range map[string]bool{"repeated beside the rival": true, "repeated after it": false} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c := newRestoreCase(t)
			body := harness.Against(c.sale, `"amount": 3000`)
			restore := c.backUp()
			c.settle(c.api.Submit("/v1/refunds", "erased", body))

			restore()
			c.RunSQL("UPDATE deployment SET paused = true")
			c.catchUp()
			c.Simulator.Inject(sim.Rule{Endpoint: sim.CreateRefund, Fault: sim.ErrorBefore})
			rival := c.api.Submit("/v1/refunds", "rival", body)
			if repeatFirst {
				c.api.Submit("/v1/refunds", "erased", body)
			}
			c.RunSQL("UPDATE deployment SET paused = false")

			assert.Equal(t, payment.Rejected, c.api.Await(rival.StatusURL, payment.Failed).Failure.Code)
			c.AwaitPaidOnce(c.api, c.api.Post("/v1/refunds", "erased", body).Payment)
			assert.EqualValues(t, 3000, *c.api.Get(c.sale.StatusURL).Payment.AmountRefunded)
			harness.AssertMoved(t, c.System, "charge 4200 usd", "refund 3000 usd")
		})
	}
}

func TestErasedRefundOfAnErasedChargeIsNotCalledUnpaid(t *testing.T) {
	t.Parallel()
	c := newRestoreCase(t)
	restore := c.backUp()
	charge := c.api.Submit(charges, "order", harness.PlainCharge)
	c.settle(charge)
	c.settle(c.api.Submit("/v1/refunds", "refund", harness.Against(charge)))

	restore()
	c.catchUp()

	harness.AssertProblem(t, c.api.Post("/v1/refunds", "refund", harness.Against(charge)), http.StatusUnprocessableEntity, "repeat_charge_first")
	c.AwaitPaidOnce(c.api, c.api.Submit(charges, "order", harness.PlainCharge))
	c.AwaitPaidOnce(c.api, c.api.Submit("/v1/refunds", "refund", harness.Against(charge)))
}

func TestErasedCancellationSucceedsAgain(t *testing.T) {
	t.Parallel()
	c := newRestoreCase(t)
	restore := c.backUp()
	w := c.StartWorker()
	hold := c.api.Settle(charges, "hold", harness.HeldCharge, payment.Authorized)
	c.api.Settle("/v1/cancellations", "cancel", harness.Against(hold), payment.Succeeded)
	require.NoError(t, w.Stop())

	restore()
	c.StartWorker()
	c.api.Settle(charges, "hold", harness.HeldCharge, payment.Canceled)

	c.api.Settle("/v1/cancellations", "cancel", harness.Against(hold), payment.Succeeded)
	harness.AssertProblem(t, c.api.Post("/v1/cancellations", "second", harness.Against(hold)), http.StatusUnprocessableEntity, "charge_state_invalid")
	harness.AssertMoved(t, c.System, "charge 4200 usd")
}

func TestErasedChargeOfTheFirstReleaseIsAdoptedOnlyForTheSamePayer(t *testing.T) {
	t.Parallel()
	c := newRestoreCase(t)
	restore := c.backUp()
	erased := c.api.SubmitCharges("order", 3)
	c.RunSQL("UPDATE payments SET labeled = false")
	c.settle(erased...)

	restore()
	c.Advance(25 * time.Hour)
	c.catchUp()

	c.AwaitPaidOnce(c.api, c.api.Submit(charges, "order-0", harness.PlainCharge))
	for key, body := range map[string]string{
		"order-1": harness.ChargeWith("pm_card_mastercard"), "order-2": harness.Extend(harness.PlainCharge, `"customer": "cus_other"`),
	} {
		assert.Equal(t, payment.KeyReused, c.api.Settle(charges, key, body, payment.Failed).Failure.Code, key)
	}
	assert.Equal(t, 1+len(erased), c.Simulator.MovementCount())
}
