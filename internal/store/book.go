package store

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/jackc/pgx/v5/pgtype/zeronull"

	"github.com/payonce/payonce/internal/payment"
	"github.com/payonce/payonce/internal/store/db"
	"github.com/payonce/payonce/jobs"
)

// findingVerdictOverridden is raised when the provider contradicts an operator.
const findingVerdictOverridden = "verdict_overridden"

// book is one transaction's view of the payments that it has locked. The items
// of a batch change it one after another, each seeing those before it, and all
// that follows from their changes is written together.
type book struct {
	queries *db.Queries
	now     time.Time

	locked map[payment.ID]result[payment.Payment]
	dirty  []payment.ID

	created   db.InsertPaymentsParams
	events    db.InsertEventsParams
	responses db.InsertResponsesParams
	findings  []db.RaiseFindingParams
	jobs      newJobs
	// doneJobs are those whose payments have been released.
	doneJobs []int64
	// changes holds each payment as it was just after a change of status.
	changes []payment.Payment
}

// withBook runs fn and writes its book, in one transaction.
func (s *Store) withBook(ctx context.Context, fn func(*book) error) error {
	var b *book
	err := s.inPipeline(ctx, func(queries *db.Queries) error {
		b = &book{queries: queries, now: s.Now(), locked: map[payment.ID]result[payment.Payment]{}}
		if err := fn(b); err != nil {
			return err
		}
		return b.write(ctx)
	})
	if err == nil {
		s.count(b.changes)
		s.endedJobs.Add(int64(len(b.doneJobs)))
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
	if err := appendPayment(&b.created, p); err != nil {
		return err
	}
	b.jobs.add(p.ID, queueFor(p), jobs.PriorityUsual)
	return nil
}

// put enters a changed payment, with the events, response and job that follow.
func (b *book) put(p *payment.Payment) {
	before := b.locked[p.ID].value
	for _, event := range p.NewEvents {
		appendEvent(&b.events, p, event)
		if event.Type == payment.EventVerdictOverridden {
			b.findings = append(b.findings, db.RaiseFindingParams{
				Type: findingVerdictOverridden, PaymentID: zeronull.UUID(p.ID), ProviderRef: p.ProviderRef, Detail: event.Detail,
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
		b.jobs.add(p.ID, queueFor(p), jobs.PriorityUsual)
	}
	p.NewEvents = nil
	b.locked[p.ID] = result[payment.Payment]{value: *p}
	if !slices.Contains(b.dirty, p.ID) {
		b.dirty = append(b.dirty, p.ID)
	}
}

// write asks for the webhook endpoints first, so that all the writes travel
// with the commit.
func (b *book) write(ctx context.Context) error {
	if err := publish(ctx, b.queries, b.changes, b.now); err != nil {
		return err
	}
	var errs []error
	if len(b.created.ID) > 0 {
		errs = append(errs, b.queries.InsertPayments(ctx, b.created))
	}
	if len(b.dirty) > 0 {
		var update db.UpdatePaymentsParams
		for _, id := range b.dirty {
			appendUpdate(&update, new(b.locked[id].value))
		}
		errs = append(errs, b.queries.UpdatePayments(ctx, update))
	}
	if len(b.events.PaymentID) > 0 {
		errs = append(errs, b.queries.InsertEvents(ctx, b.events))
	}
	if len(b.responses.PaymentID) > 0 {
		errs = append(errs, b.queries.InsertResponses(ctx, b.responses))
	}
	if len(b.doneJobs) > 0 {
		errs = append(errs, b.queries.DeleteJobs(ctx, b.doneJobs))
	}
	for _, finding := range b.findings {
		errs = append(errs, b.queries.RaiseFinding(ctx, finding))
	}
	return errors.Join(append(errs, b.jobs.insert(ctx, b.queries), announce(ctx, b.queries, b.changes))...)
}
