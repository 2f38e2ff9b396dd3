package protocol

import (
	"context"

	"github.com/payonce/payonce/internal/payment"
	"github.com/payonce/payonce/provider"
)

// A restore can erase a payment that was paid, or make it look unsent. So before
// a payment makes anything at the provider, it consults the records that catching
// up found there (see [payment.Stage]).
//
// Say that order-1001 is paid at 10:05, and the database goes back to 10:00.
// Workers list what the provider has created since 10:00, and keep the intent as a
// record with no payment. The key comes again a month later, when the provider has
// long forgotten it. It gives the same payment id, so the payment inherits the
// record, reads the intent, and succeeds without a call that could move money.

// readRecovery reads what the database knows from catching up, and bars the payment
// if its run turns out to be canceled. It fails while the database is behind.
func (s *step) readRecovery(ctx context.Context) (err error) {
	s.recovery, err = s.store.Recovery(ctx, &s.p)
	switch {
	case err != nil:
		return err
	case s.recovery.Stage == payment.Behind:
		return errCatchingUp
	case s.recovery.Run.Canceled && s.p.Unsent() && !s.p.Barred() && !s.p.WasSentBefore(s.recovery.Records):
		return s.record(ctx, payment.Barring{})
	}
	return nil
}

// checkRecovery fails if the database may have been restored, or the payment's run
// canceled, since [step.readRecovery].
//
// Say that a worker stalls, and another takes its payout over and fails it. A
// failover erases all that, so the first worker holds the payout again and its
// commit goes through. It must not act on it before the records have been read anew.
func (s *step) checkRecovery(ctx context.Context) error {
	if s.recovery.Stage == "" {
		return nil
	}
	latest, err := s.store.Recovery(ctx, &s.p)
	switch {
	case err != nil:
		return err
	case latest.Stage == payment.Behind, !latest.NoticedAt.Equal(s.recovery.NoticedAt):
		return errCatchingUp
	case latest.Run.Canceled && !s.recovery.Run.Canceled:
		return errRunCanceled
	}
	return nil
}

// erasedSendMayLand reports whether a send that a restore erased may be missing
// from the records. Nothing may then fail for want of a record.
func (s *step) erasedSendMayLand() bool { return s.recovery.Stage != payment.Complete }

// mayLackRecord reports whether catching up could have missed an erased send for good.
// It finds reversals only in the provider's events, which can be late and last 30 days.
// So an unsent one is always looked for under its transfer, also before it fails.
func (s *step) mayLackRecord() bool { return s.p.Kind == payment.Reversal && !s.p.Sent() }

// inheritance is what the provider's records say about a payment.
type inheritance struct {
	// object is the payment's own record as it is now, or zero if it has none.
	object payment.Object
	// failure, if set, is how the payment must end. marked means that the provider
	// already holds what it would take to decide so again.
	failure payment.Failure
	marked  bool
	// keyReused means that an erased request under the same key made something.
	keyReused bool
}

func (i inheritance) hasObject() bool { return i.object.Ref != "" }

func (i inheritance) hasFailure() bool { return i.failure != payment.Failure{} }

// inherit weighs the records under the payment's id and reference. committed is
// the intent that a charge already has, or zero.
func (s *step) inherit(ctx context.Context, committed payment.Object) (inheritance, error) {
	own, err := s.readOwnRecords(ctx, committed)
	if err != nil {
		return inheritance{}, err
	}

	result := inheritance{keyReused: own.keyReused}
	switch {
	case own.best.Ref != "" && own.best.State != payment.StateUnconfirmed:
		result.object = own.best
	case own.marked != payment.Failure{}:
		result.failure, result.marked = own.marked, true
	case own.keyReused && !s.p.Sent():
		result.failure, result.marked = payment.KeyReusedFailure(), true
	case own.unconfirmed > 1 && s.erasedSendMayLand():
		// An erased confirmation may be on its way to any of them.
		return inheritance{}, errCatchingUp
	default:
		result.object = own.best
		result.failure, err = s.checkReference(ctx)
	}
	return result, err
}

// ownRecords sums up the records under a payment's id.
type ownRecords struct {
	best        payment.Object
	unconfirmed int
	// marked is the failure that a mark holds.
	marked    payment.Failure
	keyReused bool
}

func (o *ownRecords) add(object payment.Object) {
	if object.State == payment.StateUnconfirmed {
		o.unconfirmed++
	}
	if rank(object.State) > rank(o.best.State) {
		o.best = object
	}
}

func (s *step) readOwnRecords(ctx context.Context, committed payment.Object) (own ownRecords, _ error) {
	own.add(committed)
	for _, record := range s.recovery.Records {
		switch {
		case record.PaymentID != s.p.ID:
			continue
		case record.ForOtherRequest(&s.p):
			own.keyReused = true
			continue
		case record.Ref == "":
			own.marked = record.Failure
			continue
		case record.Ref == committed.Ref:
			continue
		case record.Kind == payment.Capture:
			// Its intent carries the charge's label, and the caller reads it.
			own.add(payment.Object{Ref: record.Ref, State: record.State})
			continue
		}
		if withdrawn, err := s.wasWithdrawn(ctx, record); err != nil {
			return own, err
		} else if withdrawn {
			continue
		}
		object, err := s.read(ctx, record.Ref)
		if err != nil {
			return own, err
		}
		if record.MadeByHand() || s.p.MadeFor(object) && (object.ChargeRef == "" || object.ChargeRef == s.target.ProviderRef) {
			own.add(object)
		} else {
			own.keyReused = true
		}
	}
	return own, nil
}

// wasWithdrawn reports whether a record is the mark of an offer that an operator took
// back, by ruling that the payment failed and settling another with the same object.
func (s *step) wasWithdrawn(ctx context.Context, record payment.Record) (bool, error) {
	if !record.MadeByHand() || s.p.Verdict != payment.Failed {
		return false, nil
	}
	use, err := s.store.RefUse(ctx, record.Ref, s.p.ID)
	// A payment that has an offer of its own must not wait, or two could wait for each other.
	if err == nil && use.Offered && !use.Owned && s.p.OfferedRef == "" {
		return false, errOfferUndecided
	}
	return use.Owned, err
}

// rank prefers the record that moved money, then one that still may, then one
// that was at least tried.
func rank(state payment.State) int {
	switch {
	case state == payment.StateSucceeded:
		return 4
	case state.Live():
		return 3
	case state == payment.StateUnconfirmed:
		return 1
	case state == "":
		return 0
	}
	return 2
}

// checkReference gives a failure if a payment that a restore erased holds the
// unique reference of one that is still unsent.
func (s *step) checkReference(ctx context.Context) (payment.Failure, error) {
	if !s.p.UniqueReference || s.p.Sent() {
		return payment.Failure{}, nil
	}
	// While an erased send is on its way, a single call has no record, and a charge
	// has an unconfirmed intent.
	mayBeTaken := s.p.Kind.Rules().Protocol == payment.SingleCall
	for _, record := range s.recovery.Records {
		if record.PaymentID == s.p.ID || record.Ref == "" {
			continue
		}
		if record.Kind == payment.Reversal {
			// It cannot have failed since, and is read only under its own transfer.
			return payment.ReferenceTakenFailure(record), nil
		}
		at := provider.AddressOf(&s.p, record.Ref)
		at.ConnectedAccount = record.ConnectedAccount
		object, err := s.readAt(ctx, at)
		if is(err, provider.Missing) && record.MadeByHand() && s.p.ConnectedAccount != "" {
			// A mark does not say which connected account has its object.
			object, err = s.read(ctx, record.Ref)
		}
		switch {
		case is(err, provider.Missing):
			// It is on another account, and may well be paid.
			return payment.ReferenceTakenFailure(record), nil
		case err != nil:
			return payment.Failure{}, err
		case object.State.Live():
			return payment.ReferenceTakenFailure(record), nil
		case object.State == payment.StateUnconfirmed:
			mayBeTaken = true
		}
	}
	if mayBeTaken && s.erasedSendMayLand() {
		return payment.Failure{}, errCatchingUp
	}
	return payment.Failure{}, nil
}

// exceedsWhatIsLeft reports whether refunds or reversals that a restore erased leave
// too little of the target for an unsent one. The provider would refuse it too, but
// an error in place of that refusal would leave it unknown.
func (s *step) exceedsWhatIsLeft(ctx context.Context) (bool, error) {
	if erased := s.recovery.ErasedRefunds; !s.p.Kind.Rules().Reserves || s.p.Sent() || erased.Counted == 0 && len(erased.Uncounted) == 0 {
		return false, nil
	}
	left := s.target.Paid() - s.recovery.ErasedRefunds.Counted
	for _, ref := range s.recovery.ErasedRefunds.Uncounted {
		refund, err := s.read(ctx, ref)
		if err != nil {
			return false, err
		}
		if refund.State.Live() {
			left -= refund.Amount
		}
	}
	return s.p.Amount > left, nil
}
