package explore

import (
	"context"
	"time"

	"github.com/payonce/payonce/internal/payment"
	"github.com/payonce/payonce/provider"
	"github.com/payonce/payonce/worker/protocol"
)

// This file stands for worker/connected.go and catchup.Reader.ReadConnected, which need
// Postgres. Their passes through the lists are moves of their own: see [explorer.readings].

// The requests of a connected account's first use.
type (
	readFirstUse struct{ account account }
	addLists     struct {
		account account
		from    int
	}
	setMarked struct{ account account }
)

// firstUse is what is left to do before a connected account's lists can be read.
type firstUse struct {
	isNew, unmarked bool
	// from is the time, as a count of Stripe's objects, at which the account was new.
	from int
}

func (w *world) firstUseFor(p *payment.Payment) firstUse {
	switch _, due := w.db.recovery.stageOf(p); {
	case !due:
		return firstUse{}
	case !w.db.recovery.lists[homeOf(p)].exist():
		return firstUse{isNew: true, from: len(w.stripe.objects)}
	}
	return firstUse{unmarked: !w.db.recovery.lists[homeOf(p)].marked}
}

// addLists leaves an account that has lists as it is, unless it is news that they are marked.
func (w *world) addLists(a account, from int, marked bool) {
	switch l := w.db.recovery.lists[a]; {
	case !l.exist():
		w.editRecovery(func(r *recovered) { r.lists[a] = lists{stage: payment.Behind, marked: marked, awaited: marked} })
		w.db.readFrom[a] = from
	case marked && !l.marked:
		w.editRecovery(func(r *recovered) { r.lists[a].marked, r.lists[a].awaited = true, true })
	}
}

func (w *world) setMarked(a account) {
	w.editRecovery(func(r *recovered) { r.lists[a].marked = r.lists[a].exist() })
}

// useConnected comes before the protocols in a job. It returns the outcome for a payment
// that cannot go on, or nil.
func (r *replay) useConnected(ctx context.Context, store protocol.Store, adapter provider.Provider, p *payment.Payment) payment.Outcome {
	if p.ConnectedAccount == "" || !p.Status.Open() {
		return nil
	}
	seller := homeOf(p)
	left := r.ask(readFirstUse{seller}).firstUse
	if left.isNew {
		switch _, err := adapter.List(ctx, provider.Query{Kind: payment.Charge, ConnectedAccount: p.ConnectedAccount, From: r.Now()}); {
		case err == nil:
			left = r.ask(addLists{seller, left.from}).firstUse
		case !provider.Explain(err).Disconnected:
			return payment.CallFailed{}
		default:
			if *p, err = store.Record(ctx, payment.Failing{Reason: payment.Failure{Code: payment.Rejected}}); err != nil {
				return payment.Postponed{For: time.Second}
			}
		}
	}
	if left.unmarked {
		if adapter.Mark(ctx, provider.Call{}, payment.Mark{ConnectedAccount: p.ConnectedAccount}) != nil {
			return payment.CallFailed{}
		}
		r.ask(setMarked{seller})
	}
	return nil
}

// disconnects lets the first seller leave, for good.
func (e *explorer) disconnects(w *world) []move {
	if w.left.disconnects == 0 {
		return nil
	}
	next := w.clone()
	next.left.disconnects--
	next.stripe.sellerGone = true
	return []move{{next, says("Seller A disconnects.")}}
}

// failedUnseen reports whether an operator has failed a payment whose seller has left.
// Nothing can be asked there, so their word may be wrong.
func (w *world) failedUnseen(p *payment.Payment) bool {
	return p.Failure.Code == payment.OperatorResolved && w.stripe.shutsOut(homeOf(p))
}
