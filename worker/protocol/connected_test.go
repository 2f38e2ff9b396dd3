package protocol_test

import (
	"context"
	"fmt"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/payonce/payonce/internal/payment"
	"github.com/payonce/payonce/internal/recovery"
	"github.com/payonce/payonce/internal/testkit/harness"
	"github.com/payonce/payonce/provider"
	"github.com/payonce/payonce/provider/sim"
)

func onAccount(account, body string) string {
	return harness.Extend(body, `"connectedAccount": "`+account+`"`)
}

func movedOn(s *harness.System) []string {
	var moved []string
	for m := range s.Simulator.EachMovement() {
		if m.Account != "" {
			moved = append(moved, fmt.Sprint(m.Account, " ", m.Kind, " ", m.Amount))
		}
	}
	return moved
}

func TestEveryCallOfADirectChargeIsMadeOnItsAccount(t *testing.T) {
	t.Parallel()
	s, api := harness.Start(t, harness.Options{})
	for _, endpoint := range []sim.Endpoint{sim.ConfirmIntent, sim.CaptureIntent, sim.CancelIntent, sim.CreateRefund, sim.CreatePayout} {
		s.Simulator.Inject(sim.Rule{Endpoint: endpoint, Fault: sim.ErrorAfter, Times: 1})
	}

	hold := api.Settle(charges, "hold", onAccount("acct_a", harness.HeldCharge), payment.Authorized)
	api.Settle("/v1/captures", "capture", harness.Against(hold), payment.Succeeded)
	refund := api.Settle("/v1/refunds", "refund", harness.Against(hold, `"amount": 200`), payment.Succeeded)
	unwanted := api.Settle(charges, "unwanted", onAccount("acct_b", harness.HeldCharge), payment.Authorized)
	api.Settle(cancellations, "cancel", harness.Against(unwanted), payment.Succeeded)
	api.Settle(payouts, "payout", onAccount("acct_b", harness.PlainPayout), payment.Succeeded)

	assert.Equal(t, "acct_a", refund.ConnectedAccount)
	assert.Equal(t, []string{"acct_a capture 4200", "acct_a refund 200", "acct_b payout 900"}, movedOn(s))
	assert.Equal(t, 3, s.Simulator.MovementCount())
	harness.AssertProblem(t, api.Post(payouts, "payout", onAccount("acct_a", harness.PlainPayout)), http.StatusUnprocessableEntity, "idempotency_key_reused")
}

func TestErasedPaymentsOfAConnectedAccountAreNotPaidAgain(t *testing.T) {
	t.Parallel()
	for name, sellersInBackup := range map[string]int{"first used after the backup": 0, "in the backup": 1, "one of many": 12} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c := newRestoreCase(t)
			var earlier []payment.View
			for i := range sellersInBackup {
				earlier = append(earlier, c.api.Submit(charges, fmt.Sprint("earlier-", i), onAccount(fmt.Sprint("acct_", i), harness.PlainCharge)))
			}
			c.settle(earlier...)
			restore := c.backUp()
			pay := func() {
				charge := c.api.Submit(charges, "order", onAccount("acct_0", harness.PlainCharge))
				c.settle(charge, c.api.Submit(payouts, "payout", onAccount("acct_0", harness.PlainPayout)))
				c.settle(c.api.Submit("/v1/refunds", "refund", harness.Against(charge, `"amount": 200`)))
			}
			pay()
			moved := c.Simulator.MovementCount()

			restore()
			c.Advance(25 * time.Hour)
			pay()

			assert.Equal(t, moved, c.Simulator.MovementCount())
			assert.Equal(t, 1, c.lossFindings())
		})
	}
}

func TestErasedKeyOrReferenceIsNotPaidOnAnotherAccount(t *testing.T) {
	t.Parallel()
	unique := harness.Extend(harness.PlainCharge, `"reference": "inv-7", "uniqueReference": true`)
	c := newRestoreCase(t)
	restore := c.backUp()
	c.settle(c.api.Submit(charges, "order", onAccount("acct_a", harness.PlainCharge)), c.api.Submit(charges, "tab-1", onAccount("acct_a", unique)))

	restore()
	c.Advance(25 * time.Hour)
	sameKey, sameReference := c.api.Submit(charges, "order", harness.PlainCharge), c.api.Submit(charges, "tab-2", onAccount("acct_b", unique))
	c.catchUp()

	assert.Equal(t, payment.KeyReused, c.api.Await(sameKey.StatusURL, payment.Failed).Failure.Code)
	assert.Equal(t, payment.ReferenceTaken, c.api.Await(sameReference.StatusURL, payment.Failed).Failure.Code)
	assert.Equal(t, 3, c.Simulator.MovementCount())
}

func TestErasedKeyIsNotPaidOnAnotherAccountThoughTheBackupCameDuringASellersFirstUse(t *testing.T) {
	t.Parallel()
	c := newRestoreCase(t)
	seller := recovery.Owner{ConnectedAccount: "acct_a"}
	require.NoError(t, c.Recovery.AddConnected(t.Context(), seller, c.Now().Add(-time.Second)))
	require.NoError(t, c.Adapter().Mark(t.Context(), provider.Call{Key: "slow"}, payment.Mark{ConnectedAccount: "acct_a"}))
	c.Advance(5 * time.Second)
	c.RunSQL("UPDATE recovery SET seen_until = '" + c.Now().Format(time.RFC3339) + "'")
	restore := c.backUp()
	require.NoError(t, c.Recovery.SetMarked(t.Context(), seller))
	c.settle(c.api.Submit(charges, "order", onAccount("acct_a", harness.PlainCharge)))

	restore()
	c.Advance(25 * time.Hour)
	sameKey := c.api.Submit(charges, "order", harness.PlainCharge)
	c.catchUp()

	assert.Equal(t, payment.KeyReused, c.api.Await(sameKey.StatusURL, payment.Failed).Failure.Code)
	assert.Equal(t, 2, c.Simulator.MovementCount())
}

func TestPaymentForAnAccountThatIsNotConnectedFails(t *testing.T) {
	t.Parallel()
	s, api := harness.Start(t, harness.Options{})
	api.Settle(charges, "before", onAccount("acct_left", harness.PlainCharge), payment.Succeeded)
	require.NoError(t, s.Simulator.Disconnect("acct_left"))

	for _, account := range []string{"acct_sim_unknown", "acct_left"} {
		for path, body := range map[string]string{charges: harness.PlainCharge, payouts: harness.PlainPayout} {
			failure := api.Settle(path, path+account, onAccount(account, body), payment.Failed).Failure
			assert.Equal(t, payment.Failure{Code: payment.Rejected, DeclineCode: "account_invalid", Message: account + " is not connected to this Stripe account."}, failure)
		}
	}
	assert.Equal(t, 1, s.Simulator.MovementCount())
}

func TestASellerWhoLeavesHoldsUpNobodyAndItsDoubtsGoToAnOperator(t *testing.T) {
	t.Parallel()
	c := newRestoreCase(t)
	c.settle(c.api.Submit(charges, "before", onAccount("acct_left", harness.PlainCharge)))
	doubt := c.api.Submit(payouts, "payout", onAccount("acct_left", harness.PlainPayout))
	c.stumble(sim.Rule{Endpoint: sim.CreatePayout, Fault: sim.DropAfter})
	require.NoError(t, c.Simulator.Disconnect("acct_left"))
	c.backUp()()
	c.Advance(25 * time.Hour)

	c.StartWorker()
	c.AwaitPaidOnce(c.api, c.api.Submit(charges, "own", harness.PlainCharge), c.api.Submit(charges, "other", onAccount("acct_b", harness.PlainCharge)))
	assert.Equal(t, payment.Unknown, c.api.Get(doubt.StatusURL).Payment.Status)

	c.RunSQL("UPDATE recovery SET settles_at = now()")
	c.resolveAsFailed(doubt)
	assert.Equal(t, payment.OperatorResolved, c.api.Await(doubt.StatusURL, payment.Failed).Failure.Code)

	require.NoError(t, c.Simulator.Reconnect("acct_left"))
	c.Advance(2 * time.Hour)
	c.RunSQL("UPDATE recovery_lists SET retry_at = NULL")
	c.AwaitPaidOnce(c.api, doubt)
}

func (c *restoreCase) resolveAsFailed(p payment.View) {
	c.t.Helper()
	_, id, _ := payment.ParseID(p.ID)
	_, err := c.Open().Controls.ResolveAsFailed(c.t.Context(), id, byAnOperator)
	require.NoError(c.t, err)
}

func TestASecondMarkOfAnAccountHidesNoErasedPayment(t *testing.T) {
	t.Parallel()
	c := newRestoreCase(t)
	restore := c.backUp()
	c.settle(c.api.Submit(payouts, "payout", onAccount("acct_a", harness.PlainPayout)))
	c.Advance(time.Minute)
	require.NoError(t, c.Adapter().Mark(t.Context(), provider.Call{Key: "late"}, payment.Mark{ConnectedAccount: "acct_a"}))

	restore()
	c.Advance(25 * time.Hour)

	c.settle(c.api.Submit(payouts, "payout", onAccount("acct_a", harness.PlainPayout)))
}

func TestASellersOwnMetadataDecidesNoPayment(t *testing.T) {
	t.Parallel()
	c := newRestoreCase(t)
	first := c.api.Submit(charges, "first", onAccount("acct_a", harness.PlainCharge))
	c.settle(first)
	label := c.Movements(first.ID)[0].Metadata["payonce_label"]
	assert.NotContains(t, label, c.Column("SELECT replace(id::text, '-', '') FROM deployment")[0])
	waiting := []payment.View{
		c.api.Submit(charges, "same request", onAccount("acct_a", harness.PlainCharge)),
		c.api.Submit(charges, "platform", harness.PlainCharge),
		c.api.Submit(charges, "unlabeled", harness.PlainCharge),
	}
	for i, label := range []string{label, label, ""} {
		_, err := c.Simulator.Plant(sim.Object{
			Kind: sim.Intent, Account: "acct_a", Status: sim.Succeeded, Amount: 4200, Currency: "usd",
			Metadata: map[string]string{"payonce_id": waiting[i].ID, "payonce_label": label},
		})
		require.NoError(t, err)
	}
	c.backUp()()

	c.settle(waiting...)

	assert.Zero(t, c.lossFindings())
}

func TestOneSellersFailingListHoldsUpOthersOnlyBriefly(t *testing.T) {
	t.Parallel()
	c := newRestoreCase(t)
	c.settle(c.api.Submit(charges, "first", onAccount("acct_a", harness.PlainCharge)))
	c.backUp()()
	c.Simulator.Inject(sim.Rule{Endpoint: sim.ListPayouts, Account: "acct_a", Fault: sim.ErrorBefore})
	waiting := c.api.Submit(payouts, "payout", onAccount("acct_a", harness.PlainPayout))

	c.settle(c.api.Submit(charges, "platform", harness.PlainCharge), c.api.Submit(charges, "direct", onAccount("acct_a", harness.PlainCharge)))

	assert.Empty(t, c.Movements(waiting.ID))
}

// withoutConnect has a key that may not act as any connected account.
type withoutConnect struct{ provider.Provider }

func (w withoutConnect) List(ctx context.Context, query provider.Query) (provider.Page[payment.Object], error) {
	if query.ConnectedAccount != "" {
		return provider.Page[payment.Object]{}, &provider.Error{Class: provider.Unauthorized, OfConnectedAccount: true, Message: "no permission"}
	}
	return w.Provider.List(ctx, query)
}

func TestPaymentsOfAnAccountThatCannotBeUsedHaveAWayOut(t *testing.T) {
	t.Parallel()
	c := newRestoreCase(t)
	c.Wrap = func(p provider.Provider) provider.Provider { return withoutConnect{p} }
	resolved, canceled := c.api.Submit(charges, "a", onAccount("acct_a", harness.PlainCharge)), c.api.Submit(charges, "b", onAccount("acct_a", harness.PlainCharge))
	c.StartWorker()
	c.AwaitSQL("SELECT count(*) = 2 FROM payments WHERE attempts > 0")

	c.resolveAsFailed(resolved)
	c.api.Settle(cancellations, "cancel", harness.Against(canceled), payment.Succeeded)

	assert.Equal(t, payment.OperatorResolved, c.api.Await(resolved.StatusURL, payment.Failed).Failure.Code)
	c.awaitCanceled(payment.Requested, canceled)
	assert.Empty(t, movedOn(c.System))
}

func TestAnErasedSendOverrulesAVerdictOnceItsSellerIsBack(t *testing.T) {
	t.Parallel()
	c := newRestoreCase(t)
	c.settle(c.api.Submit(charges, "first", onAccount("acct_a", harness.PlainCharge)))
	payout := c.api.Submit(payouts, "payout", onAccount("acct_a", harness.PlainPayout))
	restore := c.backUp()
	c.settle(payout)
	require.NoError(t, c.Simulator.Disconnect("acct_a"))
	restore()
	c.StartWorker()
	c.AwaitSQL("SELECT bool_or(refused_at IS NOT NULL) FROM recovery_lists")
	c.RunSQL("UPDATE recovery SET settles_at = now()")
	c.resolveAsFailed(payout)
	c.api.Await(payout.StatusURL, payment.Failed)

	require.NoError(t, c.Simulator.Reconnect("acct_a"))
	c.RunSQL("UPDATE recovery_lists SET retry_at = NULL")

	c.AwaitPaidOnce(c.api, payout)
}

func TestACaptureFailsIfItsSellerLeftBeforeItWasSent(t *testing.T) {
	t.Parallel()
	s, api := harness.Start(t, harness.Options{})
	hold := api.Settle(charges, "hold", onAccount("acct_a", harness.HeldCharge), payment.Authorized)
	require.NoError(t, s.Simulator.Disconnect("acct_a"))

	assert.Equal(t, "account_invalid", api.Settle("/v1/captures", "capture", harness.Against(hold), payment.Failed).Failure.DeclineCode)
	harness.AssertMoved(t, s)
}
