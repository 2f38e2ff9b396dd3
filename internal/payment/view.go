package payment

import (
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

var marshalOptions = json.JoinOptions(json.Deterministic(true), jsontext.AllowInvalidUTF8(true))

// View is a payment as clients see it.
type View struct {
	ID                        string      `json:"id"`
	Object                    Kind        `json:"object"`
	Status                    Status      `json:"status"`
	StatusURL                 string      `json:"statusUrl"`
	Amount                    int64       `json:"amount"`
	Currency                  string      `json:"currency"`
	AmountCaptured            *int64      `json:"amountCaptured,omitzero"`
	AmountRefunded            *int64      `json:"amountRefunded,omitzero"`
	PaymentMethodToken        string      `json:"paymentMethodToken,omitzero"`
	Customer                  string      `json:"customer,omitzero"`
	OffSession                bool        `json:"offSession,omitzero"`
	SavePaymentMethod         bool        `json:"savePaymentMethod,omitzero"`
	StatementDescriptorSuffix string      `json:"statementDescriptorSuffix,omitzero"`
	Capture                   *bool       `json:"capture,omitzero"`
	ReturnURL                 string      `json:"returnUrl,omitzero"`
	SendWithin                int64       `json:"sendWithin,omitzero"`
	ChargeID                  string      `json:"chargeId,omitzero"`
	Destination               string      `json:"destination,omitzero"`
	Reference                 string      `json:"reference,omitzero"`
	UniqueReference           bool        `json:"uniqueReference,omitzero"`
	Description               string      `json:"description,omitzero"`
	Metadata                  Metadata    `json:"metadata,omitempty"`
	Priority                  Priority    `json:"priority"`
	IdempotencyKey            string      `json:"idempotencyKey"`
	ProviderReference         string      `json:"providerReference,omitzero"`
	NextAction                *NextAction `json:"nextAction,omitzero"`
	Failure                   Failure     `json:"failure,omitzero"`
	CreatedAt                 time.Time   `json:"createdAt"`
	UpdatedAt                 time.Time   `json:"updatedAt"`
}

// NextAction is where the payer must go.
type NextAction struct {
	URL string `json:"url"`
}

// View returns the payment as clients see it.
func (p *Payment) View() *View {
	v := &View{
		ID: p.PublicID(), Object: p.Kind, Status: p.Status, StatusURL: p.StatusURL(),
		Amount: p.Amount, Currency: p.Currency,
		PaymentMethodToken: p.PaymentMethodToken, Customer: p.Customer, OffSession: p.OffSession,
		SavePaymentMethod: p.SavePaymentMethod, StatementDescriptorSuffix: p.StatementDescriptorSuffix,
		ReturnURL: p.ReturnURL, SendWithin: int64(p.SendWithin / time.Second), Destination: p.Destination,
		Reference: p.Reference, UniqueReference: p.UniqueReference, Description: p.Description,
		Metadata: p.Metadata, Priority: p.Priority, IdempotencyKey: p.Key, ProviderReference: p.ProviderRef,
		CreatedAt: p.CreatedAt.UTC(), UpdatedAt: p.UpdatedAt.UTC(),
	}
	if p.Kind == Charge {
		v.AmountCaptured, v.AmountRefunded, v.Capture = new(p.AmountCaptured), new(p.AmountRefunded), new(!p.Hold)
	}
	if !p.ChargeID.IsZero() {
		v.ChargeID = FormatID(Charge, p.ChargeID)
	}
	if p.Status == RequiresAction && p.NextActionURL != "" {
		v.NextAction = &NextAction{URL: p.NextActionURL}
	}
	if p.Status == Failed {
		v.Failure = p.Failure
	}
	return v
}

// JSON is the payment's body in the API.
func (p *Payment) JSON() []byte { return append(mustMarshal(p.View()), '\n') }
