package explore

import (
	"slices"

	"github.com/payonce/payonce/internal/payment"
)

const (
	// calmDays and roundsADay are how long a payment is given to finish.
	calmDays   = 4
	roundsADay = 4
)

// stuck lets an idle world run on with no faults, and returns a payment that still
// does not finish. No webhook comes and no payer acts, since neither is certain.
//
// A single call that left no record at Stripe may stay open, and so may any payment
// whose seller has left. It gets an operator's verdict of failed, which must finish it.
func (e *explorer) stuck(w *world) (slot, bool) {
	s, found := e.unfinished(w)
	if !found {
		return 0, false
	}
	w = w.clone()
	for range calmDays {
		for range roundsADay {
			e.calmRound(w)
			if s, found = e.unfinished(w); !found {
				return 0, false
			}
		}
		w.passTime(keyLifetime)
		for s, p := range e.rows(w) {
			recorded := slices.ContainsFunc(w.stripe.objects, func(o object) bool { return o.owner == s && o.terms == termsOf(p.Params) })
			if p.Kind.Rules().Protocol == payment.SingleCall && !recorded || w.stripe.shutsOut(homeOf(&p)) {
				e.requestFailure(w, s)
			}
		}
	}
	return s, true
}

// calmRound completes catching up, has clients repeat what was paid and erased, has
// Stripe do what it must, and then runs each job that is due to its end.
func (e *explorer) calmRound(w *world) {
	for a := range maxAccounts {
		if w.passDue(a) {
			e.catchUp(w, a, w.db.readFrom[a], payment.Complete)
		}
	}
	if w.db.recovery.Run.Canceled {
		w.markRun()
	}
	for i, o := range e.orders {
		if e.paidAndErased(w, slot(i)) {
			w.accept(slot(i), o.shop, o.request)
		}
	}
	for i, o := range w.stripe.objects {
		if changes, due := o.changes(false); due {
			w.stripe.objects[i] = changes[0].to
		}
	}
	for s, p := range e.rows(w) {
		if p.DueAt.IsZero() {
			continue
		}
		for e.startJob(w, s); len(w.jobs) > 0; {
			e.answerJob(w, 0, w.serve(&w.jobs[0], noFault))
		}
	}
}

// unfinished returns an order whose client does not have its true outcome yet.
func (e *explorer) unfinished(w *world) (slot, bool) {
	for s := range slot(len(e.orders)) {
		switch p := w.db.payments[s]; {
		case e.paidAndErased(w, s):
			return s, true
		case p == nil, w.failedUnseen(&p.Payment):
		case p.Status == payment.Authorized && w.stripe.shutsOut(homeOf(&p.Payment)):
			// Nothing can tell what became of a hold whose seller has left.
		case p.Status.Open(),
			p.Status == payment.Authorized && w.stripe.object(p.ProviderRef).state != payment.StateHeld,
			p.Status.Unpaid() && w.tookEffect(s, p.Kind, termsOf(p.Params)):
			return s, true
		}
	}
	return 0, false
}

func (e *explorer) paidAndErased(w *world, s slot) bool {
	request := e.orders[s].request
	return w.db.payments[s] == nil && request.Kind.Rules().MovesMoney && w.tookEffect(s, request.Kind, termsOf(request.Params))
}
