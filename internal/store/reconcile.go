package store

import (
	"context"
	"errors"
	"iter"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype/zeronull"

	"github.com/payonce/payonce/internal/payment"
	"github.com/payonce/payonce/internal/store/db"
)

// Mismatch is a finding that reconciliation raises.
type Mismatch struct {
	Type string
	// PaymentID is zero if we have no such payment.
	PaymentID   payment.ID
	ProviderRef string
	// ObjectKind is the kind under which ProviderRef can be read again, if any.
	ObjectKind payment.Kind
	Detail     string
}

// Standing is what became of a mismatch that was recorded.
type Standing int

// The standings.
const (
	// MismatchOpen is in front of the operators.
	MismatchOpen Standing = iota + 1
	// MismatchDismissed was dismissed earlier, and stays so.
	MismatchDismissed
	// MismatchRepeated was recorded before by the same run.
	MismatchRepeated
)

// RecordMismatch adds or refreshes a finding. A run is named by its start.
func (s *Store) RecordMismatch(ctx context.Context, m Mismatch, run time.Time) (Standing, error) {
	dismissed, err := s.queries.RecordMismatch(ctx, db.RecordMismatchParams{
		Type: m.Type, PaymentID: zeronull.UUID(m.PaymentID), ProviderRef: m.ProviderRef, Detail: m.Detail,
		ObjectKind: string(m.ObjectKind), CheckedAt: zeronull.Timestamptz(run),
	})
	switch {
	case errors.Is(err, pgx.ErrNoRows):
		return MismatchRepeated, nil
	case dismissed:
		return MismatchDismissed, err
	}
	return MismatchOpen, err
}

// StoredMismatch is a mismatch and the id of its finding.
type StoredMismatch struct {
	ID int64
	Mismatch
}

// UncheckedMismatches yields the open ones that can be read again, and that a
// run has not recorded.
func (s *Store) UncheckedMismatches(ctx context.Context, run time.Time) iter.Seq2[*StoredMismatch, error] {
	return paged(ctx, func(ctx context.Context, last *StoredMismatch) ([]StoredMismatch, error) {
		var after int64
		if last != nil {
			after = last.ID
		}
		rows, err := s.queries.ListUncheckedMismatches(ctx, after, run, periodPage)
		page := make([]StoredMismatch, len(rows))
		for i, row := range rows {
			page[i] = StoredMismatch{row.ID, Mismatch{
				Type: row.Type, PaymentID: payment.ID(row.PaymentID), ProviderRef: row.ProviderRef,
				ObjectKind: payment.Kind(row.ObjectKind), Detail: row.Detail,
			}}
		}
		return page, err
	})
}

// ClearMismatch deletes a finding unless it is dismissed or the run has
// recorded it, and reports whether it did.
func (s *Store) ClearMismatch(ctx context.Context, id int64, run time.Time) (bool, error) {
	deleted, err := s.queries.ClearMismatch(ctx, id, run)
	return deleted > 0, err
}

// PaymentsWithIDs returns those of the payments that exist, in no order.
func (s *Store) PaymentsWithIDs(ctx context.Context, ids []payment.ID) ([]payment.Payment, error) {
	return fromRows(s.queries.GetPayments(ctx, uuids(ids)))
}

// PaymentsWithRefs returns the payments that have any of the provider's
// references, in no order. A capture or cancellation shares its charge's.
func (s *Store) PaymentsWithRefs(ctx context.Context, refs []string) ([]payment.Payment, error) {
	return fromRows(s.queries.GetPaymentsByProviderRefs(ctx, refs))
}

// ClaimReconciliation takes the daily run for this process, if it is due and no
// live process has it, and returns where the last complete run's range ended.
// The claim lasts until it is released or this process falls silent.
func (s *Store) ClaimReconciliation(ctx context.Context) (coveredUntil time.Time, claimed bool, err error) {
	if !s.pulse.steady() {
		return time.Time{}, false, nil
	}
	coveredUntil, err = s.queries.ClaimReconciliation(ctx, s.processID, s.Now(), Silence.Seconds())
	if errors.Is(err, pgx.ErrNoRows) {
		return time.Time{}, false, nil
	}
	return coveredUntil, err == nil, err
}

// ReleaseReconciliation ends this process's claim and schedules the next run.
func (s *Store) ReleaseReconciliation(ctx context.Context, coveredUntil, due time.Time) error {
	return s.queries.ReleaseReconciliation(ctx, coveredUntil, due, s.processID)
}
