package payment

import (
	"errors"
	"math/rand/v2"
	"time"
)

// ErrStale means that another job has taken the payment over.
var ErrStale = errors.New("the payment has passed to another job")

// Outcome is something that a worker has learned or is about to do. [Sized], [Sending],
// [Canceling], [Failing] and [Barring] keep the job going; every other outcome ends it.
type Outcome interface {
	apply(p *Payment, now time.Time)
}

// Apply is the transition function: the only way in which a status changes.
// version is the one that the worker holds, and target is the payment that p
// names, or nil. It returns [ErrStale], having changed nothing, if the worker
// has been fenced.
func Apply(p, target *Payment, version int64, outcome Outcome, now time.Time) error {
	if p.Version != version || !p.Queued {
		return ErrStale
	}
	before := *p
	p.leap()
	outcome.apply(p, now)
	if target != nil {
		target.follow(&before, p, outcome, now)
	}
	return nil
}

// MinLeap is the least by which accepting a payment or applying an outcome raises its version.
const MinLeap = 1 << 8

// leap raises the version by a random amount. A restore rewinds versions, and a job
// that outlives it must not meet its own again on a payment with another history.
func (p *Payment) leap() {
	p.Version += MinLeap + rand.Int64N(1<<32) //nolint:gosec // Versions need no secrecy.
}

// Sized is recorded when a worker has learned the currency of an outside charge, and
// the amount to refund of it. Every send of the refund then has those.
type Sized struct {
	Amount   int64
	Currency string
}

func (o Sized) apply(p *Payment, _ time.Time) {
	if p.Currency == "" {
		p.Amount, p.Currency = o.Amount, o.Currency
	}
}

// Sending is recorded before every call that can move money. A payment that is
// called off stays unsent, though a charge keeps its intent's reference.
type Sending struct {
	// IntentRef is the one intent that a charge will ever confirm.
	IntentRef string
}

func (o Sending) apply(p *Payment, now time.Time) {
	p.keepIntent(o.IntentRef)
	p.dropVerdict(now)
	if !p.Sent() && p.CalledOff(now) == "" {
		p.SentAt = now
	}
}

// Canceling is recorded before a charge's intent is canceled, because canceling
// erases the reason. With no reason the charge ends canceled, not failed.
type Canceling struct {
	IntentRef string
	Reason    Failure
}

func (o Canceling) apply(p *Payment, _ time.Time) {
	p.keepIntent(o.IntentRef)
	if p.Failure == (Failure{}) {
		p.Failure = o.Reason
	}
}

// Failing is recorded before a [Mark] is left. From then on the payment is never sent.
type Failing struct{ Reason Failure }

func (o Failing) apply(p *Payment, _ time.Time) { p.Failure = o.Reason }

// Observed is the provider's object as it is now.
type Observed struct{ Object }

func (o Observed) apply(p *Payment, now time.Time) {
	p.observe(o.Object, now)
	p.Attempts, p.Routine = 0, p.Status != Pending && p.Status != Unknown || p.longInDoubt(now)
	p.release(now, p.nextLook(now, p.nextPoll(now)))
}

// TargetUnpaid ends a capture or a cancellation whose target has failed or been
// canceled. The provider need not be asked, since that is final.
type TargetUnpaid struct {
	// IntentRef is the target's intent, if it had one.
	IntentRef string
}

func (o TargetUnpaid) apply(p *Payment, now time.Time) {
	if p.Status.Open() {
		p.dropVerdict(now)
		p.ProviderRef = o.IntentRef
		status, failure := afterCanceledIntent(p.Kind.Rules().Goal)
		p.setStatus(status, failure, "", now)
	}
	if p.Kind == Capture && p.Verdict == Failed {
		// The provider has borne it out.
		p.Verdict = ""
	}
	p.release(now, p.nextPoll(now))
}

// Refused is a definite refusal, with no earlier send in doubt. A charge that
// has an intent cannot fail this way, since the intent could still be paid.
type Refused struct {
	Failure   Failure
	RequestID string
}

func (o Refused) apply(p *Payment, now time.Time) {
	if p.Status.Open() && (p.Kind.Rules().Protocol != OwnIntent || p.ProviderRef == "") {
		if o.Failure.Code == OperatorResolved {
			// A mark has brought the verdict back from before a restore.
			p.Verdict = Failed
			OperatorFailed{}.apply(p, now)
			return
		}
		p.dropVerdict(now)
		p.setStatus(Failed, o.Failure, o.RequestID, now)
	}
	p.release(now, p.nextLook(now, p.nextPoll(now)))
}

// CallFailed is a call that settled nothing. The payment is tried again.
type CallFailed struct {
	Detail    string
	RequestID string
	// Unsent takes back the payment's only send, which the provider did not run.
	Unsent bool
	// KeySpent moves on from a provider key that will never answer usefully.
	KeySpent bool
	// Disconnected means that the payment's connected account no longer lets us in.
	Disconnected bool
}

func (o CallFailed) apply(p *Payment, now time.Time) {
	p.recordFailure(o.Detail, o.RequestID, now)
	if o.Unsent {
		p.unsend()
	}
	if o.KeySpent {
		p.KeyGeneration++
	}
	p.doubt(now)
	p.Routine = p.Routine || p.longInDoubt(now)
	p.release(now, p.nextLook(now, p.nextRetry(now)))
	p.Attempts++
}

// NotFound means that the provider answered, and shows no sign of the payment.
// That proves nothing.
type NotFound struct {
	// Detail and RequestID describe the failed call that led to asking, if any.
	Detail    string
	RequestID string
	// VerdictDue is set if a requested verdict may not take effect until then.
	VerdictDue time.Time
}

func (o NotFound) apply(p *Payment, now time.Time) {
	if o.Detail != "" {
		p.recordFailure(o.Detail, o.RequestID, now)
	}
	p.doubt(now)
	p.Attempts, p.Routine = 0, o.VerdictDue.IsZero()
	due := p.nextLook(now, p.nextPoll(now))
	if !o.VerdictDue.IsZero() && o.VerdictDue.Before(due) {
		due = o.VerdictDue
	}
	p.release(now, due)
}

// Postponed ends a job that cannot act yet.
type Postponed struct {
	For time.Duration
	// Cause is for the log, and may be nil.
	Cause error
	// Unsent takes back the payment's only send, which never left the process.
	Unsent bool
	// Interrupted means that the worker is stopping.
	Interrupted bool
	// Overflow moves the payment to its account's backlog.
	Overflow bool
	// Pause, if set, stopped the send of a job that had asked the provider first. The next
	// look is then a routine one, or comes when that pause is lifted.
	Pause PauseID
}

func (o Postponed) apply(p *Payment, now time.Time) {
	if o.Unsent {
		p.unsend()
	}
	p.doubt(now)
	p.Routine, p.Overflow = p.Routine || p.longInDoubt(now), p.Overflow || o.Overflow
	if o.Pause != (PauseID{}) {
		p.release(now, p.nextLook(now, p.nextPoll(now)))
		p.PausedBy = o.Pause
		return
	}
	p.release(now, now.Add(o.For))
	p.Interrupted = o.Interrupted
}
