package reconcile

import (
	"context"

	"github.com/payonce/payonce/internal/ops"
	"github.com/payonce/payonce/internal/payment"
	"github.com/payonce/payonce/provider"
)

// forOtherRequest reports whether an object that carries p's id was made for
// another request under the same key, which a restore erased.
func forOtherRequest(p *payment.Payment, object payment.Object) bool {
	return p.Failure.Code == payment.KeyReused || object.Label != (payment.Label{}) && !p.MadeFor(object)
}

// findErased looks for the money that moved under the key of a payment that failed
// as key_reused. Its records can be of any age, so the period's list may lack them.
func (r *run) findErased(ctx context.Context, p *payment.Payment) ([]ops.Mismatch, error) {
	recovered, err := r.Mismatches.RecoveredObjects(ctx, p.ID)
	if err != nil {
		return nil, err
	}
	var mismatches []ops.Mismatch
	for _, record := range recovered {
		if record.Kind == payment.Reversal || record.Kind == payment.Capture {
			// A reversal can be read only under its transfer, whose own period shows it. A capture's money is its charge's.
			continue
		}
		object, found, err := r.read(ctx, provider.Address{Kind: record.Kind, Ref: record.Ref, ConnectedAccount: record.ConnectedAccount})
		if err != nil {
			return nil, err
		}
		if found && object.State.Live() {
			mismatches = append(mismatches, owner{r, record.ConnectedAccount}.locate(keyReused(p, record.Kind, object), record.Kind, object)...)
		}
	}
	return mismatches, nil
}
