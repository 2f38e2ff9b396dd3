package store

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype/zeronull"
	"github.com/riverqueue/river"

	"github.com/payonce/payonce/internal/payment"
	"github.com/payonce/payonce/internal/store/db"
	"github.com/payonce/payonce/jobs"
)

// FindingVerdictOverridden is raised when the provider contradicts an operator.
const FindingVerdictOverridden = "verdict_overridden"

// book is one transaction's view of the payments that it has locked. The items
// of a batch change it one after another, each seeing those before it, and all
// that follows from their changes is written together.
type book struct {
	tx      pgx.Tx
	queries *db.Queries
	now     time.Time

	locked map[payment.ID]result[payment.Payment]
	dirty  []payment.ID

	created   []db.InsertPaymentsParams
	events    db.InsertEventsParams
	responses db.InsertResponsesParams
	findings  []db.RaiseFindingParams
	jobs      []river.InsertManyParams
	// doneJobs are those whose payments have been released.
	doneJobs []int64
	// changes holds each payment as it was just after a change of status.
	changes []payment.Payment
}

// withBook runs fn and writes its book, in one transaction.
func (s *Store) withBook(ctx context.Context, fn func(*book) error) error {
	var b *book
	err := s.inTx(ctx, func(tx pgx.Tx, queries *db.Queries) error {
		b = &book{tx: tx, queries: queries, now: s.Now(), locked: map[payment.ID]result[payment.Payment]{}}
		if err := fn(b); err != nil {
			return err
		}
		return s.write(ctx, b)
	})
	if err == nil {
		s.count(b.changes)
	}
	return err
}

// lock reads payments for update, passing over those that others have locked.
func (b *book) lock(ctx context.Context, ids []payment.ID) error {
	ids = slices.DeleteFunc(ids, payment.ID.IsZero)
	if len(ids) == 0 {
		return nil
	}
	rows, err := b.queries.LockPayments(ctx, uuids(ids))
	if err != nil {
		return err
	}
	for i := range rows {
		p, err := fromRow(&rows[i])
		b.locked[payment.ID(rows[i].ID)] = result[payment.Payment]{p, err}
	}
	ids = slices.DeleteFunc(ids, func(id payment.ID) bool { _, ok := b.locked[id]; return ok })
	if len(ids) == 0 {
		return nil
	}
	rows, err = b.queries.GetPayments(ctx, uuids(ids))
	for i := range rows {
		b.locked[payment.ID(rows[i].ID)] = result[payment.Payment]{err: errBusy}
	}
	return err
}

// get returns a copy of a payment that lock was asked for.
func (b *book) get(id payment.ID) (*payment.Payment, error) {
	row, ok := b.locked[id]
	switch {
	case !ok:
		return nil, ErrNotFound
	case row.err != nil:
		return nil, row.err
	}
	return &row.value, nil
}

// add enters a new payment and its first job.
func (b *book) add(p *payment.Payment) error {
	row, err := insertRow(p)
	if err != nil {
		return fmt.Errorf("%w: %w", errDefect, err)
	}
	b.created = append(b.created, row)
	b.jobs = append(b.jobs, paymentJob(p.ID, row.Queue))
	return nil
}

// put enters a changed payment, with the events, response and job that follow.
func (b *book) put(p *payment.Payment) {
	before := b.locked[p.ID].value
	for _, event := range p.NewEvents {
		appendEvent(&b.events, p, event)
		if event.Type == payment.EventVerdictOverridden {
			b.findings = append(b.findings, db.RaiseFindingParams{
				Type: FindingVerdictOverridden, PaymentID: zeronull.UUID(p.ID), ProviderRef: p.ProviderRef, Detail: event.Detail,
			})
		}
	}
	if p.Status != before.Status {
		b.changes = append(b.changes, *p)
	}
	if before.FinishedAt.IsZero() && !p.FinishedAt.IsZero() {
		appendResponse(&b.responses, p)
	}
	if p.Queued && (!before.Queued || !p.DueAt.Equal(before.DueAt)) {
		b.jobs = append(b.jobs, paymentJob(p.ID, queueFor(p)))
	}
	p.NewEvents = nil
	b.locked[p.ID] = result[payment.Payment]{value: *p}
	if !slices.Contains(b.dirty, p.ID) {
		b.dirty = append(b.dirty, p.ID)
	}
}

func (s *Store) write(ctx context.Context, b *book) error {
	if err := copyRows(ctx, b.queries.InsertPayments, b.created); err != nil {
		return fmt.Errorf("insert payments: %w", err)
	}
	if err := pipeline(ctx, b.tx, func(queries *db.Queries) error { return b.writeChanges(ctx, queries) }); err != nil {
		return fmt.Errorf("write changes: %w", err)
	}
	if err := publish(ctx, b.queries, b.changes, b.now); err != nil {
		return fmt.Errorf("queue webhooks: %w", err)
	}
	return s.insertJobs(ctx, b.tx, b.jobs)
}

func (b *book) writeChanges(ctx context.Context, queries *db.Queries) error {
	var errs []error
	if len(b.dirty) > 0 {
		var update db.UpdatePaymentsParams
		for _, id := range b.dirty {
			appendUpdate(&update, new(b.locked[id].value))
		}
		errs = append(errs, queries.UpdatePayments(ctx, update))
	}
	if len(b.events.PaymentID) > 0 {
		errs = append(errs, queries.InsertEvents(ctx, b.events))
	}
	if len(b.responses.PaymentID) > 0 {
		errs = append(errs, queries.InsertResponses(ctx, b.responses))
	}
	if len(b.doneJobs) > 0 {
		errs = append(errs, queries.DeleteJobs(ctx, b.doneJobs))
	}
	for _, finding := range b.findings {
		errs = append(errs, queries.RaiseFinding(ctx, finding))
	}
	return errors.Join(append(errs, announce(ctx, queries, b.changes))...)
}

func copyRows[Row any](ctx context.Context, insert func(context.Context, []Row) (int64, error), rows []Row) error {
	if len(rows) == 0 {
		return nil
	}
	_, err := insert(ctx, rows)
	return err
}

func (s *Store) insertJobs(ctx context.Context, tx pgx.Tx, batch []river.InsertManyParams) error {
	if len(batch) == 0 {
		return nil
	}
	if _, err := s.river.InsertManyFastTx(ctx, tx, batch); err != nil {
		return fmt.Errorf("insert jobs: %w", err)
	}
	return nil
}

func paymentJob(id payment.ID, queue string) river.InsertManyParams {
	return river.InsertManyParams{Args: jobs.Payment{ID: id.String()}, InsertOpts: &river.InsertOpts{Queue: queue}}
}
