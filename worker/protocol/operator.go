package protocol

import (
	"context"
	"time"

	"github.com/payonce/payonce/internal/payment"
	"github.com/payonce/payonce/provider"
)

// noSign is the outcome of asking the provider, from the time askedAt, and seeing
// no sign of the payment. That proves nothing, unless an operator has ruled that
// it failed and the asking began after every send of it must have ended.
func (s *step) noSign(ctx context.Context, askedAt time.Time, otherwise payment.NotFound) payment.Outcome {
	if s.p.Verdict != payment.Failed || !s.p.Status.Open() {
		return otherwise
	}
	if wait := s.awaitSends(ctx, askedAt); wait != nil {
		return wait
	}
	if err := s.leaveMark(ctx, payment.Mark{Failure: payment.OperatorFailure()}); err != nil {
		return s.retryMark(err)
	}
	return payment.OperatorFailed{}
}

// awaitSends returns the outcome that puts a failure off, if a send could still
// have been running at askedAt. Otherwise it returns nil.
func (s *step) awaitSends(ctx context.Context, askedAt time.Time) payment.Outcome {
	longest, err := s.store.LongestKeyWindow(ctx)
	if err != nil {
		return s.retry(err)
	}
	if due := s.p.VerdictDue(max(s.config.KeyWindow, longest)); due.After(askedAt) {
		return payment.NotFound{VerdictDue: due}
	}
	if s.erasedSendMayLand() {
		return s.retry(errCatchingUp)
	}
	return nil
}

// weighOffer settles a payment by the record that an operator offered, if the
// provider has it and it does what the payment asks.
func (s *step) weighOffer(ctx context.Context) payment.Outcome {
	offered, err := s.read(ctx, s.p.OfferedRef)
	if is(err, provider.Missing) {
		return payment.OfferDeclined{Reason: "the provider has no such " + string(s.p.Kind)}
	}
	if err != nil {
		return s.retry(err)
	}
	if objection := s.p.Objection(offered, &s.target); objection != "" {
		return payment.OfferDeclined{Reason: objection}
	}
	if offered.PaymentID == s.p.ID {
		return payment.Observed{Object: offered}
	}

	// It was made by hand, so nothing at the provider ties it to this payment yet.
	use, err := s.store.RefUse(ctx, offered.Ref, s.p.ID)
	if err != nil {
		return s.retry(err)
	}
	if use.Owned || use.Offered {
		return payment.OfferDeclined{Reason: "it already settles another payment"}
	}
	if err := s.leaveMark(ctx, payment.Mark{Ref: offered.Ref}); err != nil {
		return s.retryMark(err)
	}
	return payment.Observed{Object: offered}
}

// missing is the outcome when the provider no longer has the payment's own object.
func (s *step) missing(ctx context.Context, readErr error) payment.Outcome {
	if err := s.readRecovery(ctx); err != nil {
		return s.retry(err)
	}
	return s.noSign(ctx, s.store.Now(), notFound(providerError(readErr)))
}

// unreachable is the outcome of a verdict on a payment whose connected account has left.
// Nothing can be asked there any more, so the operator's word has to do.
func (s *step) unreachable(ctx context.Context, failed payment.CallFailed) payment.Outcome {
	if err := s.readRecovery(ctx); err != nil {
		return s.retry(err)
	}
	return s.noSign(ctx, s.store.Now(), payment.NotFound{Detail: failed.Detail, RequestID: failed.RequestID})
}
