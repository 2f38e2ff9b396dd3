package api_test

import (
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/payonce/payonce/internal/harness"
	"github.com/payonce/payonce/internal/payment"
	"github.com/payonce/payonce/provider/sim"
)

// byHand keeps whatever is pending at the simulator so, until a test settles it.
var byHand = harness.Options{Sim: sim.Config{SettleAfter: time.Hour}}

func TestRefundsInPartAndInFull(t *testing.T) {
	t.Parallel()
	s, a := harness.Start(t, harness.Options{})
	charge := a.Settle(charges, "charge", plainCharge, payment.Succeeded)
	chargeReplay := a.Post(charges, "charge", plainCharge)

	part := a.Settle(refunds, "part", against(charge, `"amount": 1200`), payment.Succeeded)
	assert.Equal(t, charge.ID, part.ChargeID)
	assert.Equal(t, "usd", part.Currency)
	tooMuch := a.Post(refunds, "rest", against(charge, `"amount": 3001`))
	assertProblem(t, tooMuch, http.StatusUnprocessableEntity, "amount_too_large")
	assert.Contains(t, tooMuch.Problem.Detail, "3000")

	assert.EqualValues(t, 3000, a.Settle(refunds, "rest", against(charge), payment.Succeeded).Amount)
	assert.Equal(t, http.StatusCreated, a.Post(refunds, "rest", against(charge)).Status, "a repeat is not told that nothing is left")
	assert.Equal(t, []string{"amount"}, a.Post(refunds, "rest", against(charge, `"amount": 3000`)).Problem.Fields)
	assertProblem(t, a.Post(refunds, "more", against(charge)), http.StatusUnprocessableEntity, "amount_too_large")

	assert.Equal(t, new(int64(4200)), a.Get(charge.StatusURL).Payment.AmountRefunded)
	assertReplays(t, chargeReplay, a.Post(charges, "charge", plainCharge))
	assertMoved(t, s, "charge 4200 usd", "refund 1200 usd", "refund 3000 usd")
}

func TestOnlyAPaidChargeIsRefundedOrFundsATransfer(t *testing.T) {
	t.Parallel()
	s, a := harness.Start(t, harness.Options{})
	payout := a.Settle(payouts, "payout", plainPayout, payment.Succeeded)
	for _, c := range []struct {
		charge payment.View
		code   string
	}{
		{a.Settle(charges, "held", heldCharge, payment.Authorized), "charge_state_invalid"},
		{a.Settle(charges, "declined", declinedCharge, payment.Failed), "charge_state_invalid"},
		{payout, "charge_not_found"},
		{payment.View{ID: strings.Replace(payout.ID, "po_", "ch_", 1)}, "charge_not_found"},
		{payment.View{ID: "ch_" + strings.Repeat("0", 32)}, "charge_not_found"},
	} {
		assertProblem(t, a.Post(refunds, "key", against(c.charge)), http.StatusUnprocessableEntity, c.code)
		transfer := against(c.charge, `"amount": 1, "currency": "usd", "destination": "acct_1"`)
		assertProblem(t, a.Post(transfers, "key", transfer), http.StatusUnprocessableEntity, c.code)
	}
	assertMoved(t, s, "payout 900 usd")
}

func TestSimultaneousRefundsNeverExceedTheCharge(t *testing.T) {
	t.Parallel()
	s, a := harness.Start(t, harness.Options{})
	apis := []*harness.API{a, s.StartAPI()}
	charge := a.Settle(charges, "charge", strings.Replace(plainCharge, "4200", "100", 1), payment.Succeeded)

	large := atOnce(20, func(i int) harness.Answer {
		return apis[i%2].Insist(refunds, nthKey(i), against(charge, `"amount": 60`))
	})
	small := atOnce(20, func(i int) harness.Answer {
		return apis[i%2].Insist(refunds, nthKey(20+i), against(charge, `"amount": 5`))
	})

	a.Await(soleWinner(t, large, "amount_too_large").StatusURL, payment.Succeeded)
	for _, answer := range small {
		if answer.Problem.Code != "amount_too_large" {
			a.Await(answer.Payment.StatusURL, payment.Succeeded)
		}
	}
	assert.Equal(t, new(int64(100)), a.Get(charge.StatusURL).Payment.AmountRefunded)
	assertMoved(t, s, append(slices.Repeat([]string{"refund 5 usd"}, 8), "refund 60 usd", "charge 100 usd")...)
}

func TestOpenRefundHoldsItsAmountAndAFailedOneFreesIt(t *testing.T) {
	t.Parallel()
	s, a := harness.Start(t, byHand)
	charge := a.Settle(charges, "charge", plainCharge, payment.Succeeded)
	s.Simulator.SetStartPending(true)

	first := a.Settle(refunds, "first", against(charge), payment.Processing)
	assertProblem(t, a.Post(refunds, "second", against(charge)), http.StatusUnprocessableEntity, "amount_too_large")
	assert.Equal(t, new(int64(0)), a.Get(charge.StatusURL).Payment.AmountRefunded)

	require.NoError(t, s.Simulator.Fail(first.ProviderReference))
	a.Await(first.StatusURL, payment.Failed)
	second := a.Settle(refunds, "second", against(charge), payment.Processing)
	require.NoError(t, s.Simulator.Settle(second.ProviderReference))
	a.Await(second.StatusURL, payment.Succeeded)
	assertMoved(t, s, "charge 4200 usd", "refund 4200 usd")
}

func TestPayoutsAndTransfers(t *testing.T) {
	t.Parallel()
	s, a := harness.Start(t, harness.Options{})
	charge := a.Settle(charges, "charge", plainCharge, payment.Succeeded)
	to := func(destination string) string { return extend(plainPayout, `"destination": "`+destination+`"`) }

	payout := a.Settle(payouts, "payout", to("ba_1"), payment.Succeeded)
	transfer := a.Settle(transfers, "transfer", extend(to("acct_1"), `"chargeId": "`+charge.ID+`"`), payment.Succeeded)

	paid, _ := s.Simulator.Object(payout.ProviderReference)
	assert.Equal(t, "ba_1", paid.Destination)
	sent, _ := s.Simulator.Object(transfer.ProviderReference)
	assert.Equal(t, "acct_1", sent.Destination)
	assert.Equal(t, charge.ProviderReference, sent.Intent)

	assert.Equal(t, payment.BalanceInsufficient, a.Settle(payouts, "poor", to(sim.BankInsufficientBalance), payment.Failed).Failure.Code)
	assert.Equal(t, payment.Rejected, a.Settle(transfers, "nobody", to(sim.AccountUnknown), payment.Failed).Failure.Code)
	assertMoved(t, s, "charge 4200 usd", "payout 900 usd", "transfer 900 usd")
}
