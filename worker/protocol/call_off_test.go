package protocol_test

import (
	"fmt"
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

var byAnOperator = ops.Attribution{Operator: "operator", Via: "test", Reason: "a mistake"}

func cancellationOf(p payment.View) string { return `{"paymentId": "` + p.ID + `"}` }

// unsentOfEachKind has a sale, a hold, and five payments that no worker has seen.
func unsentOfEachKind(c *restoreCase, members ...string) (hold payment.View, unsent []payment.View) {
	c.t.Helper()
	w := c.StartWorker()
	hold = c.api.Settle(charges, "hold", harness.HeldCharge, payment.Authorized)
	require.NoError(c.t, w.Stop())
	for path, body := range map[string]string{
		charges: harness.PlainCharge, captures: harness.Against(hold), refunds: harness.Against(c.sale), payouts: harness.PlainPayout, transfers: plainTransfer,
	} {
		unsent = append(unsent, c.api.Submit(path, path, harness.Extend(body, members...)))
	}
	return hold, unsent
}

func (c *restoreCase) awaitCanceled(reason payment.CancellationReason, payments ...payment.View) {
	c.t.Helper()
	for _, p := range payments {
		canceled := c.api.Await(p.StatusURL, payment.Canceled)
		assert.Equal(c.t, reason, canceled.CancellationReason, p.ID)
		assert.False(c.t, canceled.Barred, p.ID)
	}
}

func (c *restoreCase) run(name string) payment.Run {
	c.t.Helper()
	account, err := c.Auth.Account(c.t.Context(), "shop")
	require.NoError(c.t, err)
	return payment.Run{Account: account.ID, Name: name}
}

func TestAnyUnsentPaymentCanBeCanceled(t *testing.T) {
	t.Parallel()
	c := newRestoreCase(t)
	hold, unsent := unsentOfEachKind(c)
	restore := c.backUp()
	var requests []payment.View
	for _, p := range unsent {
		requests = append(requests, c.api.Submit(cancellations, "cancel "+p.ID, cancellationOf(p)))
		barred := c.api.Get(p.StatusURL).Payment
		assert.True(t, barred.Barred, p.ID)
		assert.Equal(t, payment.Requested, barred.CancellationReason)
		assert.True(t, barred.UpdatedAt.After(p.UpdatedAt))
	}

	w := c.StartWorker()
	c.awaitCanceled(payment.Requested, unsent...)
	for _, request := range requests {
		c.api.Await(request.StatusURL, payment.Succeeded)
	}
	replay := c.api.Post(transfers, transfers, plainTransfer)
	harness.AssertProblem(t, replay, http.StatusPaymentRequired, "payment_canceled")
	assert.NotContains(t, c.api.Post(transfers, transfers, harness.Extend(plainTransfer, `"reference": "other"`)).Body, "second payment")
	require.NoError(t, w.Stop())

	// No cancellation is in the backup, and still nothing is sent.
	restore()
	c.catchUp()
	for _, p := range unsent {
		c.api.Await(p.StatusURL, payment.Canceled)
	}
	harness.AssertMoved(t, c.System, "charge 4200 usd")

	// What they had claimed is free again.
	c.api.Settle(captures, "capture", harness.Against(hold), payment.Succeeded)
	c.AwaitPaidOnce(c.api, c.api.Submit(refunds, "refund", harness.Against(c.sale)))
}

func TestPaymentOnItsWayCannotBeCanceled(t *testing.T) {
	t.Parallel()
	s, api := harness.Start(t, harness.Options{})
	call := s.Simulator.Hold(sim.Rule{Endpoint: sim.CreateTransfer}, sim.OnArrival)
	transfer := api.Submit(transfers, "transfer", plainTransfer)
	harness.Closed(t, "the call", call.Arrived())

	harness.AssertProblem(t, api.Post(cancellations, "cancel", cancellationOf(transfer)), http.StatusUnprocessableEntity, "payment_state_invalid")
	payout := payment.View{ID: "po" + transfer.ID[len("tr"):]}
	harness.AssertProblem(t, api.Post(cancellations, "cancel", cancellationOf(payout)), http.StatusUnprocessableEntity, "payment_not_found")

	call.Release()
	s.AwaitPaidOnce(api, transfer)
}

func TestSendWithinExpiresEveryKindInAPause(t *testing.T) {
	t.Parallel()
	for name, scope := range map[string]payment.PauseScope{"of everything": {}, "of a run": {Run: "renewals"}} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c := newRestoreCase(t)
			_, unsent := unsentOfEachKind(c, `"sendWithin": 600`, `"run": "renewals"`)
			require.NoError(t, c.Controls.Pause(t.Context(), scope, byAnOperator))
			c.StartWorker()
			c.AwaitSQL("SELECT (SELECT count(*) FROM river_job WHERE state = 'running') = 5 OR count(paused_by) = 5 FROM payments")

			c.Advance(10 * time.Minute)

			c.awaitCanceled(payment.Expired, unsent...)
			harness.AssertMoved(t, c.System, "charge 4200 usd")
		})
	}
}

func TestSendWithinDoesNotEndASendThatIsInDoubt(t *testing.T) {
	t.Parallel()
	c := newRestoreCase(t)
	payout := c.api.Submit(payouts, "payout", harness.Extend(harness.PlainPayout, `"sendWithin": 600`))
	c.stumble(sim.Rule{Endpoint: sim.CreatePayout, Fault: sim.DropAfter})

	c.Advance(time.Hour)

	c.settle(payout)
}

func TestAPauseStopsOnlyItsOwnPayments(t *testing.T) {
	t.Parallel()
	const paused = `{"amount": 800, "currency": "usd", "destination": "acct_seller", "run": "sellers"}`
	for _, name := range []string{"run", "account", "kind", "priority"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			// There are more paused payments than slots.
			s := harness.New(t, harness.Options{Concurrency: 2})
			account, err := s.Auth.Account(t.Context(), "shop")
			require.NoError(t, err)
			otherKey, err := s.Auth.CreateAccount(t.Context(), "other", payment.Scopes())
			require.NoError(t, err)
			scope := map[string]payment.PauseScope{
				"run": {Account: account.ID, Run: "sellers"}, "account": {Account: account.ID}, "kind": {Kind: payment.Transfer}, "priority": {Priority: payment.Low},
			}[name]
			require.NoError(t, s.Controls.Pause(t.Context(), scope, byAnOperator))
			api := s.StartAPI()
			var waiting []payment.View
			for i := range 5 {
				waiting = append(waiting, api.Submit(transfers, fmt.Sprint("seller-", i), paused))
			}
			s.StartWorker()

			other := api.As(otherKey)
			s.AwaitPaidOnce(other, other.SubmitCharges("checkout", 1)...)
			s.AwaitSQL("SELECT count(paused_by) = 5 AND NOT EXISTS (SELECT FROM river_job) FROM payments")
			harness.AssertMoved(t, s, "charge 4200 usd")
			assert.Contains(t, api.Get("/v1/runs/sellers").Body, `"paused":true`)

			require.NoError(t, s.Controls.Resume(t.Context(), scope, byAnOperator))
			s.AwaitPaidOnce(api, waiting...)
			assert.ErrorContains(t, s.Controls.Resume(t.Context(), scope, byAnOperator), "no pause")
		})
	}
}

func TestACanceledRunLeavesOneMarkAndOutlastsARestore(t *testing.T) {
	t.Parallel()
	c := newRestoreCase(t)
	inRun := harness.Extend(harness.PlainCharge, `"run": "renewals"`)
	_, unsent := unsentOfEachKind(c, `"run": "renewals"`)
	gone := c.api.Submit(charges, "gone", harness.Extend(inRun, `"priority": "normal"`))
	require.NoError(t, c.Controls.Pause(t.Context(), payment.PauseScope{Priority: payment.Low}, byAnOperator))
	w := c.StartWorker()
	c.AwaitPaidOnce(c.api, gone)
	c.AwaitSQL("SELECT count(paused_by) = 5 FROM payments")
	require.NoError(t, w.Stop())
	restore := c.backUp()
	intents := len(c.Simulator.Objects(sim.Intent))

	result, err := c.Controls.CancelRun(t.Context(), c.run("renewals"), byAnOperator)
	require.NoError(t, err)
	assert.EqualValues(t, len(unsent), result.Stopped)
	assert.EqualValues(t, 1, result.Gone)
	late := c.api.Submit(charges, "late", inRun)
	assert.True(t, late.Barred)
	w = c.StartWorker()
	c.awaitCanceled(payment.RunCanceled, append(unsent, late)...)
	assert.Len(t, c.Simulator.Objects(sim.Intent), intents+1)
	require.NoError(t, w.Stop())

	restore()
	c.Advance(25 * time.Hour)
	c.catchUp()
	c.awaitCanceled(payment.RunCanceled, append(unsent, c.api.Submit(charges, "late", strings.Replace(inRun, "renewals", "Renewals", 1)))...)
	c.AwaitPaidOnce(c.api, gone)
	assert.Equal(t, 2, c.Simulator.MovementCount(), "the sale, and the one that had gone")
}

func TestSendThatOnlyLooksMadeIsNotRepeatedInACanceledRunAfterARestore(t *testing.T) {
	t.Parallel()
	c := newRestoreCase(t)
	charge := c.api.Submit(charges, "charge", harness.Extend(harness.PlainCharge, `"run": "renewals"`))
	payout := c.api.Submit(payouts, "payout", harness.Extend(harness.PlainPayout, `"run": "renewals"`))
	c.Simulator.Inject(sim.Rule{Endpoint: sim.ConfirmIntent, Fault: sim.ProxyBefore}, sim.Rule{Endpoint: sim.CreatePayout, Fault: sim.ProxyBefore})
	w := c.StartWorker()
	c.api.Await(charge.StatusURL, payment.Unknown)
	c.api.Await(payout.StatusURL, payment.Unknown)
	require.NoError(t, w.Stop())
	c.Simulator.ClearFaults()
	_, err := c.Controls.CancelRun(t.Context(), c.run("renewals"), byAnOperator)
	require.NoError(t, err)

	c.backUp()()
	c.Advance(time.Hour)
	c.catchUp()

	c.awaitCanceled(payment.RunCanceled, charge)
	c.Advance(23 * time.Hour)
	c.resolveAsFailed(payout)
	c.Advance(2 * time.Hour)
	c.api.Await(payout.StatusURL, payment.Failed)
	assert.Equal(t, 1, c.Simulator.MovementCount(), "the sale")
}

func TestCancelingARunStopsAJobThatIsUnderWay(t *testing.T) {
	t.Parallel()
	c := newRestoreCase(t)
	c.StartWorker()
	call := c.Simulator.Hold(sim.Rule{Endpoint: sim.CreateIntent, Times: 1}, sim.AfterExecuting)
	charge := c.api.Submit(charges, "renewal", harness.Extend(harness.PlainCharge, `"run": "renewals"`))
	harness.Closed(t, "the intent is made", call.Arrived())

	// As if the command had died before it barred anything.
	c.RunSQL(fmt.Sprintf("INSERT INTO canceled_runs (id, marked) VALUES ('%s', false)", payment.ID(c.run("renewals").ID())))
	call.Release()

	c.awaitCanceled(payment.RunCanceled, charge)
	harness.AssertMoved(t, c.System, "charge 4200 usd")
}

func TestPaymentThatOnlyLooksUnsentIsNeitherPausedNorBarred(t *testing.T) {
	t.Parallel()
	for name, pause := range map[string]payment.PauseScope{"everything paused": {}, "the run paused": {Run: "sellers"}} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c := newRestoreCase(t)
			paid := c.api.Submit(transfers, "seller", harness.Extend(plainTransfer, `"run": "sellers"`, `"sendWithin": 600`))
			restore := c.backUp()
			c.settle(paid)
			restore()
			c.App = c.Open()
			require.NoError(t, c.Controls.Pause(t.Context(), pause, byAnOperator))
			c.Advance(time.Hour)
			c.catchUp()
			if pause.Run != "" {
				c.AwaitPaidOnce(c.api, paid)
			}

			result, err := c.Controls.CancelRun(t.Context(), c.run("sellers"), byAnOperator)

			require.NoError(t, err)
			assert.Zero(t, result.Stopped)
			assert.EqualValues(t, 1, result.Gone)
			require.NoError(t, c.Controls.Resume(t.Context(), payment.PauseScope{}, byAnOperator))
			c.AwaitPaidOnce(c.api, paid)
			assert.NotContains(t, c.api.Get("/v1/events").Body, "barred")
		})
	}
}

func TestABarredPaymentKeepsNoOldJob(t *testing.T) {
	t.Parallel()
	c := newRestoreCase(t)
	transfer := c.api.Submit(transfers, "transfer", plainTransfer)
	c.api.Submit(payouts, "payout", harness.Extend(harness.PlainPayout, `"run": "payouts"`))

	c.api.Submit(cancellations, "cancel", cancellationOf(transfer))
	_, err := c.Controls.CancelRun(t.Context(), c.run("payouts"), byAnOperator)

	require.NoError(t, err)
	assert.Equal(t, []string{"check", "check"}, c.Column("SELECT queue FROM river_job WHERE finalized_at IS NULL"))
}

func TestAPauseDoesNotUseUpTheReadsOfAPaymentInDoubt(t *testing.T) {
	t.Parallel()
	for name, scope := range map[string]payment.PauseScope{"of all": {}, "of charges": {Kind: payment.Charge}} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c := newRestoreCase(t)
			doubt := c.api.Submit(charges, "doubt", harness.PlainCharge)
			c.stumble(sim.Rule{Endpoint: sim.ConfirmIntent, Fault: sim.DropBefore})
			controls := c.Open().Controls
			require.NoError(t, controls.Pause(t.Context(), scope, byAnOperator))
			c.Advance(5 * time.Hour)
			c.StartWorker()

			c.AwaitSQL("SELECT EXISTS (SELECT FROM payments WHERE paused_by IS NOT NULL AND due_at > created_at + interval '5 hours 20 minutes')")
			require.NoError(t, controls.Resume(t.Context(), scope, byAnOperator))

			c.AwaitPaidOnce(c.api, doubt)
		})
	}
}
