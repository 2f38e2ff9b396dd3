package stripe

import (
	"cmp"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/payonce/payonce/internal/payment"
)

const maxIDLength = 255

// wireObject is the little that we read of any Stripe object.
type wireObject struct {
	wireIdentity
	wireEvent
	Status   string `json:"status"`
	Amount   int64  `json:"amount"`
	Currency string `json:"currency"`
	Created  int64  `json:"created"`

	// Intents.
	AmountReceived   int64      `json:"amount_received"`
	Customer         string     `json:"customer"`
	PaymentMethod    string     `json:"payment_method"`
	LatestCharge     string     `json:"latest_charge"`
	LastPaymentError *wireError `json:"last_payment_error"`
	NextAction       wireAction `json:"next_action"`
	ClientSecret     string     `json:"client_secret"`
	TransferData     struct {
		Destination wireLink `json:"destination"`
	} `json:"transfer_data"`

	// Refunds and disputes.
	PaymentIntent string `json:"payment_intent"`
	Reason        string `json:"reason"`
	FailureReason string `json:"failure_reason"`
	Evidence      struct {
		DueBy int64 `json:"due_by"`
	} `json:"evidence_details"`

	// Reversals.
	Transfer string `json:"transfer"`

	// Payouts and transfers.
	Destination    string `json:"destination"`
	AmountReversed int64  `json:"amount_reversed"`
	FailureCode    string `json:"failure_code"`
	FailureMessage string `json:"failure_message"`
}

// wireLink is the id of another object, which Stripe gives bare or expanded.
type wireLink string

func (l *wireLink) UnmarshalJSON(value []byte) error {
	if jsontext.Value(value).Kind() != '{' {
		return json.Unmarshal(value, (*string)(l), lenient)
	}
	var expanded wireIdentity
	err := json.Unmarshal(value, &expanded, lenient)
	*l = wireLink(expanded.ID)
	return err
}

type wireIdentity struct {
	ID       string       `json:"id"`
	Object   string       `json:"object"`
	Metadata wireMetadata `json:"metadata"`
}

// is reports whether the object is of a type, and has an id fit to store.
func (w *wireIdentity) is(object string) bool {
	return w.Object == object && isID(w.ID)
}

func isID(s string) bool { return s != "" && len(s) <= maxIDLength && isASCIIWord(s) }

func (w *wireIdentity) paymentID() payment.ID {
	_, id, _ := payment.ParseID(w.Metadata.PaymentID)
	return id
}

// object converts to our terms. known is false if the status is new to us.
func (w *wireObject) object(key string) (o payment.Object, known bool) {
	o = payment.Object{
		Ref: w.ID, PaymentID: w.paymentID(), Label: parseLabel(w.Metadata.Label), CapturedBy: w.Metadata.captureID(), Mark: w.Metadata.mark(key),
		Destination: clean(cmp.Or(w.Destination, string(w.TransferData.Destination)), key), State: w.state(),
		Amount: fromStripe(w.Amount, w.Currency), AmountCaptured: fromStripe(w.AmountReceived, w.Currency),
		Currency: clean(w.Currency, key), ChargeRef: clean(cmp.Or(w.PaymentIntent, w.Transfer), key), FundsRef: clean(w.LatestCharge, key),
		PaymentMethod: clean(w.PaymentMethod, key), Customer: clean(w.Customer, key),
		AmountReversed: fromStripe(w.AmountReversed, w.Currency), CreatedAt: time.Unix(w.Created, 0).UTC(),
	}
	switch o.State {
	case payment.StateDeclined:
		o.Failure = w.LastPaymentError.attemptFailure(key)
	case payment.StateFailed:
		o.Failure = w.failure(key)
	case payment.StateRequiresAction:
		o.Action = w.NextAction.action(w.ClientSecret, key)
	default:
	}
	return o, o.State != ""
}

func (w *wireObject) state() payment.State {
	switch resource(w.Object) {
	case intents:
		return w.intentState()
	case transfers, reversals:
		return payment.StateSucceeded
	default:
	}
	switch w.Status {
	case "pending", "in_transit", "requires_action":
		return payment.StateProcessing
	case "succeeded", "paid":
		return payment.StateSucceeded
	case "failed", "canceled":
		return payment.StateFailed
	}
	return ""
}

func (w *wireObject) intentState() payment.State {
	switch w.Status {
	case "requires_payment_method", "requires_confirmation":
		if w.LastPaymentError != nil {
			return payment.StateDeclined
		}
		return payment.StateUnconfirmed
	case "requires_action":
		return payment.StateRequiresAction
	case "processing":
		return payment.StateProcessing
	case "requires_capture":
		return payment.StateHeld
	case "succeeded":
		return payment.StateSucceeded
	case "canceled":
		return payment.StateCanceled
	}
	return ""
}

// failure says why a refund or payout failed.
func (w *wireObject) failure(key string) payment.Failure {
	reason := cmp.Or(w.FailureCode, w.FailureReason)
	f := payment.Failure{
		Code:        payment.Rejected,
		Message:     clean(cmp.Or(w.FailureMessage, "Stripe reports the "+w.Object+" as "+w.Status+"."), key),
		DeclineCode: clean(reason, key),
	}
	if reason == "insufficient_funds" {
		f.Code = payment.BalanceInsufficient
	}
	return f
}
