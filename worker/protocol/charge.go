package protocol

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/payonce/payonce/internal/payment"
	"github.com/payonce/payonce/provider"
)

// runCharge settles a charge. The provider pays an intent at most once, and a
// charge confirms only the one intent whose reference it has committed. So however
// often this runs, and wherever it is cut short, the money moves once.
//
// Say that a worker confirms the intent and dies before the answer comes. The
// next worker reads the intent. If it is paid, the charge has succeeded. If it
// is not, the first call may still be on its way, but confirming again is
// harmless: whichever call comes second finds the intent paid.
func (s *step) runCharge(ctx context.Context) payment.Outcome {
	if s.p.ProviderRef == "" {
		return s.beginCharge(ctx)
	}
	intent, err := s.read(ctx, s.p.ProviderRef)
	switch {
	case is(err, provider.Missing):
		return s.missing(ctx, err)
	case err == nil && intent.State == payment.StateUnconfirmed && s.p.Status.Open():
		return s.resumeCharge(ctx, intent)
	}
	return s.conclude(ctx, intent, err)
}

// resumeCharge goes on with an intent that is committed but unconfirmed. A job that
// outlived a restore may have committed it, so the records still come first.
func (s *step) resumeCharge(ctx context.Context, intent payment.Object) payment.Outcome {
	if err := s.readRecovery(ctx); err != nil {
		return s.retry(err)
	}
	from, err := s.inherit(ctx, intent)
	switch {
	case err != nil, from.object.State.Live():
		return s.conclude(ctx, from.object, err)
	case from.hasFailure(), from.object.Ref != intent.Ref:
		return s.cancelIntent(ctx, intent, from.failure)
	case s.mayHaveEndedWithItsRun():
		return s.cancelIntent(ctx, intent, cmp.Or(s.p.Failure, payment.RunCanceled.AsFailure()))
	}
	return s.advance(ctx, intent, nil)
}

// beginCharge gets the charge its intent. One that is never committed is never paid.
func (s *step) beginCharge(ctx context.Context) payment.Outcome {
	askedAt := s.store.Now()
	if err := s.readRecovery(ctx); err != nil {
		return s.retry(err)
	}

	// Catching up misses an intent that was created before a backup and committed
	// after it. Using the charge's key gives that intent back, or else a look-up must.
	var keyKeptUntil time.Time
	if s.p.CreatedAt.Before(s.recovery.NoticedAt) {
		keyKeptUntil = s.p.CreatedAt.Add(s.config.KeyWindow)
		if s.passed(keyKeptUntil) || s.mayOverlookIntent() {
			if err := s.lookUp(ctx, s.recovery.NoticedAt); err != nil {
				return s.retry(err)
			}
			keyKeptUntil = time.Time{}
		}
	}

	switch outcome := s.inheritIntent(ctx, askedAt); {
	case outcome != nil:
		return outcome
	case s.failing():
		return s.fail(ctx, s.p.Failure, "")
	case s.p.Verdict != "":
		return s.noSign(ctx, askedAt, payment.NotFound{})
	case s.endsWithItsRun():
		return s.callOff(ctx)
	}
	return s.createIntent(ctx, keyKeptUntil)
}

// mayOverlookIntent reports whether the charge will go on without using its first key,
// and without a record of the one intent that was paid.
func (s *step) mayOverlookIntent() bool {
	inherits := false
	for _, record := range s.recovery.Records {
		if record.PaymentID == s.p.ID {
			if record.State.Live() {
				return false
			}
			inherits = true
		}
	}
	return inherits || !s.hadOneKey() || s.p.Verdict != "" || s.failing() || s.endsWithItsRun()
}

// inheritIntent goes on from the provider's records of the charge. It returns nil
// if they say nothing.
func (s *step) inheritIntent(ctx context.Context, askedAt time.Time) payment.Outcome {
	from, err := s.inherit(ctx, payment.Object{})
	switch {
	case err != nil:
		return s.retry(err)
	case from.hasFailure():
		return s.failAsInherited(ctx, from, askedAt)
	case from.hasObject():
		return s.advance(ctx, from.object, nil)
	}
	return nil
}

// createIntent makes the intent, unconfirmed, and goes on to pay it. keyKeptUntil
// is set if only the provider's memory of the key stands against a second intent.
func (s *step) createIntent(ctx context.Context, keyKeptUntil time.Time) payment.Outcome {
	created, createErr := gated(ctx, s, provider.CreateIntent, func() (payment.Object, error) {
		if s.passed(keyKeptUntil) {
			return payment.Object{}, errKeysExpiring
		}
		return s.provider.CreateIntent(ctx, s.call(payment.KeyCreateIntent, ""))
	})
	switch {
	case createErr == nil:
		intent, err := s.current(ctx, created)
		return s.advance(ctx, intent, err)
	case is(createErr, provider.KeyMismatch) && !s.erasedSendMayLand():
		// Another request used the key, and made nothing that could be paid.
		return nextKey(providerError(createErr))
	case !is(createErr, provider.Refused):
		return s.retry(createErr)
	}

	refusal := providerError(createErr)
	if !refusal.Conclusive && !keyKeptUntil.IsZero() {
		// The provider may not have looked at the key, as when the customer has been deleted since.
		if err := s.lookUp(ctx, s.recovery.NoticedAt); err != nil {
			return s.retry(err)
		}
		if outcome := s.inheritIntent(ctx, s.store.Now()); outcome != nil {
			return outcome
		}
	}
	return s.failRefused(ctx, refusal)
}

// advance pays an intent that is waiting for that, and otherwise concludes.
func (s *step) advance(ctx context.Context, intent payment.Object, err error) payment.Outcome {
	if err == nil && s.p.Confirms(intent, s.store.Now()) {
		return s.confirm(ctx, intent)
	}
	return s.conclude(ctx, intent, err)
}

// confirm pays an unconfirmed intent.
func (s *step) confirm(ctx context.Context, intent payment.Object) payment.Outcome {
	sent := s.send(ctx, s.call(payment.KeySend, intent.Ref), time.Time{})
	switch {
	case sent.err == nil:
		answer, err := s.current(ctx, sent.answer)
		return s.conclude(ctx, answer, err)

	case errors.Is(sent.err, errCalledOff):
		return s.conclude(ctx, intent, nil)

	case sent.first && provider.Explain(sent.err).Disconnected:
		// The intent can no longer be read or canceled, but this call did not run.
		return s.retryUnsent(sent.err, true)

	case is(sent.err, provider.Refused):
		// The refusal may only mean that an earlier send has paid the intent.
		latest, err := s.read(ctx, intent.Ref)
		if err == nil && latest.State == payment.StateUnconfirmed {
			return s.cancelIntent(ctx, latest, providerError(sent.err).Failure)
		}
		return s.conclude(ctx, latest, err)

	case is(sent.err, provider.KeyMismatch):
		// The key was used with other parameters, as an earlier release sent them.
		// The intent can be paid only once under any key.
		return nextKey(providerError(sent.err))
	}
	return s.retryUnsent(sent.err, sent.leftUnsent())
}

// conclude reports the intent as it stands, unless the charge must end unpaid.
// Then it cancels the intent first, since even a declined one can still be paid.
func (s *step) conclude(ctx context.Context, intent payment.Object, err error) payment.Outcome {
	if err != nil {
		return s.retry(err)
	}
	if reason, abandon := s.p.Abandons(intent, s.store.Now()); abandon {
		return s.cancelIntent(ctx, intent, reason)
	}
	return payment.Observed{Object: intent}
}

// cancelIntent makes sure that an intent is never paid. The payer, or a send that
// was in doubt, may get there first, and then the charge succeeds after all.
func (s *step) cancelIntent(ctx context.Context, intent payment.Object, reason payment.Failure) payment.Outcome {
	if err := s.record(ctx, payment.Canceling{IntentRef: intent.Ref, Reason: reason}); err != nil {
		return s.retry(err)
	}
	canceled, cancelErr := gated(ctx, s, provider.CancelIntent, func() (payment.Object, error) {
		return s.provider.CancelIntent(ctx, s.call(payment.KeyCancelIntent, intent.Ref))
	})
	if !is(cancelErr, provider.Refused) && !is(cancelErr, provider.KeyMismatch) {
		return s.observe(canceled, cancelErr)
	}

	latest, err := s.read(ctx, intent.Ref)
	if err != nil {
		return s.retry(err)
	}
	if _, abandon := s.p.Abandons(latest, s.store.Now()); abandon {
		// The key would replay this refusal all day, and canceling twice is harmless.
		return nextKey(providerError(cancelErr))
	}
	return payment.Observed{Object: latest}
}
