package store

import (
	"context"
	"iter"
	"time"

	"github.com/jackc/pgx/v5/pgtype/zeronull"

	"github.com/payonce/payonce/internal/payment"
	"github.com/payonce/payonce/internal/store/db"
)

const (
	periodPage = 1000
	// periodPageTimeout allows for history that has to come from disk.
	periodPageTimeout = time.Minute
)

// Period is the time from From up to, but not including, Until.
type Period struct{ From, Until time.Time }

// Contains reports whether t is in the period.
func (p Period) Contains(t time.Time) bool { return !t.Before(p.From) && t.Before(p.Until) }

func (p Period) String() string {
	return "from " + p.From.UTC().Format(time.RFC3339Nano) + " up to but not including " + p.Until.UTC().Format(time.RFC3339Nano)
}

// PaymentsIn yields every payment accepted in a period, oldest first. It holds
// one page at a time, and no transaction between pages.
func (s *Store) PaymentsIn(ctx context.Context, period Period) iter.Seq2[*payment.Payment, error] {
	return paged(ctx, func(ctx context.Context, last *payment.Payment) ([]payment.Payment, error) {
		params := db.ListPaymentsAfterParams{
			Kinds: texts(payment.Kinds()), Statuses: texts(payment.Statuses()),
			After: period.From, Until: period.Until, MaxRows: periodPage,
		}
		if last != nil {
			params.After, params.AfterID = last.CreatedAt, zeronull.UUID(last.ID)
		}
		return fromRows(s.queries.ListPaymentsAfter(ctx, params))
	})
}

// Entry is as much of a payment as its index holds.
type Entry struct {
	ID        payment.ID
	Status    payment.Status
	CreatedAt time.Time
}

// EntriesIn yields the payments of one kind accepted in a period, newest first.
func (s *Store) EntriesIn(ctx context.Context, kind payment.Kind, period Period) iter.Seq2[*Entry, error] {
	return paged(ctx, func(ctx context.Context, last *Entry) ([]Entry, error) {
		params := db.ListEntriesBeforeParams{
			Kind: string(kind), Statuses: texts(payment.Statuses()), Before: period.Until, Since: period.From, MaxRows: periodPage,
		}
		if last != nil {
			params.Before, params.BeforeID = last.CreatedAt, zeronull.UUID(last.ID)
		}
		rows, err := s.queries.ListEntriesBefore(ctx, params)
		entries := make([]Entry, len(rows))
		for i, row := range rows {
			entries[i] = Entry{payment.ID(row.ID), payment.Status(row.Status), row.CreatedAt}
		}
		return entries, err
	})
}

// paged yields the items of each page in turn. next is given the last item of
// the previous page, or nil. An error ends the sequence.
func paged[T any](ctx context.Context, next func(ctx context.Context, last *T) ([]T, error)) iter.Seq2[*T, error] {
	return func(yield func(*T, error) bool) {
		for last := (*T)(nil); ; {
			pageCtx, cancel := context.WithTimeout(ctx, periodPageTimeout)
			page, err := next(pageCtx, last)
			cancel()
			if err != nil {
				yield(nil, err)
				return
			}
			for i := range page {
				if last = &page[i]; !yield(last, nil) {
					return
				}
			}
			if len(page) < periodPage {
				return
			}
		}
	}
}
