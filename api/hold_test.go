package api_test

import (
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/payonce/payonce/internal/harness"
	"github.com/payonce/payonce/internal/payment"
	"github.com/payonce/payonce/provider/sim"
)

func assertIntentCanceled(t *testing.T, s *harness.System, charge payment.View) {
	t.Helper()
	intent, _ := s.Simulator.Object(charge.ProviderReference)
	assert.Equal(t, sim.Canceled, intent.Status)
	assert.Empty(t, s.Movements(charge.ID))
}

func TestPartialCaptureReleasesTheRest(t *testing.T) {
	t.Parallel()
	s, a := harness.Start(t, harness.Options{})
	charge := a.Settle(charges, "charge", heldCharge, payment.Authorized)
	authorized := a.Post(charges, "charge", heldCharge)
	assert.Equal(t, http.StatusCreated, authorized.Status)
	assertMoved(t, s)

	assertProblem(t, a.Post(captures, "capture", against(charge, `"amount": 4201`)), http.StatusUnprocessableEntity, "amount_too_large")
	a.Settle(captures, "capture", against(charge, `"amount": 3000`), payment.Succeeded)

	captured := a.Get(charge.StatusURL).Payment
	assert.Equal(t, payment.Succeeded, captured.Status, "the charge changes with its capture")
	assert.Equal(t, new(int64(3000)), captured.AmountCaptured)
	assertReplays(t, authorized, a.Post(charges, "charge", heldCharge))
	assertProblem(t, a.Post(captures, "again", against(charge)), http.StatusUnprocessableEntity, "charge_state_invalid")
	assertProblem(t, a.Post(cancellations, "cancel", against(charge)), http.StatusUnprocessableEntity, "charge_state_invalid")

	a.Settle(refunds, "refund", against(charge), payment.Succeeded)
	assertMoved(t, s, "capture 3000 usd", "refund 3000 usd")
}

func TestCancellationReleasesAHoldOrAChallenge(t *testing.T) {
	t.Parallel()
	s, a := harness.Start(t, harness.Options{})
	for _, charge := range []payment.View{
		a.Settle(charges, "held", heldCharge, payment.Authorized),
		a.Settle(charges, "challenged", challengedCharge, payment.RequiresAction),
	} {
		a.Settle(cancellations, "cancel "+charge.ID, against(charge), payment.Succeeded)
		assert.Equal(t, payment.Canceled, a.Get(charge.StatusURL).Payment.Status)
		assertProblem(t, a.Post(captures, "capture", against(charge)), http.StatusUnprocessableEntity, "charge_state_invalid")
		assertIntentCanceled(t, s, charge)
	}
}

func TestCaptureAndCancellationRace(t *testing.T) {
	t.Parallel()
	s, a := harness.Start(t, harness.Options{})
	apis, paths := []*harness.API{a, s.StartAPI()}, []string{captures, cancellations}
	var want []string
	for round := range 6 {
		charge := a.Settle(charges, nthKey(round), heldCharge, payment.Authorized)

		answers := atOnce(4, func(i int) harness.Answer {
			return apis[i/2].Post(paths[(i+round)%2], charge.ID+nthKey(i), against(charge))
		})

		winner := a.Await(soleWinner(t, answers, "charge_state_invalid").StatusURL, payment.Succeeded)
		if winner.Object == payment.Capture {
			a.Await(charge.StatusURL, payment.Succeeded)
			want = append(want, "capture 4200 usd")
		} else {
			assertIntentCanceled(t, s, a.Await(charge.StatusURL, payment.Canceled))
		}
	}
	assertMoved(t, s, want...)
}

func TestLapsedHoldBecomesCanceled(t *testing.T) {
	t.Parallel()
	s, a := harness.Start(t, harness.Options{})
	charge := a.Settle(charges, "charge", heldCharge, payment.Authorized)

	require.NoError(t, s.Simulator.LapseHold(charge.ProviderReference))
	s.Advance(time.Minute)

	assertIntentCanceled(t, s, a.Await(charge.StatusURL, payment.Canceled))
}

func TestHoldThatLapsesUnderItsCaptureFailsIt(t *testing.T) {
	t.Parallel()
	s, a := harness.Start(t, harness.Options{})
	charge := a.Settle(charges, "charge", heldCharge, payment.Authorized)
	gate := s.Simulator.Hold(sim.Rule{Endpoint: sim.CaptureIntent}, sim.OnArrival)
	capture := a.Post(captures, "capture", against(charge)).Payment
	awaitArrival(t, gate)

	require.NoError(t, s.Simulator.LapseHold(charge.ProviderReference))
	gate.Release()

	a.Await(capture.StatusURL, payment.Failed)
	assert.Equal(t, payment.Canceled, a.Get(charge.StatusURL).Payment.Status)
	assertMoved(t, s)
}

func TestCancellationBarsAnUnsentCharge(t *testing.T) {
	t.Parallel()
	s := harness.New(t, harness.Options{})
	a := s.StartAPI()
	queued := a.Post(charges, "queued", plainCharge).Payment
	first := a.Settle(cancellations, "first", against(queued), payment.Pending)

	// This one is canceled while its worker is one step from sending it.
	preparing := a.Post(charges, "preparing", plainCharge).Payment
	gate := s.Simulator.Hold(sim.Rule{Endpoint: sim.CreateIntent, PaymentID: preparing.ID}, sim.AfterExecuting)
	s.StartWorker()
	awaitArrival(t, gate)
	second := a.Post(cancellations, "second", against(preparing)).Payment
	gate.Release()

	a.Await(first.StatusURL, payment.Succeeded)
	a.Await(second.StatusURL, payment.Succeeded)
	for _, charge := range []payment.View{queued, preparing} {
		replay := a.Post(charges, charge.IdempotencyKey, plainCharge)
		assertProblem(t, replay, http.StatusPaymentRequired, "payment_canceled")
		assertIntentCanceled(t, s, replay.Payment)
	}
	assert.Zero(t, s.Simulator.Counts(sim.ConfirmIntent).Calls)
}

func TestChargeOnItsWayCannotBeCanceled(t *testing.T) {
	t.Parallel()
	s, a := harness.Start(t, harness.Options{})
	gate := s.Simulator.Hold(sim.Rule{Endpoint: sim.ConfirmIntent}, sim.OnArrival)
	charge := a.Post(charges, "charge", plainCharge).Payment
	awaitArrival(t, gate)

	assertProblem(t, a.Post(cancellations, "cancel", against(charge)), http.StatusUnprocessableEntity, "charge_state_invalid")

	gate.Release()
	a.Await(charge.StatusURL, payment.Succeeded)
	assertMoved(t, s, "charge 4200 usd")
}

func TestPayerWhoBeatsACancellationHasPaid(t *testing.T) {
	t.Parallel()
	s, a := harness.Start(t, harness.Options{})
	charge := a.Settle(charges, "charge", challengedCharge, payment.RequiresAction)
	gate := s.Simulator.Hold(sim.Rule{Endpoint: sim.CancelIntent}, sim.OnArrival)
	cancellation := a.Post(cancellations, "cancel", against(charge)).Payment
	awaitArrival(t, gate)

	require.NoError(t, s.Simulator.CompleteChallenge(charge.ProviderReference, true))
	gate.Release()

	assert.Contains(t, a.Await(cancellation.StatusURL, payment.Failed).Failure.Message, "Refund it")
	assert.Equal(t, payment.Succeeded, a.Get(charge.StatusURL).Payment.Status)
	assertMoved(t, s, "charge 4200 usd")

	// The cancellation failed, but its answer must not say that nothing was paid.
	replay := a.Post(cancellations, "cancel", against(charge))
	assertProblem(t, replay, http.StatusPaymentRequired, "payment_failed")
	assert.NotContains(t, replay.Problem.Detail, "no money moved")
}
