package store

import (
	"context"

	"github.com/payonce/payonce/internal/payment"
)

// ErrBusy is the answer, within a batch, for an item that will be tried again.
var ErrBusy = errBusy

// VacuumAfter is how many ended jobs bring on a vacuum.
const VacuumAfter = vacuumAfter

// AcceptTogether runs payments as one batch, as if they had arrived together.
func (s *Store) AcceptTogether(ctx context.Context, batch ...payment.Payment) ([]Accepted, []error) {
	calls := make([]*call[payment.Payment, Accepted], len(batch))
	for i := range batch {
		calls[i] = &call[payment.Payment, Accepted]{in: batch[i], done: make(chan result[Accepted], 1)}
	}
	s.accepts.flush(ctx, calls)
	accepted, errs := make([]Accepted, len(batch)), make([]error, len(batch))
	for i, c := range calls {
		r := <-c.done
		accepted[i], errs[i] = r.value, r.err
	}
	return accepted, errs
}
