package payment

import "time"

// State is where a provider's object stands.
type State string

// The states. The first two, and StateHeld, occur only in intents.
const (
	// StateUnconfirmed has not been tried.
	StateUnconfirmed State = "unconfirmed"
	// StateDeclined was tried and refused, but could be confirmed again.
	StateDeclined       State = "declined"
	StateRequiresAction State = "requires_action"
	StateProcessing     State = "processing"
	StateHeld           State = "held"
	StateSucceeded      State = "succeeded"
	StateFailed         State = "failed"
	StateCanceled       State = "canceled"
)

// Live reports whether money has moved, is held or may yet move unaided.
func (s State) Live() bool {
	return s == StateRequiresAction || s == StateProcessing || s == StateHeld || s == StateSucceeded
}

// lostHold reports whether an intent that once held money is waiting to be paid anew.
func (s State) lostHold() bool {
	return s == StateUnconfirmed || s == StateDeclined || s == StateRequiresAction
}

// Object is the provider's record of a payment: an intent (for a charge, a
// capture or a cancellation), a refund, a payout, a transfer or a reversal.
type Object struct {
	// Ref is the provider's id for it.
	Ref string
	// PaymentID is our id as the object carries it; zero on other traffic.
	PaymentID ID
	Label     Label
	// CapturedBy is the latest of our captures that the provider took for an intent.
	CapturedBy ID
	// Mark is set if the object is one, and then PaymentID is zero.
	Mark  Mark
	State State
	// Amount and AmountCaptured are in ISO 4217 minor units.
	Amount         int64
	AmountCaptured int64
	Currency       string
	// PaymentMethod and Customer are an intent's, if it has them.
	PaymentMethod, Customer string
	// ChargeRef is the Ref of the intent that a refund belongs to, or of a reversal's transfer.
	ChargeRef string
	// Destination is where a payout, a transfer or a destination charge's money goes.
	Destination string
	// AmountReversed is a transfer's.
	AmountReversed int64
	// FundsRef is how a transfer names a paid intent as its source.
	FundsRef string
	// Action is set in StateRequiresAction.
	Action RequestedAction
	// Failure is set in StateFailed, and in StateDeclined unless the payer merely
	// let an action expire.
	Failure   Failure
	CreatedAt time.Time
	// RequestID is the provider's id for the call that returned the object.
	RequestID string
	// Replayed marks an old answer to our key. The object may have changed.
	Replayed bool
}
