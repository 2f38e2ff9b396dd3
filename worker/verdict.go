package worker

import (
	"context"
	"time"

	"github.com/payonce/payonce/internal/payment"
	"github.com/payonce/payonce/provider"
)

// verdictPoll is how often the provider is asked while a verdict waits.
const verdictPoll = time.Minute

// unseen ends a look-up that began at asked, and either failed with err or showed
// no sign of the payment. A verdict takes effect only on one that began after
// the last send, by any worker, must have ended.
func (r *run) unseen(ctx context.Context, asked time.Time, err error) (payment.Outcome, error) {
	if r.p.Verdict != payment.Failed || err != nil && !is(err, provider.Missing) {
		return payment.NotFound{}, err
	}
	longest, storeErr := r.store.KeyWindow(ctx)
	if storeErr != nil {
		return nil, storeErr
	}
	if wait := r.p.VerdictDue(max(r.config.KeyWindow, longest)).Sub(asked); wait > 0 {
		return payment.Postponed{For: min(wait, verdictPoll)}, nil
	}
	return payment.NotFound{}, err
}
