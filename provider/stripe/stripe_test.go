package stripe_test

import (
	"fmt"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/payonce/payonce/internal/payment"
	"github.com/payonce/payonce/provider"
	"github.com/payonce/payonce/provider/sim"
	"github.com/payonce/payonce/provider/stripe"
)

func TestChargeMovesOnceAndReplays(t *testing.T) {
	t.Parallel()
	r := newRig(t, sim.Config{})
	intent := charge("tok_abc123")
	intent.Reference = "order 7 & ü=[1]"
	call := r.prepare(intent)
	assert.Empty(t, r.sim.Movements())

	first, again := r.send(call), r.send(call)

	assert.Equal(t, payment.Object{
		Ref: call.IntentRef, PaymentID: call.Payment.ID, Label: call.Payment.Label(call.Deployment), State: payment.StateSucceeded, Amount: 4200, AmountCaptured: 4200,
		Currency: "usd", PaymentMethod: intent.PaymentMethodToken, FundsRef: first.FundsRef, CreatedAt: first.CreatedAt, RequestID: first.RequestID,
	}, first)
	assert.Regexp(t, "^ch_", first.FundsRef)
	assert.Regexp(t, "^req_", first.RequestID)
	assert.WithinDuration(t, time.Now(), first.CreatedAt, time.Minute)
	assert.True(t, again.Replayed)
	assert.Equal(t, []sim.Movement{{
		ID: first.Ref, Kind: "charge", Amount: 4200, Currency: "usd",
		Metadata: map[string]string{
			"payonce_id": call.Payment.PublicID(), "reference": intent.Reference, "payonce_label": fmt.Sprintf("%x%x", call.Deployment, call.Payment.Digest),
		},
	}}, r.sim.Movements())
}

func TestDeclineIsReadBackUntilCanceled(t *testing.T) {
	t.Parallel()
	for token, want := range map[string]payment.Failure{
		sim.TokenDeclined:               {Code: payment.Declined, DeclineCode: "generic_decline"},
		sim.TokenInsufficientFunds:      {Code: payment.Declined, DeclineCode: "insufficient_funds"},
		sim.TokenAuthenticationRequired: {Code: payment.AuthenticationRequired, DeclineCode: "authentication_required"},
	} {
		t.Run(token, func(t *testing.T) {
			t.Parallel()
			r := newRig(t, sim.Config{})
			intent := charge(token)
			intent.OffSession = true
			call := r.prepare(intent)

			first := r.fails(call, provider.Refused)
			want.Message = first.Failure.Message
			assert.Equal(t, want, first.Failure)
			assert.False(t, first.Conclusive)
			assert.True(t, r.fails(call, provider.Refused).Conclusive)

			declined := r.read(payment.Charge, call.IntentRef)
			assert.Equal(t, payment.StateDeclined, declined.State)
			assert.Equal(t, want, declined.Failure)

			call.Key = call.Payment.ProviderKey(payment.KeyCancelIntent)
			canceled, err := r.CancelIntent(t.Context(), call)
			require.NoError(t, err)
			assert.Equal(t, payment.StateCanceled, canceled.State)
			assert.Empty(t, r.sim.Movements())
		})
	}
}

func TestRefusals(t *testing.T) {
	t.Parallel()
	r := newRig(t, sim.Config{})
	to := func(kind payment.Kind, destination string) provider.Call {
		return newCall(payment.Params{Kind: kind, Amount: 100, Currency: "usd", Destination: destination})
	}
	tooMuch := newCall(usd(payment.Refund, 4201))
	tooMuch.IntentRef = r.send(r.prepare(charge("pm_card_visa"))).Ref

	assert.Equal(t, payment.PaymentMethodInvalid, r.fails(r.prepare(charge(sim.TokenUnknown)), provider.Refused).Failure.Code)
	assert.Equal(t, payment.AmountInvalid, r.fails(tooMuch, provider.Refused).Failure.Code)
	assert.Equal(t, payment.BalanceInsufficient, r.fails(to(payment.Payout, sim.BankInsufficientBalance), provider.Refused).Failure.Code)
	assert.Equal(t, payment.Rejected, r.fails(to(payment.Transfer, sim.AccountUnknown), provider.Refused).Failure.Code)
	assert.Len(t, r.sim.Movements(), 1)
}

func TestHoldIsCapturedInPartOrCanceled(t *testing.T) {
	t.Parallel()
	r := newRig(t, sim.Config{})
	hold := charge("pm_card_visa")
	hold.Hold = true
	kept, released := r.send(r.prepare(hold)), r.send(r.prepare(hold))
	assert.Equal(t, payment.StateHeld, kept.State)
	assert.Empty(t, r.sim.Movements())

	captured := r.sendFor(kept, usd(payment.Capture, 1000))
	assert.Equal(t, payment.StateSucceeded, captured.State)
	assert.Equal(t, kept.PaymentID, captured.PaymentID)
	assert.EqualValues(t, 4200, captured.Amount)
	assert.EqualValues(t, 1000, captured.AmountCaptured)
	assert.Equal(t, payment.StateCanceled, r.sendFor(released, usd(payment.Cancellation, 4200)).State)

	movements := r.sim.Movements()
	require.Len(t, movements, 1)
	assert.Equal(t, "capture", movements[0].Kind)
	assert.EqualValues(t, 1000, movements[0].Amount)

	r.send(r.prepare(charge("pm_card_visa")))
	listed, err := r.List(t.Context(), provider.Query{Kind: payment.Capture})
	require.NoError(t, err)
	require.Len(t, listed.Items, 1)
	assert.Equal(t, kept.Label, captured.Label, "the capture leaves the charge's label alone")
	assert.Equal(t, captured.CapturedBy, listed.Items[0].PaymentID)
	assert.Equal(t, kept.Ref, listed.Items[0].Ref)
	assert.NotEqual(t, kept.Label.Digest, listed.Items[0].Label.Digest)
}

func TestWaitingCharges(t *testing.T) {
	t.Parallel()
	r := newRig(t, sim.Config{})
	intent := charge(sim.TokenAuthenticationRequired)
	intent.ReturnURL = "https://shop.example/done"

	challenged := r.send(r.prepare(intent))
	assert.Equal(t, payment.StateRequiresAction, challenged.State)
	assert.Equal(t, r.url+"/sim/challenge/"+challenged.Ref, challenged.Action.URL)
	require.NoError(t, r.sim.CompleteChallenge(challenged.Ref, false))
	assert.Equal(t, payment.AuthenticationRequired, r.read(payment.Charge, challenged.Ref).Failure.Code)

	slow := r.send(r.prepare(charge(sim.TokenSlowSettlement)))
	assert.Equal(t, payment.StateProcessing, slow.State)
	assert.Empty(t, r.sim.Movements())
	require.NoError(t, r.sim.Settle(slow.Ref))
	assert.Equal(t, payment.StateSucceeded, r.read(payment.Charge, slow.Ref).State)
}

func TestSavedMethodOffSession(t *testing.T) {
	t.Parallel()
	r := newRig(t, sim.Config{})
	intent := charge("pm_card_visa")
	intent.Customer, intent.OffSession = "cus_1", true
	assert.Equal(t, payment.StateSucceeded, r.send(r.prepare(intent)).State)
}

func TestRefundsAndPayoutsSettleAndReturn(t *testing.T) {
	t.Parallel()
	for _, kind := range []payment.Kind{payment.Refund, payment.Payout} {
		t.Run(string(kind), func(t *testing.T) {
			t.Parallel()
			r := newRig(t, sim.Config{})
			paid := r.send(r.prepare(charge("pm_card_visa")))
			r.sim.SetStartPending(true)

			sent := r.sendFor(paid, usd(kind, 500))
			assert.Equal(t, payment.StateProcessing, sent.State)
			require.NoError(t, r.sim.Settle(sent.Ref))
			assert.Equal(t, payment.StateSucceeded, r.read(kind, sent.Ref).State)
			require.NoError(t, r.sim.Return(sent.Ref))

			returned := r.read(kind, sent.Ref)
			assert.Equal(t, payment.StateFailed, returned.State)
			assert.Equal(t, payment.Rejected, returned.Failure.Code)
			assert.NotEmpty(t, returned.Failure.DeclineCode)
		})
	}
}

func TestTransferDrawsOnItsCharge(t *testing.T) {
	t.Parallel()
	r := newRig(t, sim.Config{})
	paid := r.send(r.prepare(charge("pm_card_visa")))

	sent := r.sendFor(paid, payment.Params{Kind: payment.Transfer, Amount: 900, Currency: "usd", Destination: "acct_seller"})

	assert.Equal(t, payment.StateSucceeded, sent.State)
	transfer, _ := r.sim.Object(sent.Ref)
	assert.Equal(t, paid.Ref, transfer.Intent)
	assert.Equal(t, "acct_seller", transfer.Destination)
}

func TestReadMissing(t *testing.T) {
	t.Parallel()
	r := newRig(t, sim.Config{})
	for _, ref := range []string{"pi_none", "../account", "a?b#c"} {
		_, err := r.Read(t.Context(), provider.Address{Kind: payment.Charge, Ref: ref})
		requireClass(t, err, provider.Missing)
	}
}

func TestAccount(t *testing.T) {
	t.Parallel()
	r := newRig(t, sim.Config{})
	for _, url := range []string{r.url, r.url + "/", " " + r.url + "/v1/\n"} {
		account, err := connect(t, stripe.Config{Key: " " + testKey + "\r\n", URL: url}).Account(t.Context())
		require.NoError(t, err)
		assert.Equal(t, provider.Account{ID: sim.AccountID}, account)
	}

	_, err := connect(t, stripe.Config{Key: "wrong", URL: r.url}).Account(t.Context())
	requireClass(t, err, provider.Unauthorized)

	url := serve(t, canned(http.StatusOK, `{"id": "acct_1", "object": "account"}`))
	for key, live := range map[string]bool{"sk_live_x": true, "rk_live_x": true, "rk_test_x": false} {
		account, err := connect(t, stripe.Config{Key: key, URL: url}).Account(t.Context())
		require.NoError(t, err)
		assert.Equal(t, live, account.Live, key)
	}
}

func TestNewNamesWhatIsWrong(t *testing.T) {
	t.Parallel()
	for cfg, want := range map[stripe.Config]string{
		{Key: " \n"}:                              "key is empty",
		{Key: "sk_test_a b"}:                      "key has a space",
		{Key: testKey, URL: "localhost:12111"}:    "URL",
		{Key: testKey, URL: "http://localhost?a"}: "URL",
		{Key: testKey, Timeout: -1}:               "negative",
	} {
		_, err := stripe.New(cfg)
		require.ErrorContains(t, err, want)
		assert.NotContains(t, err.Error(), "sk_test")
	}
}
