package store

import (
	"context"
	"errors"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype/zeronull"

	"github.com/payonce/payonce/internal/payment"
	"github.com/payonce/payonce/internal/pg"
	"github.com/payonce/payonce/internal/store/db"
	"github.com/payonce/payonce/jobs"
)

// strandedAfter keeps the sweep from looking at payments that were only just queued.
const strandedAfter = 2 * time.Second

// QueueDue gives a job to every payment whose time has come.
func (s *Store) QueueDue(ctx context.Context) error {
	// Most often nothing is due, and this spares an idle worker the transaction.
	if due, err := s.queries.AnyPaymentDue(ctx, s.clock.Now()); !due || err != nil {
		return err
	}
	for full := true; full; {
		err := s.db.InBriefTx(ctx, func(tx pgx.Tx) error {
			queries := db.New(tx)
			due, err := queries.QueueDuePayments(ctx, s.clock.Now(), pg.PageSize)
			if err != nil {
				return err
			}
			var batch []jobs.New
			for _, row := range due {
				priority := jobs.PriorityUsual
				if _, queue := jobs.ParseQueue(row.Queue); row.Attempts == 0 && queue != jobs.QueuePoll {
					// No call failed, so its job was interrupted. It has waited its turn once.
					priority = jobs.PriorityResumed
				}
				batch = append(batch, jobs.New{Payment: payment.ID(row.ID), Queue: row.Queue, Priority: priority})
			}
			full = len(due) == pg.PageSize
			return s.jobs.Insert(ctx, tx, batch)
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// SweepCursor is how far [Store.ReleaseStranded] has come. Zero is the start.
type SweepCursor struct {
	dueAt time.Time
	id    zeronull.UUID
}

// ReleaseStranded makes payments due again whose job has vanished, and says how
// many. It stops at the first page that has none, so a call costs the same
// whatever the backlog, and goes on from there next time.
func (s *Store) ReleaseStranded(ctx context.Context, cursor *SweepCursor) (int, error) {
	for total := 0; ; {
		page, err := s.queries.ListQueuedPayments(ctx, db.ListQueuedPaymentsParams{
			Before: s.clock.Now().Add(-strandedAfter), After: cursor.dueAt, AfterID: cursor.id, MaxRows: pg.PageSize,
		})
		if err != nil {
			return total, err
		}
		*cursor = SweepCursor{}
		if len(page) == pg.PageSize {
			*cursor = SweepCursor{time.Time(page[pg.PageSize-1].DueAt), page[pg.PageSize-1].ID}
		}
		queued := pg.Convert(page, func(row db.ListQueuedPaymentsRow) zeronull.UUID { return row.ID })
		stranded, err := jobs.WithoutJob(ctx, s.db.Durable, queued)
		if len(stranded) == 0 || err != nil {
			return total, err
		}
		err = s.db.InBriefTx(ctx, func(tx pgx.Tx) error {
			released, err := releaseIfJobless(ctx, tx, stranded)
			total += released
			return err
		})
		if err != nil || len(page) < pg.PageSize {
			return total, err
		}
	}
}

// TakeOver deletes abandoned jobs, makes their payments due again, and says how many.
//
// A payment gets a new job and not its old one back, because a frozen worker
// that wakes would mark the old one as complete.
func (s *Store) TakeOver(ctx context.Context, takeover jobs.Takeover) (released int, err error) {
	err = s.db.InBriefTx(ctx, func(tx pgx.Tx) error {
		payments, err := s.jobs.DeleteAbandoned(ctx, tx, takeover)
		if len(payments) == 0 || err != nil {
			return err
		}
		released, err = releaseIfJobless(ctx, tx, payments)
		return err
	})
	return released, err
}

// releaseIfJobless makes due those of the payments that are marked as queued but
// have no job. It locks them before it looks. A job is inserted only under its
// payment's lock, so none can appear between the look and the write.
func releaseIfJobless(ctx context.Context, tx pgx.Tx, payments []zeronull.UUID) (int, error) {
	queries := db.New(tx)
	locked, err := queries.LockQueuedPayments(ctx, payments)
	if err != nil {
		return 0, err
	}
	jobless, err := jobs.WithoutJob(ctx, tx, locked)
	if err != nil {
		return 0, err
	}
	released, err := queries.ReleasePayments(ctx, jobs.QueueResumed, jobless)
	return int(released), err
}

// BarExpired bars the payments whose sendWithin has run out, wherever they wait.
func (s *Store) BarExpired(ctx context.Context) error {
	for {
		ids, err := s.queries.ListExpiredPayments(ctx, s.clock.Now(), pg.PageSize)
		if len(ids) == 0 || err != nil {
			return err
		}
		if err := s.bar(ctx, pg.Convert(ids, func(id zeronull.UUID) payment.ID { return payment.ID(id) }), payment.Expired); err != nil {
			return err
		}
		if len(ids) < pg.PageSize {
			return nil
		}
	}
}

// WakePaused makes the payments due whose pause has been lifted. Workers do this, and
// not whoever lifts it, since one that has not heard yet may still put payments to wait.
func (s *Store) WakePaused(ctx context.Context) error {
	for after := (zeronull.UUID{}); ; {
		next, err := s.queries.NextPauseWithPayments(ctx, after)
		if errors.Is(err, pgx.ErrNoRows) {
			return nil
		}
		for woken := int64(pg.PageSize); err == nil && !next.Stands && woken == pg.PageSize; {
			woken, err = s.queries.WakePausedPayments(ctx, s.clock.Now(), next.PausedBy, pg.PageSize)
		}
		if err != nil {
			return err
		}
		after = next.PausedBy
	}
}
