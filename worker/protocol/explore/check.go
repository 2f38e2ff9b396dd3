package explore

import (
	"slices"

	"github.com/payonce/payonce/internal/payment"
)

// breach is a way to break the promise.
type breach string

const (
	paidTwice          breach = "paid twice"
	referencePaidTwice breach = "unique reference paid twice"
	unpaidButPaid      breach = "failed or canceled, but paid"
	unpaidButPayable   breach = "failed or canceled, but still payable"
	paidAfterUnpaid    breach = "paid after the client saw it fail"
	succeededButUnpaid breach = "succeeded, but not paid as asked"
	falseAlarm         breach = "a loss is proved, but nothing was lost"
	cannotFinish       breach = "cannot finish"
)

// check compares each payment with what is true at Stripe. It returns the first
// breach, or "".
func (e *explorer) check(w *world) (slot, breach) {
	referencePaid := false
	for i, o := range e.orders {
		s := slot(i)
		if b := w.check(s, o.request.Kind); b != "" {
			return s, b
		}
		if o.request.UniqueReference && w.timesPaid(s) > 0 {
			if referencePaid {
				return s, referencePaidTwice
			}
			referencePaid = true
		}
	}
	return w.checkAlarm()
}

func (w *world) check(s slot, kind payment.Kind) breach {
	p := w.db.payments[s]
	unpaid := p != nil && w.finallyUnpaid(s)
	switch {
	case w.timesPaid(s) > 1:
		return paidTwice
	case unpaid && w.tookEffect(s, kind, termsOf(p.Params)):
		return unpaidButPaid
	case slices.ContainsFunc(w.clients[s].toldUnpaid, func(asked terms) bool { return w.tookEffect(s, kind, asked) }):
		return paidAfterUnpaid
	case unpaid && kind == payment.Charge && w.payable(p.ProviderRef):
		return unpaidButPayable
	case p != nil && (p.Status == payment.Succeeded || p.Status == payment.Authorized) && !w.paidAsAsked(s, &p.Payment):
		return succeededButUnpaid
	}
	return ""
}

// checkAlarm asks what catching up would conclude if the database restarted now.
func (w *world) checkAlarm() (slot, breach) {
	if w.restored {
		return 0, ""
	}
	for _, o := range w.stripe.objects {
		record, ours := o.captureRecord()
		if !ours || !record.ProvesLoss(w.payment(record.PaymentID)) {
			record, ours = payment.RecordOf(deployment, o.kind, o.view())
		}
		if ours && !w.stripe.shutsOut(o.account) && record.ProvesLoss(w.payment(record.PaymentID)) {
			return slotOf(record.PaymentID), falseAlarm
		}
	}
	return 0, ""
}

// finallyUnpaid leaves out a verdict that an overdue call may yet overrule. Such a
// payment must instead come right in [explorer.stuck].
func (w *world) finallyUnpaid(s slot) bool {
	p := w.db.payments[s]
	return p.Status.Unpaid() && (p.Verdict == "" || !w.clients[s].overdue) && !w.failedUnseen(&p.Payment)
}

// timesPaid counts an order's objects whose money has moved, is held or may yet move.
func (w *world) timesPaid(s slot) (count int) {
	for _, o := range w.stripe.objects {
		if o.owner == s && o.state.Live() && (!o.byHand() || w.clients[s].paidByHand) {
			count++
		}
	}
	return count
}

// tookEffect reports whether a call of ours has done what a request asked for, or is doing it.
func (w *world) tookEffect(s slot, kind payment.Kind, asked terms) bool {
	return slices.ContainsFunc(w.stripe.objects, func(o object) bool {
		if kind == payment.Capture || kind == payment.Cancellation {
			return o.actedOnBy == s && o.captured == asked.amount
		}
		return o.owner == s && !o.byHand() && o.state.Live() && o.terms == asked
	})
}

func (w *world) payable(intentRef string) bool {
	intent := w.stripe.object(intentRef)
	return intent != nil && intent.awaitsConfirmation()
}

// paidAsAsked reports whether Stripe bears out a success. It allows for what can
// follow one before any worker hears of it: a return, or the end of a hold.
func (w *world) paidAsAsked(s slot, p *payment.Payment) bool {
	asked := termsOf(p.Params)
	if target := w.targetOf(p); p.Kind == payment.Cancellation && p.TargetKind != "" {
		return !w.tookEffect(slotOf(p.TargetID), p.TargetKind, termsOf(target.Params))
	}
	if p.Kind == payment.Cancellation {
		return w.timesPaid(chargeSlot) == 0 && !w.payable(p.ProviderRef)
	}
	return slices.ContainsFunc(w.stripe.objects, func(o object) bool {
		switch {
		case p.Kind == payment.Capture:
			ownOrByHand := o.actedOnBy == s || o.actedOnBy == chargeSlot
			return o.owner == chargeSlot && o.state == payment.StateSucceeded && o.captured == asked.amount && ownOrByHand
		case o.owner != s || o.terms != asked || o.account != homeOf(p):
			return false
		case p.Status == payment.Authorized:
			return o.wasHeld
		case p.Kind == payment.Charge:
			return o.state == payment.StateSucceeded && o.captured == p.AmountCaptured
		}
		return o.state == payment.StateSucceeded || o.returned
	})
}
