package protocol

import (
	"context"
	"time"

	"github.com/payonce/payonce/internal/payment"
	"github.com/payonce/payonce/provider"
)

// runSingleCall settles a refund, a payout, a transfer or a reversal. Nothing but
// the provider's memory of our key keeps one from being made twice. So it is sent
// under one key only, and only while that memory can be trusted.
//
// Say that a refund times out at noon. Until 11 the next morning it is sent again
// under the same key, and the provider either runs it or replays its answer.
// After that the same key could make a second refund, so it is only looked up, for
// as long as it takes. Not finding it proves nothing, and it stays unknown.
func (s *step) runSingleCall(ctx context.Context) payment.Outcome {
	if s.p.ProviderRef != "" {
		object, err := s.read(ctx, s.p.ProviderRef)
		if is(err, provider.Missing) {
			return s.missing(ctx, err)
		}
		return s.observe(object, err)
	}

	askedAt, maySend := s.store.Now(), s.maySendUnderItsKey()
	err := s.readRecovery(ctx)
	maySend = maySend && !s.mayHaveEndedWithItsRun()
	if err == nil && (!s.failing() && !maySend && s.p.Sent() || s.mayLackRecord()) {
		err = s.lookUp(ctx, askedAt)
	}
	if err != nil {
		return s.retry(err)
	}
	from, err := s.inherit(ctx, payment.Object{})
	switch {
	case err != nil, from.hasObject():
		return s.observe(from.object, err)
	case s.failing():
		return s.fail(ctx, s.p.Failure, "")
	case s.p.OfferedRef != "":
		return s.weighOffer(ctx)
	case from.hasFailure():
		return s.failAsInherited(ctx, from, askedAt)
	case s.calledOff():
		return s.callOff(ctx)
	case !maySend, from.keyReused:
		return s.noSign(ctx, askedAt, payment.NotFound{})
	}

	switch exceeds, err := s.exceedsWhatIsLeft(ctx); {
	case err != nil:
		return s.retry(err)
	case exceeds:
		return s.fail(ctx, payment.TakenBackBeforeFailure(&s.p, &s.target), "")
	case s.p.Currency == "":
		return s.sizeAndSend(ctx)
	}
	return s.sendUnderItsKey(ctx)
}

func (s *step) sendUnderItsKey(ctx context.Context) payment.Outcome {
	sent := s.send(ctx, s.call(payment.KeySend, s.target.ProviderRef), s.keyKeptUntil())
	switch {
	case sent.err == nil:
		return s.observe(s.current(ctx, sent.answer))

	case s.refusalIsFinal(sent):
		return s.failRefused(ctx, providerError(sent.err))

	case !is(sent.err, provider.Refused) && !is(sent.err, provider.KeyMismatch):
		return s.retryUnsent(sent.err, sent.leftUnsent())

	case sent.first:
		// This call did not run, but one that a restore erased may have. Catching up
		// will show it. If that made nothing, the key is free once it is forgotten.
		return s.retryUnsent(sent.err, true)

	case is(sent.err, provider.KeyMismatch):
		// The send that is in doubt had other parameters, as an earlier release sent them.
		return nextKey(providerError(sent.err))
	}

	// The refusal says nothing about the send that is in doubt.
	if err := s.lookUp(ctx, s.store.Now()); err != nil {
		return s.retry(err)
	}
	if from, err := s.inherit(ctx, payment.Object{}); err != nil || from.hasObject() {
		return s.observe(from.object, err)
	}
	return notFound(providerError(sent.err))
}

// maySendUnderItsKey reports whether the payment's one key can still be used.
func (s *step) maySendUnderItsKey() bool {
	switch {
	case !s.hadOneKey():
		// The key has stored an answer that says nothing, such as a 500.
		return false
	case s.p.Verdict != "", s.p.OfferedRef != "", !s.p.Status.Open():
		// An operator has spoken.
		return false
	case s.p.Sent():
		return s.store.Now().Sub(s.p.SentAt) < s.config.KeyWindow
	}
	return true
}

// keyKeptUntil is when the provider may forget the key of an earlier send, on
// record or erased. It is zero if there can have been none.
func (s *step) keyKeptUntil() time.Time {
	switch noticedAt := s.recovery.NoticedAt; {
	case s.erasedSendMayLand() && (!s.p.Sent() || noticedAt.Before(s.p.SentAt)):
		return noticedAt.Add(s.config.KeyWindow)
	case s.p.Sent():
		return s.p.SentAt.Add(s.config.KeyWindow)
	}
	return time.Time{}
}
