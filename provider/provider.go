// Package provider is what the rest of payonce needs from a payment provider.
package provider

import (
	"context"
	"time"

	"github.com/payonce/payonce/internal/payment"
)

// Provider is an adapter for one provider account.
//
// Each method sends at most one request, at most once: it never retries, and
// keeps its HTTP transport from doing so. Every error is an [*Error].
type Provider interface {
	Books

	// Account identifies the account and mode that the credentials reach.
	Account(ctx context.Context) (Account, error)
	// CreateIntent creates a charge's intent, unconfirmed. It cannot move money.
	CreateIntent(ctx context.Context, call Call) (payment.Object, error)
	// Send makes the one call that carries a payment out. For a charge, a
	// capture or a cancellation it acts on call.IntentRef and returns the intent.
	Send(ctx context.Context, call Call) (payment.Object, error)
	// CancelIntent cancels call.IntentRef so that it can never be paid.
	CancelIntent(ctx context.Context, call Call) (payment.Object, error)
	// Mark leaves a mark, which moves no money and shows in the list of charges.
	// That is the account's own list, whatever connected account the payment has.
	// For a mark that is not a payment's, call.Payment is nil.
	Mark(ctx context.Context, call Call, mark payment.Mark) error
	// Time reads the clock that dates the provider's objects. It may lag that
	// clock by a second or so, but never runs ahead of it.
	Time(ctx context.Context) (time.Time, error)
	// Read returns an object as it is now.
	Read(ctx context.Context, at Address) (payment.Object, error)
	// List returns one page of objects, other traffic included, newest first.
	// It never fails as Refused or Missing, which would speak of one payment.
	// A capture is listed by when it succeeded, with only its id, label and state, and its intent's Ref.
	List(ctx context.Context, query Query) (Page[payment.Object], error)
	// Disputes returns one page of disputes. It ignores Kind and ChargeRef.
	Disputes(ctx context.Context, query Query) (Page[Dispute], error)
	// ReadDispute returns a dispute as it is now. It ignores Kind.
	ReadDispute(ctx context.Context, at Address) (Dispute, error)
	// Events returns one page of the events that can concern a finished payment: those
	// of refunds, reversals, disputes and returned payouts. It ignores Kind and ChargeRef.
	Events(ctx context.Context, query Query) (Page[Event], error)
}

// Operation names one of a [Provider]'s methods, in metrics and for pacing.
type Operation string

// The operations.
const (
	ReadAccount  Operation = "account"
	CreateIntent Operation = "prepare"
	Send         Operation = "send"
	CancelIntent Operation = "void"
	Read         Operation = "read"
	List         Operation = "list"
	ListDisputes Operation = "disputes"
	ListEvents   Operation = "events"
)

// Account is a provider account in one mode.
type Account = payment.ProviderAccount

// Call is a keyed request. Its parameters must follow from the payment's id,
// request, amount, currency and connected account and the references here, and from nothing else.
type Call struct {
	// Key is the provider's idempotency key.
	Key     string
	Payment *payment.Payment
	// Deployment goes into the label of an object that the call creates.
	Deployment payment.DeploymentID
	// IntentRef is the intent to act on or refund, or the transfer to reverse.
	IntentRef string
	// FundsRef is the source of a transfer that a charge funds.
	FundsRef string
}

// Address says where one object is.
type Address struct {
	Kind payment.Kind
	Ref  string
	// TransferRef is set for a reversal, which is read under its transfer.
	TransferRef string
	// ConnectedAccount is empty for an object of the account's own.
	ConnectedAccount string
}

// AddressOf is where a payment's object with a reference would be.
func AddressOf(p *payment.Payment, ref string) Address {
	at := Address{Kind: p.Kind, Ref: ref, ConnectedAccount: p.ConnectedAccount}
	if p.Kind == payment.Reversal {
		at.TransferRef = p.FundsRef
	}
	return at
}

// Query selects objects by kind and by time of creation.
type Query struct {
	Kind payment.Kind
	// ConnectedAccount is empty for the account's own objects.
	ConnectedAccount string
	// From and To are inclusive, and widened to the provider's precision.
	// A zero time sets no bound.
	From, To time.Time
	// ChargeRef keeps only the refunds of one intent, or the reversals of one transfer.
	// A transfer's reversals have no filter by time. Without it, a list of reversals has
	// only the last 30 days', and may have one more than once. It is empty if the
	// credentials may not read it. All that is true of a list of captures too.
	ChargeRef string
	// Cursor is the previous page's Next.
	Cursor string
}

// Page is part of a list. Next is empty on the last.
type Page[T any] struct {
	Items []T
	Next  string
}

// Dispute is a payer's challenge of a charge.
type Dispute struct {
	Ref string
	// ChargeRef is the Ref of the disputed intent.
	ChargeRef string
	Amount    int64
	Currency  string
	Reason    string
	Status    string
	// DueBy is the deadline for evidence, or zero if it takes none.
	DueBy     time.Time
	CreatedAt time.Time
}
