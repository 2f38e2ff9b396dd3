package check

import (
	"context"
	"fmt"

	"github.com/payonce/payonce/internal/payment"
	"github.com/payonce/payonce/provider"
)

// confirmed is the call that moves a payment's money, and Stripe's answer.
type confirmed struct {
	answer
	call provider.Call
}

// unconfirmed creates a charge's intent, and returns the call that would confirm it.
func (s *sandbox) unconfirmed(ctx context.Context, p *payment.Payment) (provider.Call, error) {
	intent := s.create(ctx, newCall(p, ""))
	return newCall(p, intent.Ref), intent.expect(intent.State == payment.StateUnconfirmed && intent.Amount == p.Amount && intent.Currency == p.Currency)
}

// confirm takes a charge to a state.
func (s *sandbox) confirm(ctx context.Context, p *payment.Payment, want payment.State) (confirmed, error) {
	call, err := s.unconfirmed(ctx, p)
	if err != nil {
		return confirmed{}, err
	}
	intent := s.send(ctx, call)
	return confirmed{intent, call}, intent.inState(want)
}

// confirmRefused makes a charge that must be refused for a reason.
func (s *sandbox) confirmRefused(ctx context.Context, p *payment.Payment, want payment.FailureCode) (confirmed, error) {
	call, err := s.unconfirmed(ctx, p)
	if err != nil {
		return confirmed{}, err
	}
	refusal := s.send(ctx, call)
	return confirmed{refusal, call}, refusal.refusedAs(want)
}

func (s *sandbox) paid(ctx context.Context) (confirmed, error) {
	return s.confirm(ctx, s.newCharge(goodCard), payment.StateSucceeded)
}

func (s *sandbox) held(ctx context.Context) (confirmed, error) {
	p := s.newCharge(goodCard)
	p.Hold = true
	return s.confirm(ctx, p, payment.StateHeld)
}

// thenCancel cancels a charge's intent, and reports both steps.
func (s *sandbox) thenCancel(ctx context.Context, c confirmed) (string, error) {
	canceled := s.cancel(ctx, newCall(c.call.Payment, c.call.IntentRef))
	return fmt.Sprintf("%s; then %s", c.answer, canceled.State), canceled.inState(payment.StateCanceled)
}

// refuses sends a call that Stripe must not carry out.
func (s *sandbox) refuses(ctx context.Context, call provider.Call) (string, error) {
	refusal := s.send(ctx, call)
	return refusal.String(), refusal.failedAs(provider.Refused)
}

func (s *sandbox) captureOfHalf(intentRef string) provider.Call {
	call := labeled(s.follower(payment.Capture, s.amount/2, intentRef))
	call.Payment.ID = payment.NewID(payment.AccountID{}, call.Key)
	return call
}

// captured holds the amount and captures half of it.
func (s *sandbox) captured(ctx context.Context) (answer, error) {
	held, err := s.held(ctx)
	if err != nil {
		return answer{}, err
	}
	call := s.captureOfHalf(held.Ref)
	intent := s.send(ctx, call)
	merged := intent.CapturedBy == call.Payment.ID && intent.PaymentID == held.PaymentID
	return intent, intent.expect(intent.State == payment.StateSucceeded && intent.AmountCaptured == s.amount/2 && merged)
}

// released holds the amount and cancels the hold.
func (s *sandbox) released(ctx context.Context) (answer, error) {
	held, err := s.held(ctx)
	if err != nil {
		return answer{}, err
	}
	intent := s.send(ctx, s.follower(payment.Cancellation, s.amount, held.Ref))
	return intent, intent.inState(payment.StateCanceled)
}

// refunded pays a charge and refunds half of it, which leaves room for a duplicate.
func (s *sandbox) refunded(ctx context.Context) (answer, provider.Call, error) {
	intent, err := s.paid(ctx)
	if err != nil {
		return answer{}, provider.Call{}, err
	}
	return s.refundHalf(ctx, intent, nil)
}

// refundHalf refunds on the charge's own account. edit may be nil.
func (s *sandbox) refundHalf(ctx context.Context, intent confirmed, edit func(*payment.Payment)) (answer, provider.Call, error) {
	call := s.follower(payment.Refund, s.amount/2, intent.Ref)
	if call.Payment.ConnectedAccount = intent.call.Payment.ConnectedAccount; edit != nil {
		edit(call.Payment)
	}
	made := s.send(ctx, call)
	return made, call, made.expect(made.State.Live() && made.Amount == s.amount/2 && made.ChargeRef == intent.Ref)
}

// replaysOnce repeats a refund or a reversal, which must stay the only one of its target.
func (s *sandbox) replaysOnce(ctx context.Context, first answer, call provider.Call) (string, error) {
	found, err := sameObject(first, s.send(ctx, call))
	if err != nil {
		return "", err
	}
	p := call.Payment
	listed, err := s.list(ctx, provider.Query{Kind: p.Kind, ConnectedAccount: p.ConnectedAccount, ChargeRef: call.IntentRef})
	if err == nil && (len(listed) != 1 || listed[0].Ref != first.Ref) {
		err = fmt.Errorf("%s lists %d %ss, and should list only %s", call.IntentRef, len(listed), p.Kind, first.Ref)
	}
	return found + "; listed once", err
}
