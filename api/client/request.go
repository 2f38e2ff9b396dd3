package client

// Request is a [Charge], [Capture], [Cancellation], [Refund], [Payout] or
// [Transfer]. Their fields are the API's, which /openapi.json describes. Amounts
// are in minor units: 4200 is $42.00.
type Request interface{ Kind() Kind }

// Priority orders payments that wait for the provider.
type Priority string

// The priorities. Low is for bulk runs.
const (
	Normal Priority = "normal"
	Low    Priority = "low"
)

// Charge takes money from a payer.
type Charge struct {
	Amount                    int64  `json:"amount"`
	Currency                  string `json:"currency"`
	PaymentMethodToken        string `json:"paymentMethodToken"`
	Customer                  string `json:"customer,omitzero"`
	OffSession                bool   `json:"offSession,omitzero"`
	SavePaymentMethod         bool   `json:"savePaymentMethod,omitzero"`
	StatementDescriptorSuffix string `json:"statementDescriptorSuffix,omitzero"`
	// Capture, if false, only holds the money. Nil is true.
	Capture *bool `json:"capture,omitzero"`
	// ReturnURL is where the payer comes back to from 3-D Secure.
	ReturnURL string `json:"returnUrl,omitzero"`
	// SendWithin is the seconds after which a charge that is still unsent is canceled.
	SendWithin      int64             `json:"sendWithin,omitzero"`
	Reference       string            `json:"reference,omitzero"`
	UniqueReference bool              `json:"uniqueReference,omitzero"`
	Description     string            `json:"description,omitzero"`
	Metadata        map[string]string `json:"metadata,omitempty"`
	Priority        Priority          `json:"priority,omitzero"`
}

// Capture takes the money that an authorized charge holds, and releases the rest.
type Capture struct {
	ChargeID string `json:"chargeId"`
	// Amount is nil for all of it. Zero is refused.
	Amount      *int64            `json:"amount,omitzero"`
	Reference   string            `json:"reference,omitzero"`
	Description string            `json:"description,omitzero"`
	Metadata    map[string]string `json:"metadata,omitempty"`
	Priority    Priority          `json:"priority,omitzero"`
}

// Cancellation ends a charge that is unsent, authorized or waiting on the payer.
type Cancellation struct {
	ChargeID    string            `json:"chargeId"`
	Reference   string            `json:"reference,omitzero"`
	Description string            `json:"description,omitzero"`
	Metadata    map[string]string `json:"metadata,omitempty"`
	Priority    Priority          `json:"priority,omitzero"`
}

// Refund gives back all or part of a charge.
type Refund struct {
	ChargeID string `json:"chargeId"`
	// Amount is nil for all that is left. Zero is refused, so a sum that comes to
	// nothing does not refund everything.
	Amount          *int64            `json:"amount,omitzero"`
	Reference       string            `json:"reference,omitzero"`
	UniqueReference bool              `json:"uniqueReference,omitzero"`
	Description     string            `json:"description,omitzero"`
	Metadata        map[string]string `json:"metadata,omitempty"`
	Priority        Priority          `json:"priority,omitzero"`
}

// Payout sends money to the operator's own bank.
type Payout struct {
	Amount          int64             `json:"amount"`
	Currency        string            `json:"currency"`
	Destination     string            `json:"destination,omitzero"`
	Reference       string            `json:"reference,omitzero"`
	UniqueReference bool              `json:"uniqueReference,omitzero"`
	Description     string            `json:"description,omitzero"`
	Metadata        map[string]string `json:"metadata,omitempty"`
	Priority        Priority          `json:"priority,omitzero"`
}

// Transfer sends money to a connected account.
type Transfer struct {
	Amount      int64  `json:"amount"`
	Currency    string `json:"currency"`
	Destination string `json:"destination"`
	// ChargeID is the sale that funds the transfer, if any.
	ChargeID        string            `json:"chargeId,omitzero"`
	Reference       string            `json:"reference,omitzero"`
	UniqueReference bool              `json:"uniqueReference,omitzero"`
	Description     string            `json:"description,omitzero"`
	Metadata        map[string]string `json:"metadata,omitempty"`
	Priority        Priority          `json:"priority,omitzero"`
}

// Kind returns [KindCharge].
func (Charge) Kind() Kind { return KindCharge }

// Kind returns [KindCapture].
func (Capture) Kind() Kind { return KindCapture }

// Kind returns [KindCancellation].
func (Cancellation) Kind() Kind { return KindCancellation }

// Kind returns [KindRefund].
func (Refund) Kind() Kind { return KindRefund }

// Kind returns [KindPayout].
func (Payout) Kind() Kind { return KindPayout }

// Kind returns [KindTransfer].
func (Transfer) Kind() Kind { return KindTransfer }
