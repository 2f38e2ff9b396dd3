package store

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5/pgtype/zeronull"

	"github.com/payonce/payonce/internal/payment"
	"github.com/payonce/payonce/internal/pg"
)

// Payment returns a payment as it is now, once that is durable, or [pg.ErrNotFound].
func (r *Reader) Payment(ctx context.Context, id payment.ID) (payment.Payment, error) {
	return valueOf(r.reads.Do(ctx, id))
}

// valueOf takes a batcher's two results. Batchers pass payments by pointer, since a
// copy in each of their frames would double the stack of every waiting job.
func valueOf(p *payment.Payment, err error) (payment.Payment, error) {
	if p == nil {
		return payment.Payment{}, err
	}
	return *p, err
}

func (r *Reader) readBatch(ctx context.Context, ids []payment.ID) ([]pg.Result[*payment.Payment], error) {
	rows, err := r.confirmed.GetPayments(ctx, pg.UUIDs(ids))
	if err != nil {
		return nil, err
	}
	found := make(map[payment.ID]pg.Result[*payment.Payment], len(rows))
	for i := range rows {
		p, err := r.open(&rows[i])
		found[payment.ID(rows[i].ID)] = pg.Result[*payment.Payment]{Value: &p, Err: err}
	}
	results := make([]pg.Result[*payment.Payment], len(ids))
	for i, id := range ids {
		results[i].Err = pg.ErrNotFound
		if row, ok := found[id]; ok {
			results[i] = row
		}
	}
	return results, nil
}

// Stamp changes whenever anything does that a client sees of a payment.
type Stamp struct {
	status    payment.Status
	updatedAt int64
}

// StampOf returns a payment's stamp, which is never zero.
func StampOf(p *payment.Payment) Stamp { return Stamp{p.Status, p.UpdatedAt.UnixMicro()} }

// Stamps returns the present stamp of those of the payments that exist. It may not be
// durable yet, so it is only a cue to read the payment.
func (r *Reader) Stamps(ctx context.Context, ids []payment.ID) (map[payment.ID]Stamp, error) {
	stamps := make(map[payment.ID]Stamp, len(ids))
	if len(ids) == 0 {
		return stamps, nil
	}
	rows, err := r.queries.GetStamps(ctx, pg.UUIDs(ids))
	for _, row := range rows {
		stamps[payment.ID(row.ID)] = Stamp{payment.Status(row.Status), row.UpdatedAt.UnixMicro()}
	}
	return stamps, err
}

type responseKey struct {
	id         payment.ID
	finishedAt time.Time
}

// Response returns what a finished payment's key replays, or [pg.ErrNotFound] once
// its partition has been dropped. It committed with p, and so is as durable.
func (r *Reader) Response(ctx context.Context, p *payment.Payment) (payment.Response, error) {
	return r.responses.Do(ctx, responseKey{p.ID, p.FinishedAt})
}

func (r *Reader) responseBatch(ctx context.Context, keys []responseKey) ([]pg.Result[payment.Response], error) {
	ids, times := make([]zeronull.UUID, len(keys)), make([]time.Time, len(keys))
	for i, key := range keys {
		ids[i], times[i] = zeronull.UUID(key.id), key.finishedAt
	}
	rows, err := r.queries.GetResponses(ctx, ids, times)
	if err != nil {
		return nil, err
	}
	found := make(map[payment.ID]payment.Response, len(rows))
	for _, row := range rows {
		found[payment.ID(row.PaymentID)] = payment.Response{Status: int(row.StatusCode), Body: row.Body}
	}
	results := make([]pg.Result[payment.Response], len(keys))
	for i, key := range keys {
		var ok bool
		if results[i].Value, ok = found[key.id]; !ok {
			results[i].Err = pg.ErrNotFound
		}
	}
	return results, nil
}

// Events returns a payment's history, oldest first.
func (r *Reader) Events(ctx context.Context, p *payment.Payment) ([]payment.Event, error) {
	rows, err := r.confirmed.ListEvents(ctx, p.CreatedAt, zeronull.UUID(p.ID))
	if err != nil {
		return nil, err
	}
	events := []payment.Event{p.AcceptedEvent()}
	for _, row := range rows {
		events = append(events, payment.Event{
			Sequence: int(row.Sequence), Type: payment.EventType(row.Type), Status: payment.Status(row.Status),
			Detail: row.Detail, RequestID: row.RequestID, CreatedAt: row.CreatedAt.UTC(),
		})
	}
	return events, nil
}

// NotKnownAtProvider returns up to limit payments, created since a time, that have
// work left and that the provider is not known to have taken. They are in no order.
func (r *Reader) NotKnownAtProvider(ctx context.Context, kind payment.Kind, since time.Time, limit int) ([]payment.Stub, error) {
	rows, err := r.queries.ListNotKnownAtProvider(ctx, string(kind), since, pg.Int32(limit))
	stubs := make([]payment.Stub, len(rows))
	for i, row := range rows {
		stubs[i] = payment.Stub{ID: payment.ID(row.ID), CreatedAt: row.CreatedAt}
	}
	return stubs, err
}

// PaymentsWithIDs returns those of the payments that exist, in no order.
func (r *Reader) PaymentsWithIDs(ctx context.Context, ids []payment.ID) ([]payment.Payment, error) {
	return r.openAll(r.queries.GetPayments(ctx, pg.UUIDs(ids)))
}

// PaymentsWithRefs returns the payments that have any of the provider's
// references, in no order. A capture or cancellation shares its charge's.
func (r *Reader) PaymentsWithRefs(ctx context.Context, refs []string) ([]payment.Payment, error) {
	return r.openAll(r.queries.GetPaymentsByProviderRefs(ctx, refs))
}

// IDByProviderRef finds the oldest payment that has a reference of the
// provider's, or returns [pg.ErrNotFound].
func (r *Reader) IDByProviderRef(ctx context.Context, ref string) (payment.ID, error) {
	id, err := r.queries.GetPaymentIDByProviderRef(ctx, ref)
	return payment.ID(id), pg.NotFound(err)
}

// RefUse says what payments other than except have to do with a provider reference.
func (r *Reader) RefUse(ctx context.Context, ref string, except payment.ID) (payment.RefUse, error) {
	use, err := r.queries.GetRefUse(ctx, ref, zeronull.UUID(except))
	return payment.RefUse(use), err
}
