package worker

import (
	"context"

	"github.com/payonce/payonce/internal/payment"
	"github.com/payonce/payonce/provider"
)

// runSingle settles a refund, a payout or a transfer. Nothing but the
// provider's memory of our key keeps one from being made twice, so it is sent
// under one key only, and only while that memory can be trusted. After that it
// is looked up, for as long as it takes.
func (r *run) runSingle(ctx context.Context) (payment.Outcome, error) {
	if r.p.ProviderRef != "" {
		return observed(r.read(ctx, r.p.ProviderRef))
	}
	if r.p.Step > 0 || r.p.Verdict != "" || !r.p.Status.Open() || r.pastKeyWindow(r.store.Now()) {
		asked := r.store.Now()
		object, found, err := r.find(ctx, asked)
		if found {
			return observed(object, err)
		}
		return r.unseen(ctx, asked, err)
	}
	if object, found, err := r.findForgotten(ctx); found || err != nil {
		return observed(object, err)
	}

	object, err := r.send(ctx, r.charge.ProviderRef)
	switch {
	case err == nil:
		return observed(r.current(ctx, object))
	case is(err, provider.Refused):
		return r.afterRefusal(ctx, provider.Explain(err))
	case is(err, provider.KeyMismatch):
		// Something that a restore erased has used the key.
		failed := provider.Explain(err)
		return payment.CallFailed{Detail: failed.Message, RequestID: failed.RequestID, KeySpent: true}, nil
	}
	return nil, err
}

// afterRefusal looks the payment up unless the refusal is its key's own answer.
// Any other says nothing about a send that is in doubt or that a restore erased.
func (r *run) afterRefusal(ctx context.Context, refusal *provider.Error) (payment.Outcome, error) {
	if !refusal.Conclusive {
		r.unsent = r.onlySend
		if object, found, err := r.find(ctx, r.store.Now()); found || err != nil {
			return observed(object, err)
		}
	}
	if r.definite(refusal) {
		return refused(refusal), nil
	}
	return notFound(refusal), nil
}
