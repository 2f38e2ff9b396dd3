package api

import (
	"errors"
	"net/http"

	"github.com/labstack/echo/v4"

	"github.com/payonce/payonce/internal/payment"
	"github.com/payonce/payonce/internal/store"
	"github.com/payonce/payonce/provider"
)

const (
	// maxNotice is generous because the provider sends events about anything.
	maxNotice = 256 << 10
	// maxNotices in flight are counted apart from other requests. Their bodies are
	// read before the sender is known, and must not crowd out payments.
	maxNotices = 256
)

// receiveNotice handles the provider's webhook, and acknowledges an event only
// once it is stored.
func (s *Server) receiveNotice(c echo.Context) error {
	leave, err := s.notices.take()
	if err != nil {
		return err
	}
	defer leave()
	body, err := readBody(c, maxNotice)
	if err != nil {
		return err
	}
	notice, err := s.config.Verifier(c.Request().Header, body)
	if errors.Is(err, provider.ErrBadSignature) {
		return invalidRequest(payment.FieldError{Field: "Stripe-Signature", Message: "is missing, too old, or not made with PAYONCE_STRIPE_WEBHOOK_SECRET"})
	}
	if err != nil {
		return invalidRequest(payment.FieldError{Field: "body", Message: "is not an event"})
	}
	ctx, cancel := storeContext(c)
	defer cancel()
	err = s.store.RecordNotice(ctx, store.Notice{
		ID: notice.ID, Type: notice.Type, Live: notice.Live, Ref: notice.Ref, PaymentID: notice.PaymentID,
	})
	if err != nil {
		return err
	}
	return c.NoContent(http.StatusOK)
}
