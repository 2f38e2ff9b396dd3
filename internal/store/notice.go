package store

import (
	"context"
	"errors"

	"github.com/payonce/payonce/internal/payment"
)

// Notice is a provider's webhook event about one object.
type Notice struct {
	ID, Type string
	Live     bool
	Ref      string
	// PaymentID is zero if the object does not carry our id.
	PaymentID payment.ID
}

// RecordNotice stores an event and has the payment that it concerns rechecked.
// Nothing else in the event is believed, so its timing and order do not matter.
func (s *Store) RecordNotice(ctx context.Context, notice Notice) error {
	seen, err := s.queries.NoticeExists(ctx, notice.ID)
	if seen || err != nil {
		return err
	}
	// The cue commits first. A crash between the two repeats it, never loses it.
	if err := s.cue(ctx, notice); err != nil && !errors.Is(err, ErrNotFound) {
		return err
	}
	return s.queries.InsertNotice(ctx, notice.ID, notice.Type, notice.Ref)
}

func (s *Store) cue(ctx context.Context, notice Notice) error {
	deployment, err := s.queries.GetDeployment(ctx)
	if err != nil || deployment.ProviderLive != notice.Live {
		return err
	}
	id := notice.PaymentID
	if id.IsZero() {
		found, err := s.queries.GetPaymentIDByProviderRef(ctx, notice.Ref)
		if err != nil {
			return notFound(err)
		}
		id = payment.ID(found)
	}
	p, err := s.Payment(ctx, id)
	if err != nil || !p.CanChange() {
		return err
	}
	_, err = s.Recheck(ctx, id)
	return err
}

// PruneNotices forgets events older than the provider would still resend.
func (s *Store) PruneNotices(ctx context.Context) error {
	for {
		deleted, err := s.queries.DeleteOldNotices(ctx)
		if deleted == 0 || err != nil {
			return err
		}
	}
}
