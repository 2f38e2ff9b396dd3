package payment

import (
	"cmp"
	"time"
)

// observe brings the payment into line with the provider's object, as far as
// its status may still change.
func (p *Payment) observe(object Object, now time.Time) {
	status, failure := p.reading(object)
	switch {
	case p.Status.Open():
		if status == "" {
			p.doubt(now)
			return
		}
		p.dropVerdict(now)
	case p.Verdict != "":
		if !p.answersVerdict(object, status) {
			return
		}
		p.overruleVerdict(object, status, now)
	case p.Status == Authorized && (status == Succeeded || status == Canceled):
	case p.Status == Succeeded && status == Failed && p.Kind.Rules().Returnable:
		failure.Code = Returned
	default:
		return
	}
	p.adopt(object, status, now)
	p.setStatus(status, failure, object.RequestID, now)
}

// reading is the status that an object implies, or "" if it implies none.
func (p *Payment) reading(object Object) (Status, Failure) {
	rules := p.Kind.Rules()
	if rules.Protocol == ChargeIntent {
		return p.intentReading(rules.Goal, object)
	}
	switch object.State {
	case StateRequiresAction:
		return RequiresAction, Failure{}
	case StateProcessing:
		return Processing, Failure{}
	case StateHeld:
		return Authorized, Failure{}
	case StateSucceeded:
		return Succeeded, Failure{}
	case StateFailed:
		return Failed, cmp.Or(object.Failure, rejected("The provider reports that it failed."))
	case StateCanceled:
		if p.Failure != (Failure{}) {
			return Failed, p.Failure
		}
		return Canceled, Failure{}
	case StateUnconfirmed, StateDeclined:
		// The intent can still be paid, so the charge has not failed.
	}
	return "", Failure{}
}

// intentReading decides a capture or a cancellation by its charge's intent.
func (p *Payment) intentReading(goal State, intent Object) (Status, Failure) {
	switch {
	case intent.State == StateCanceled:
		return afterCanceledIntent(goal)
	case goal == StateCanceled && intent.State == StateSucceeded:
		return Failed, rejected("The charge was paid before it could be canceled. Refund it instead.")
	case goal == StateCanceled:
		return "", Failure{}
	case intent.State == StateSucceeded && intent.AmountCaptured != p.Amount:
		return Failed, rejected("The charge had already been captured, for " + FormatAmount(intent.AmountCaptured, p.Currency) + ".")
	case intent.State == StateSucceeded && p.Labeled && !intent.CapturedBy.IsZero() && intent.CapturedBy != p.ID:
		// A restore erased that capture, and its key must still get the success.
		return Failed, rejected("The charge had already been captured, under another key.")
	case intent.State == StateSucceeded:
		return Succeeded, Failure{}
	case intent.State.lostHold():
		return Failed, cmp.Or(intent.Failure, rejected("The provider no longer holds the money."))
	case intent.State == StateProcessing:
		return Processing, Failure{}
	}
	return "", Failure{}
}

// afterCanceledIntent is how a capture or a cancellation ends once the intent is canceled.
func afterCanceledIntent(goal State) (Status, Failure) {
	if goal == StateCanceled {
		return Succeeded, Failure{}
	}
	return Failed, rejected("The hold had lapsed or been canceled.")
}

func rejected(message string) Failure { return Failure{Code: Rejected, Message: message} }

// adopt copies the provider's facts. Its amount can differ from ours if a refund
// of "what is left" was erased by a restore, and less seemed refunded at its repeat.
func (p *Payment) adopt(object Object, status Status, now time.Time) {
	p.ProviderRef, p.OfferedRef = cmp.Or(object.Ref, p.ProviderRef), ""
	if status == RequiresAction {
		p.Action = p.actionFor(object.Action, now)
	}
	protocol := p.Kind.Rules().Protocol
	if protocol == OwnIntent {
		// Refunds exceed the provider's figure only after a mistaken verdict.
		p.AmountCaptured, p.FundsRef = max(object.AmountCaptured, p.AmountReserved), object.FundsRef
	}
	if protocol != ChargeIntent && !status.Unpaid() {
		p.Amount, p.Currency = cmp.Or(object.Amount, p.Amount), cmp.Or(object.Currency, p.Currency)
	}
}

func (p *Payment) setStatus(status Status, failure Failure, requestID string, now time.Time) {
	if status == p.Status {
		return
	}
	var reason CancellationReason
	switch {
	case status == Failed && failure.Code == calledOff:
		status, reason, failure = Canceled, CancellationReason(failure.Message), Failure{}
	case status == Canceled:
		reason = p.cancellationReasonAt(now)
	}
	p.Status, p.Failure, p.CancellationReason, p.StatusAt, p.UpdatedAt = status, failure, reason, now, now
	if status != RequiresAction {
		p.Action = Action{}
	}
	if !status.Open() && p.FinishedAt.IsZero() {
		p.FinishedAt = now
	}
	if status.Unpaid() {
		p.HoldsReference, p.OfferedRef = false, ""
	}
	p.record(EventStatusChanged, failure.Message, requestID, now)
}

// doubt marks a payment whose job is ending with a send still unanswered.
func (p *Payment) doubt(now time.Time) {
	if p.Status == Pending && p.Sent() && p.Failure == (Failure{}) {
		p.setStatus(Unknown, Failure{}, "", now)
	}
}

// unsend takes back a send that certainly did not run. A payment that has left
// Pending has had some other send.
func (p *Payment) unsend() {
	if p.Status == Pending {
		p.SentAt, p.SendTakenBack = time.Time{}, true
	}
}

// keepIntent stores a charge's intent once. Its keys start a new sequence.
func (p *Payment) keepIntent(ref string) {
	if p.ProviderRef == "" && p.Kind.Rules().Protocol == OwnIntent {
		p.ProviderRef, p.KeyGeneration = ref, 0
	}
}

// follow carries a change in a capture, cancellation, refund or reversal over to
// its target, p.
func (p *Payment) follow(before, after *Payment, outcome Outcome, now time.Time) {
	rules := after.Kind.Rules()
	if rules.Reserves {
		// The bounds bite only when the provider overrules an operator or
		// reveals what a restore erased, and that must always be recordable.
		refunded := p.AmountRefunded + after.amountIf(after.Status == Succeeded) - before.amountIf(before.Status == Succeeded)
		reserved := p.AmountReserved + after.amountIf(!after.Status.Unpaid()) - before.amountIf(!before.Status.Unpaid())
		p.AmountRefunded = min(max(refunded, 0), p.Paid())
		p.AmountReserved = min(max(reserved, p.AmountRefunded), p.Paid())
		p.Outside = p.Outside.without(after)
	}
	if rules.Protocol != ChargeIntent {
		return
	}
	if after.Status.Unpaid() && p.CaptureOrCancellation == after.ID {
		p.CaptureOrCancellation = ID{}
	}
	if before.Status.Unpaid() && after.Status == Succeeded {
		p.CaptureOrCancellation = after.ID
	}
	seen, ok := outcome.(Observed)
	switch {
	case !ok, !p.CanChange():
	case seen.State == StateSucceeded, seen.State == StateCanceled:
		p.leap()
		seen.apply(p, now)
	case p.Status == Authorized && seen.State.lostHold():
		// The charge's own job cancels the intent.
		p.Recheck(now)
	}
}

func (p *Payment) amountIf(counts bool) int64 {
	if counts {
		return p.Amount
	}
	return 0
}
