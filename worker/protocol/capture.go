package protocol

import (
	"context"
	"time"

	"github.com/payonce/payonce/internal/payment"
	"github.com/payonce/payonce/provider"
)

// runCaptureOrCancellation settles a payment that acts on its charge's intent.
// The provider captures or cancels an intent only once, so repeating the call is
// harmless. The intent's state, not the answer to our call, says how it went.
//
// Say that a capture times out, and that its repeat gets a 400 because the intent
// is no longer held. That sounds like a failure. Reading the intent shows that the
// first call captured it, so the capture has succeeded.
func (s *step) runCaptureOrCancellation(ctx context.Context) payment.Outcome {
	ref := s.target.ProviderRef
	switch {
	case s.target.Kind != payment.Charge:
		return s.followTarget(ctx)
	case s.target.Status.Unpaid():
		return payment.TargetUnpaid{IntentRef: ref}
	case s.target.Status == payment.Pending:
		// The charge is called off, and its own job cancels its intent.
		return s.awaitTarget()
	}

	askedAt := s.store.Now()
	if err := s.readRecovery(ctx); err != nil {
		return s.retry(err)
	}
	// It makes no object, so the intent decides it, unless it inherits a failure.
	from, err := s.inherit(ctx, payment.Object{})
	if err != nil {
		return s.retry(err)
	}
	if s.p.Kind == payment.Capture && !s.p.Sent() && from.failure.Code == payment.KeyReused {
		// The intent may show what the erased request did, which is not this one's outcome.
		return s.failAsInherited(ctx, from, askedAt)
	}
	meantToFail := s.failing() || from.hasFailure() || s.p.Verdict != "" || s.calledOff()
	mayBeDone := s.p.Sent() || s.p.WasSentBefore(s.recovery.Records) || s.target.Status == payment.Succeeded
	if !mayBeDone && !meantToFail {
		return s.actOnIntent(ctx)
	}

	intent, err := s.read(ctx, ref)
	missing := is(err, provider.Missing)
	switch {
	case err != nil && !missing, s.p.DecidedBy(intent):
		return s.observe(intent, err)
	case s.failing():
		return s.fail(ctx, s.p.Failure, "")
	case from.hasFailure():
		return s.failAsInherited(ctx, from, askedAt)
	case s.calledOff():
		return s.callOff(ctx)
	case missing:
		return s.noSign(ctx, askedAt, notFound(providerError(err)))
	case s.p.Status == payment.Processing && s.hadOneKey() && s.passed(s.p.SentAt.Add(s.config.KeyWindow)):
		// The intent is held again, and sending again would make a second attempt.
		return s.fail(ctx, captureGivenUp(), intent.RequestID)
	case s.p.Verdict != "", s.mayHaveEndedWithItsRun():
		return s.noSign(ctx, askedAt, payment.NotFound{})
	}
	return s.actOnIntent(ctx)
}

func (s *step) actOnIntent(ctx context.Context) payment.Outcome {
	ref := s.target.ProviderRef
	sent := s.send(ctx, s.call(payment.KeySend, ref), time.Time{})
	if sent.err == nil {
		intent, err := s.current(ctx, sent.answer)
		if err == nil && intent.State == payment.StateHeld && s.hadOneKey() {
			// The provider took the capture and later gave it up. Its key is used,
			// and it had no other, so no copy of our call can still run.
			return s.fail(ctx, captureGivenUp(), intent.RequestID)
		}
		return s.observe(intent, err)
	}
	if !is(sent.err, provider.Refused) && !is(sent.err, provider.KeyMismatch) {
		return s.retryUnsent(sent.err, sent.leftUnsent())
	}

	if providerError(sent.err).Disconnected && s.refusalIsFinal(sent) {
		// The intent can no longer be read, but no call of this payment has run.
		return s.failRefused(ctx, providerError(sent.err))
	}

	intent, err := s.read(ctx, ref)
	switch {
	case err != nil, s.p.DecidedBy(intent):
		return s.observe(intent, err)
	case s.refusalIsFinal(sent):
		return s.failRefused(ctx, providerError(sent.err))
	case is(sent.err, provider.KeyMismatch):
		// A request that a restore erased used the key, and the intent is as it was.
		return nextKey(providerError(sent.err))
	case sent.first:
		return s.retryUnsent(sent.err, true)
	}
	return notFound(providerError(sent.err))
}

func captureGivenUp() payment.Failure {
	return payment.Failure{Code: payment.Rejected, Message: "The provider could not complete the capture. The money is still held."}
}
