package store

import (
	"context"
	"slices"
	"time"

	"github.com/payonce/payonce/internal/payment"
)

// OpenCount is the payments in one open status.
type OpenCount struct {
	Status payment.Status
	Count  int64
	// Oldest is when the oldest was accepted; zero if there is none.
	Oldest time.Time
}

// Backlog has an entry for every open status, in the order of [payment.Statuses].
func (s *Store) Backlog(ctx context.Context) ([]OpenCount, error) {
	open := slices.DeleteFunc(payment.Statuses(), func(status payment.Status) bool { return !status.Open() })
	rows, err := s.queries.CountOpenPayments(ctx, texts(payment.Kinds()), texts(open))
	backlog := make([]OpenCount, len(open))
	for i, status := range open {
		backlog[i].Status = status
	}
	for _, row := range rows {
		entry := &backlog[slices.Index(open, payment.Status(row.Status))]
		entry.Count, entry.Oldest = row.Count, row.Oldest
	}
	return backlog, err
}
