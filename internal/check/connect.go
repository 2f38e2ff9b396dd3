package check

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/payonce/payonce/internal/payment"
	"github.com/payonce/payonce/provider"
)

// unknownAccount has a form that none of Stripe's ids has, so it is nobody's.
const unknownAccount = "acct_sim_unknown"

// checkSeller only reads.
func (c *caller) checkSeller(ctx context.Context, seller string) Row {
	const name, assumed = "connected account", "the key can act as it"
	if seller == "" {
		return Row{Result: Skipped, Name: name, Assumed: assumed, Found: "if you use Connect, give --connected-account acct_..."}
	}
	_, err := paced(ctx, c, func(ctx context.Context) (provider.Page[payment.Object], error) {
		return c.adapter.List(ctx, provider.Query{Kind: payment.Charge, ConnectedAccount: seller})
	})
	row := judgeError(name, assumed, err, "listed the intents of "+seller)
	if err != nil {
		row.RequestID = provider.Explain(err).RequestID
	}
	return row
}

func connectFlows() []flow {
	return []flow{
		{"destination charge", "the seller gets it, and the fee comes back", destinationCharge},
		{"destination refund", "both flags take back their share", destinationRefund},
		{"transfer", "a charge funds it, and a repeat makes no second one", replayTransfer},
		{"reversal", "a repeat makes no second one under the transfer", replayReversal},
		{"reversal's event", "it shows the reversal, with our label", listedReversal},
		{"reversal beyond the transfer", "it is refused", reverseTooMuch},
		{"direct charge", "it is paid, read and listed on the connected account", directCharge},
		{"direct charge, no header", "the platform neither finds nor lists it", directChargeIsHidden},
		{"direct refund", "a repeat makes no second one", replayDirectRefund},
		{"keys per account", "each account replays its own answer to a key", keysPerAccount},
		{"unknown account", "Stripe says that it is not connected", callUnknownAccount},
	}
}

func (s *sandbox) fee() int64 { return max(s.amount/10, 1) }

// sale is a paid destination charge, and the ids of what Stripe made for it.
type sale struct {
	confirmed
	transferRef, feeRef string
}

// sold waits for the transfer and the fee, which only their balance transactions tie to the intent.
func (s *sandbox) sold(ctx context.Context) (sale, error) {
	p := s.newCharge(goodCard)
	p.Destination, p.ApplicationFeeAmount = s.seller, s.fee()
	intent, err := s.confirm(ctx, p, payment.StateSucceeded)
	if err := cmp.Or(err, intent.expect(intent.Destination == s.seller)); err != nil {
		return sale{}, err
	}
	transfer, err := s.awaitEntry(ctx, intent.CreatedAt, "transfer", intent.FundsRef, -s.amount)
	if err != nil {
		return sale{}, err
	}
	fee, err := s.awaitEntry(ctx, intent.CreatedAt, "platform_earning", intent.FundsRef, s.fee())
	return sale{intent, transfer.Source, fee.Source}, err
}

func destinationCharge(ctx context.Context, s *sandbox) (string, error) {
	made, err := s.sold(ctx)
	return made.String() + "; fee " + payment.FormatAmount(s.fee(), s.currency), err
}

func destinationRefund(ctx context.Context, s *sandbox) (string, error) {
	made, err := s.sold(ctx)
	if err != nil {
		return "", err
	}
	refund, _, err := s.refundHalf(ctx, made.confirmed, func(p *payment.Payment) { p.ReverseTransfer, p.RefundApplicationFee = true, true })
	if err != nil {
		return "", err
	}
	if _, err := s.awaitEntry(ctx, made.CreatedAt, "transfer_reversal", made.transferRef, refund.Amount); err != nil {
		return "", err
	}
	_, err = s.awaitEntry(ctx, made.CreatedAt, "platform_earning_refund", made.feeRef, -s.fee()/2)
	return refund.String() + "; half of the transfer and of the fee came back", err
}

// transferred sends half of a charge to the seller, which leaves room for a duplicate.
// The charge funds it, since a sandbox's balance may be empty.
func (s *sandbox) transferred(ctx context.Context) (confirmed, error) {
	intent, err := s.paid(ctx)
	if err != nil {
		return confirmed{}, err
	}
	call := s.follower(payment.Transfer, s.amount/2, "")
	call.Payment.Destination, call.FundsRef = s.seller, intent.FundsRef
	made := s.send(ctx, call)
	return confirmed{made, call}, made.expect(made.Amount == s.amount/2 && made.Destination == s.seller)
}

func replayTransfer(ctx context.Context, s *sandbox) (string, error) {
	made, err := s.transferred(ctx)
	if err != nil {
		return "", err
	}
	return sameObject(made.answer, s.send(ctx, made.call))
}

// reversed takes back half of a transfer.
func (s *sandbox) reversed(ctx context.Context) (confirmed, error) {
	transfer, err := s.transferred(ctx)
	if err != nil {
		return confirmed{}, err
	}
	call := labeled(s.follower(payment.Reversal, transfer.Amount/2, transfer.Ref))
	made := s.send(ctx, call)
	return confirmed{made, call}, made.expect(made.Amount == transfer.Amount/2 && made.ChargeRef == transfer.Ref)
}

// labeled gives a call the label of a deployment that does not exist, so that no real one claims its object.
func labeled(call provider.Call) provider.Call {
	call.Payment.Labeled, call.Deployment = true, payment.DeploymentID{1}
	return call
}

// is reports whether a listed object is the one that the call made, with its label.
func (c confirmed) is(listed payment.Object) bool {
	return listed.Ref == c.Ref && listed.Label == c.call.Payment.Label(c.call.Deployment)
}

func replayReversal(ctx context.Context, s *sandbox) (string, error) {
	made, err := s.reversed(ctx)
	if err != nil {
		return "", err
	}
	found, err := s.replaysOnce(ctx, made.answer, made.call)
	if err != nil {
		return "", err
	}
	read := s.readAt(ctx, provider.Address{Kind: payment.Reversal, Ref: made.Ref, TransferRef: made.ChargeRef})
	if read.err == nil && !made.is(read.Object) {
		return "", errors.New("the reversal has lost our label")
	}
	return found, read.expect(true)
}

func listedReversal(ctx context.Context, s *sandbox) (string, error) {
	made, err := s.reversed(ctx)
	if err != nil {
		return "", err
	}
	// To a key that may not read events, the adapter's list of reversals is merely empty.
	if _, err := awaitListed(ctx, s, s.adapter.Events, provider.Query{From: made.CreatedAt}, "event of "+made.ChargeRef, func(e provider.Event) bool {
		return e.Ref == made.ChargeRef && e.Outside == payment.OutsideReversal
	}); err != nil {
		return "", err
	}
	_, err = awaitListed(ctx, s, s.adapter.List, provider.Query{Kind: payment.Reversal, From: made.CreatedAt}, "event with "+made.Ref+" and our label", made.is)
	return "listed", err
}

func reverseTooMuch(ctx context.Context, s *sandbox) (string, error) {
	made, err := s.reversed(ctx)
	if err != nil {
		return "", err
	}
	return s.refuses(ctx, s.follower(payment.Reversal, s.amount/2, made.ChargeRef))
}

func (s *sandbox) newDirectCharge(seller string) *payment.Payment {
	p := s.newCharge(goodCard)
	p.ConnectedAccount = seller
	return p
}

func (s *sandbox) paidDirectly(ctx context.Context) (confirmed, error) {
	p := s.newDirectCharge(s.seller)
	p.ApplicationFeeAmount = s.fee()
	return s.confirm(ctx, p, payment.StateSucceeded)
}

// lists reports whether an account's list has an intent.
func (s *sandbox) lists(ctx context.Context, connectedAccount string, intent answer) (bool, error) {
	listed, err := s.list(ctx, provider.Query{Kind: payment.Charge, ConnectedAccount: connectedAccount, From: intent.CreatedAt, To: intent.CreatedAt})
	return slices.ContainsFunc(listed, func(o payment.Object) bool { return o.Ref == intent.Ref }), err
}

func directCharge(ctx context.Context, s *sandbox) (string, error) {
	intent, err := s.paidDirectly(ctx)
	if err != nil {
		return "", err
	}
	read := s.readAt(ctx, provider.AddressOf(intent.call.Payment, intent.Ref))
	if err := read.expect(read.AmountCaptured == s.amount); err != nil {
		return "", err
	}
	listed, err := s.lists(ctx, s.seller, read)
	if err == nil && !listed {
		err = fmt.Errorf("the list of %s does not show %s", s.seller, intent.Ref)
	}
	return read.String() + "; listed", err
}

func directChargeIsHidden(ctx context.Context, s *sandbox) (string, error) {
	intent, err := s.paidDirectly(ctx)
	if err != nil {
		return "", err
	}
	if err := s.readIntent(ctx, intent.Ref).failedAs(provider.Missing); err != nil {
		return "", err
	}
	listed, err := s.lists(ctx, "", intent.answer)
	if listed {
		err = fmt.Errorf("the platform's list shows %s", intent.Ref)
	}
	return "missing; not listed", err
}

func replayDirectRefund(ctx context.Context, s *sandbox) (string, error) {
	intent, err := s.paidDirectly(ctx)
	if err != nil {
		return "", err
	}
	made, call, err := s.refundHalf(ctx, intent, nil)
	if err != nil {
		return "", err
	}
	return s.replaysOnce(ctx, made, call)
}

// keysPerAccount sends one key and one body to two accounts, and then to both again.
func keysPerAccount(ctx context.Context, s *sandbox) (string, error) {
	own := newCall(s.newCharge(goodCard), "")
	direct := own
	direct.Payment = s.newDirectCharge(s.seller)
	first, second := s.create(ctx, own), s.create(ctx, direct)
	if err := cmp.Or(first.expect(true), second.expect(second.Ref != first.Ref && !second.Replayed)); err != nil {
		return "", err
	}
	if _, err := sameObject(first, s.create(ctx, own)); err != nil {
		return "", err
	}
	_, err := sameObject(second, s.create(ctx, direct))
	return "two intents, each replayed", err
}

// A payment for such an account fails at once, and no other payment waits for its lists.
func callUnknownAccount(ctx context.Context, s *sandbox) (string, error) {
	_, err := s.list(ctx, provider.Query{Kind: payment.Charge, ConnectedAccount: unknownAccount})
	for _, a := range []answer{{err: err, to: "unknown account"}, s.create(ctx, newCall(s.newDirectCharge(unknownAccount), ""))} {
		if a.err == nil || !provider.Explain(a.err).Disconnected {
			return "", a.unexpected()
		}
	}
	return "a list and a create are refused", nil
}
