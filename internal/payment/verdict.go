package payment

import (
	"cmp"
	"errors"
	"fmt"
	"time"
)

// An operator has two ways to settle a stuck payment, and a worker checks both
// with the provider. They can rule that it failed, which is a verdict. Or they
// can offer the provider's record of it. Nobody can simply declare a success.

// MaxKeyWindow leaves an hour of the 24 for which Stripe keeps a key.
const MaxKeyWindow = 23 * time.Hour

// KeySlack is how much longer than the key window the provider really keeps a
// key, and so how long a call made at the window's end is given to finish.
func KeySlack(keyWindow time.Duration) time.Duration { return min(keyWindow, time.Hour) }

// OperatorFailure is the reason given for a payment that an operator failed.
func OperatorFailure() Failure {
	return Failure{Code: OperatorResolved, Message: "An operator resolved it as failed."}
}

// RequestFailure asks for an open payment to end as failed. A worker asks the
// provider once more first, and the provider's word comes before the operator's.
func (p *Payment) RequestFailure(keyWindow time.Duration, now time.Time) error {
	if !p.Status.Open() {
		return fmt.Errorf("cannot resolve this payment: it is already %s", p.Status)
	}
	allowedAt := p.SentAt.Add(keyWindow)
	if p.Status == Unknown && p.Kind.Rules().Protocol != OwnIntent && now.Before(allowedAt) {
		return fmt.Errorf("cannot resolve this payment as failed before %s: until then the provider may still carry it out",
			allowedAt.UTC().Format(time.RFC3339))
	}
	if p.Verdict != Failed {
		p.Verdict, p.VerdictAt = Failed, now
	}
	p.OfferedRef = ""
	// A new job, so that the provider is asked after the verdict, not before.
	p.enqueue(now)
	return nil
}

// OfferRecord asks a worker to settle the payment by one of the provider's
// objects, if that turns out to be the payment's own or to do what it asks.
func (p *Payment) OfferRecord(ref string, now time.Time) error {
	switch {
	case ref == "":
		return fmt.Errorf("cannot resolve this payment: name the provider's id for the %s", p.Kind)
	case !p.Status.Open() && p.Verdict == "":
		return fmt.Errorf("cannot resolve this payment: it is already %s", p.Status)
	case p.ProviderRef == ref:
	case p.ProviderRef != "":
		return fmt.Errorf("cannot resolve this payment by another record: its own is %s", p.ProviderRef)
	case p.Status.Open() && p.Failure != Failure{}:
		return errors.New("cannot resolve this payment by a record: the provider has refused it")
	case p.Kind.Rules().Protocol != SingleCall:
		return fmt.Errorf("cannot resolve a %s by a record: only the charge's own intent decides it", p.Kind)
	default:
		p.OfferedRef = ref
	}
	p.enqueue(now)
	return nil
}

// Objection says why an offered object cannot settle the payment, or is empty if
// it can. charge is the payment that p names, if any.
func (p *Payment) Objection(offered Object, charge *Payment) string {
	switch {
	case offered.PaymentID == p.ID && p.MadeFor(offered):
		return ""
	case !offered.PaymentID.IsZero():
		return "it was made for another request"
	case offered.Amount != p.Amount || offered.Currency != p.Currency:
		return "it is for " + FormatAmount(offered.Amount, offered.Currency)
	case p.Kind == Refund && offered.ChargeRef != charge.ProviderRef:
		return "it refunds another charge"
	case p.Destination != "" && offered.Destination != p.Destination:
		return "it has another destination"
	case !offered.State.Live():
		return "it moved no money"
	}
	return ""
}

// VerdictDue is when a requested verdict may take effect, or zero if it need not
// wait. Failing a payment waits until no send of it can still be running. A
// charge has its intent canceled instead.
func (p *Payment) VerdictDue(keyWindow time.Duration) time.Time {
	protocol, wait := p.Kind.Rules().Protocol, keyWindow+KeySlack(keyWindow)
	switch {
	case p.Verdict != Failed, !p.Status.Open(), !p.Sent(), protocol == OwnIntent:
		return time.Time{}
	case p.Failure != Failure{}:
		// The provider has refused it for good.
		return time.Time{}
	case protocol == ChargeIntent && p.VerdictAt.IsZero():
		// The first release's console stores no time for a verdict but this.
		return p.StatusAt.Add(wait)
	case protocol == ChargeIntent:
		// It was sent again and again until the verdict.
		return p.VerdictAt.Add(wait)
	}
	return p.SentAt.Add(wait)
}

// OperatorFailed carries out a verdict, after the provider showed no sign of the
// payment and no send of it can still be running.
type OperatorFailed struct{}

func (OperatorFailed) apply(p *Payment, now time.Time) {
	if p.Status.Open() && p.Verdict == Failed {
		p.setStatus(Failed, OperatorFailure(), "", now)
		// The verdict stands, to be checked, only if the provider could still contradict
		// it. A charge's intent now belongs to whichever capture or cancellation comes next, and names only a capture.
		// One that looks unsent may have been paid, if its connected account could not be read after a restore.
		if !p.Sent() && p.ConnectedAccount == "" || p.Kind == Cancellation || p.Kind == Capture && !p.Labeled {
			p.Verdict = ""
		}
	}
	p.Attempts = 0
	p.release(now, p.nextLook(now, p.nextPoll(now)))
}

// MarkFound makes a mark of failure from before a restore into a verdict, so that
// the payment is sent no more and fails once no send of it can still be running.
type MarkFound struct{}

func (MarkFound) apply(p *Payment, now time.Time) {
	if p.Status.Open() {
		p.Verdict, p.VerdictAt = Failed, now
	}
	p.doubt(now)
	p.release(now, p.nextLook(now, now))
}

// OfferDeclined ends an operator's offer of a record that is not the payment's.
type OfferDeclined struct {
	// Reason is a [Payment.Objection] or the like.
	Reason string
}

func (o OfferDeclined) apply(p *Payment, now time.Time) {
	p.record(EventVerdictDropped, "The operator's record, "+p.OfferedRef+", does not settle this payment: "+o.Reason+".", "", now)
	p.OfferedRef = ""
	p.release(now, p.nextLook(now, now))
}

// answersVerdict reports whether an object, which implies a status, settles a standing verdict.
// A capture that has failed no longer has the intent to itself, so only its own success counts.
func (p *Payment) answersVerdict(object Object, status Status) bool {
	if p.Kind == Capture && !status.Unpaid() {
		return status == Succeeded && object.CapturedBy == p.ID
	}
	return status != ""
}

// overruleVerdict puts the provider's word in the place of a standing verdict,
// even if that reopens the payment.
func (p *Payment) overruleVerdict(object Object, status Status, now time.Time) {
	if status.Unpaid() != p.Verdict.Unpaid() {
		p.record(EventVerdictOverridden, "An operator resolved it as "+string(p.Verdict)+
			", but the provider reports it "+string(status)+".", object.RequestID, now)
	}
	p.ProviderRef, p.Verdict = cmp.Or(object.Ref, p.ProviderRef), ""
}

// dropVerdict forgets a requested verdict, because the provider has answered.
func (p *Payment) dropVerdict(now time.Time) {
	if p.Verdict != "" && p.Failure.Code != OperatorResolved {
		p.record(EventVerdictDropped, "The provider's answer takes the place of the operator's verdict, "+string(p.Verdict)+".", "", now)
	}
	p.Verdict = ""
}

// RefUse is what other payments have to do with one of the provider's objects.
type RefUse struct {
	// Owned means that it is the record of one, which a restore may have erased.
	Owned bool
	// Offered means that an operator has offered it for one, and no worker has decided yet.
	Offered bool
}
