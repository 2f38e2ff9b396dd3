package protocol_test

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/payonce/payonce/internal/payment"
	"github.com/payonce/payonce/internal/testkit/harness"
	"github.com/payonce/payonce/provider/sim"
)

// eraseSettledByHand leaves a payment unknown, settles it with an object that byHand makes,
// and restores a backup from before. It returns the object's id, with a worker running.
func (c *restoreCase) eraseSettledByHand(path, body string, endpoint sim.Endpoint, byHand func() string) string {
	c.t.Helper()
	restore := c.backUp()
	c.Simulator.Inject(sim.Rule{Endpoint: endpoint, Times: 1, Fault: sim.ErrorBefore})
	worker := c.StartWorker()
	stuck := c.api.Settle(path, "stuck", body, payment.Unknown)
	ref := byHand()
	_, id, _ := payment.ParseID(stuck.ID)
	_, err := c.Open().Store.OfferRecord(c.t.Context(), id, ref, nil)
	require.NoError(c.t, err)
	c.api.Await(stuck.StatusURL, payment.Succeeded)
	require.NoError(c.t, worker.Stop())

	restore()
	c.Advance(25 * time.Hour)
	c.catchUp()
	return ref
}

func (c *restoreCase) eraseSellersPayout() (body, ref string) {
	c.t.Helper()
	body = onAccount("acct_a", harness.Extend(harness.PlainPayout, `"reference": "inv-7", "uniqueReference": true`))
	return body, c.eraseSettledByHand(payouts, body, sim.CreatePayout, func() string {
		ref, err := c.Simulator.Plant(sim.Object{Kind: sim.Payout, Account: "acct_a", Amount: 900})
		require.NoError(c.t, err)
		return ref
	})
}

func TestSellersPayoutThatWasSettledByHandOutlastsARestore(t *testing.T) {
	t.Parallel()
	c := newRestoreCase(t)
	body, ref := c.eraseSellersPayout()
	moved := c.Simulator.MovementCount()

	assert.Equal(t, payment.ReferenceTaken, c.api.Settle(payouts, "another key", body, payment.Failed).Failure.Code)
	assert.Equal(t, payment.ReferenceTaken, c.api.Settle(payouts, "another seller", strings.Replace(body, "acct_a", "acct_b", 1), payment.Failed).Failure.Code)
	assert.Equal(t, ref, c.api.Settle(payouts, "stuck", body, payment.Succeeded).ProviderReference)
	assert.Equal(t, moved, c.Simulator.MovementCount())
}

func TestErasedPayoutThatWasSettledByHandAndReturnedFreesItsReference(t *testing.T) {
	t.Parallel()
	c := newRestoreCase(t)
	body, ref := c.eraseSellersPayout()
	require.NoError(t, c.Simulator.Return(ref))

	c.AwaitPaidOnce(c.api, c.api.Submit(payouts, "another key", body))
}

// twoStuckPayouts returns, with a worker running, two unknown payouts and one that was made by hand.
func (c *restoreCase) twoStuckPayouts() (first, second payment.View, ref string) {
	c.t.Helper()
	c.Simulator.Inject(sim.Rule{Endpoint: sim.CreatePayout, Times: 2, Fault: sim.ErrorBefore})
	c.catchUp()
	first, second = c.api.Settle(payouts, "first", harness.PlainPayout, payment.Unknown), c.api.Settle(payouts, "second", harness.PlainPayout, payment.Unknown)
	ref, err := c.Simulator.Plant(sim.Object{Kind: sim.Payout, Amount: 900})
	require.NoError(c.t, err)
	return first, second, ref
}

// verdictAndMark is SQL that leaves the first payout with a verdict of failed, and a recovered mark that names ref.
func verdictAndMark(ref string) string {
	return `UPDATE payments SET verdict = 'failed', verdict_at = updated_at, version = version + 1, queued = false, due_at = now() WHERE idempotency_key = 'first';
		INSERT INTO recovered_records (payment_id, ref, kind, deployment_id, digest, state, charge_ref, failure_code, failure_message, decline_code)
		SELECT p.id, '` + ref + `', 'payout', d.id, p.digest, '', '', '', '', '' FROM payments p, deployment d WHERE idempotency_key = 'first'`
}

func TestMarkOfAWithdrawnOfferSettlesNoSecondPayment(t *testing.T) {
	t.Parallel()
	c := newRestoreCase(t)
	first, second, ref := c.twoStuckPayouts()
	_, id, _ := payment.ParseID(second.ID)
	_, err := c.Store.OfferRecord(t.Context(), id, ref, nil)
	require.NoError(t, err)
	c.api.Await(second.StatusURL, payment.Succeeded)
	moved := c.Simulator.MovementCount()
	c.Advance(25 * time.Hour)
	c.RunSQL(verdictAndMark(ref))

	c.OutlastOldCalls()
	c.api.Await(first.StatusURL, payment.Failed)

	assert.Equal(t, moved, c.Simulator.MovementCount())
}

func TestUndecidedOfferForAnotherPaymentWithdrawsNoMark(t *testing.T) {
	t.Parallel()
	c := newRestoreCase(t)
	first, _, ref := c.twoStuckPayouts()
	moved := c.Simulator.MovementCount()
	c.Advance(25 * time.Hour)
	c.RunSQL(`UPDATE payments SET offered_ref = '` + ref + `', version = version + 1, queued = false, due_at = now() + interval '1 year'
		WHERE idempotency_key = 'second';` + verdictAndMark(ref))

	c.OutlastOldCalls()
	c.AwaitSQL("SELECT status = 'unknown' AND NOT queued AND due_at > now() FROM payments WHERE idempotency_key = 'first'")
	c.RunSQL("UPDATE payments SET due_at = now() WHERE idempotency_key = 'second'")

	assert.Equal(t, ref, c.api.Await(first.StatusURL, payment.Succeeded).ProviderReference)
	c.AwaitSQL("SELECT status = 'unknown' AND offered_ref = '' FROM payments WHERE idempotency_key = 'second'")
	assert.Equal(t, moved, c.Simulator.MovementCount())
}

func TestRefundThatWasSettledByHandOutlastsARestore(t *testing.T) {
	t.Parallel()
	for name, charge := range map[string]func(*restoreCase) (id, intent string){
		"of a direct charge": func(c *restoreCase) (string, string) {
			charge := c.api.Submit(charges, "sale", onAccount("acct_a", harness.PlainCharge))
			c.settle(charge)
			return charge.ID, c.Movements(charge.ID)[0].ID
		},
		"of a charge made outside": func(c *restoreCase) (string, string) {
			intent, err := c.Simulator.Plant(sim.Object{Kind: sim.Intent, Amount: 4200})
			require.NoError(c.t, err)
			return intent, intent
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c := newRestoreCase(t)
			id, intent := charge(c)
			body := `{"chargeId": "` + id + `", "amount": 1000}`
			ref := c.eraseSettledByHand(refunds, body, sim.CreateRefund, func() string { return refundByHand(t, c.System, intent, 1000) })
			moved := c.Simulator.MovementCount()

			refund := c.api.Settle(refunds, "stuck", body, payment.Succeeded)

			assert.Equal(t, ref, refund.ProviderReference)
			assert.Equal(t, "usd", refund.Currency)
			assert.Equal(t, moved, c.Simulator.MovementCount())
		})
	}
}
