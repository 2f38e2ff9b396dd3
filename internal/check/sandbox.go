package check

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/payonce/payonce/internal/payment"
	"github.com/payonce/payonce/provider"
	"github.com/payonce/payonce/provider/stripe"
)

// shipping is on every test charge, since an account in India cannot charge a
// foreign card without the payer's name and address.
const shipping = `{"shipping":{"address":{"city":"Seattle","country":"US","line1":"1 Main St","postal_code":"98101","state":"WA"},"name":"payonce check"}}`

// sandbox makes the flows' calls, and remembers what they may have left open.
type sandbox struct {
	*caller
	amount   int64
	currency string
	patience time.Duration
	seller   string
	// intents are those that Stripe made. unanswered are the calls that may have made more.
	intents    []provider.Address
	unanswered []provider.Call
	// requestID is that of the latest call.
	requestID string
}

func (c *caller) checkFlows(ctx context.Context, config Config, toRun []flow) []Row {
	currency, err := paced(ctx, c, c.adapter.DefaultCurrency)
	if err != nil {
		return []Row{judge("currency", "the account names its currency, which the flows use", false, err.Error())}
	}
	s := &sandbox{caller: c, amount: config.Amount, currency: currency, patience: config.Patience, seller: config.ConnectedAccount}
	// A call that was cut short could make an intent that nobody cancels.
	lasting := context.WithoutCancel(ctx)
	var rows []Row
	for _, f := range toRun {
		if ctx.Err() != nil {
			break
		}
		rows = append(rows, s.check(lasting, f))
	}
	return append(rows, s.check(lasting, flow{"clean-up", "no hold or payable intent is left", cleanUp}))
}

func (s *sandbox) check(ctx context.Context, f flow) Row {
	found, err := f.run(ctx, s)
	row := judgeError(f.name, f.assumed, err, found)
	row.RequestID = s.requestID
	if errors.Is(err, errNotReadable) {
		row.Result = Warning
	}
	return row
}

// newCharge has the zero id. Reconciliation takes that for other traffic, while
// it would report money moved under any other id as missing from the database.
func (s *sandbox) newCharge(card string) *payment.Payment {
	p := &payment.Payment{Amount: s.amount, Currency: s.currency}
	p.Kind, p.PaymentMethodToken, p.Description, p.ProviderOptions = payment.Charge, card, "payonce check", shipping
	return p
}

// newCall is a payment's call on an intent, under a key that was never used.
func newCall(p *payment.Payment, intentRef string) provider.Call {
	return provider.Call{Key: "payonce-check-" + rand.Text(), Payment: p, IntentRef: intentRef}
}

// follower is the call of any kind but a charge.
func (s *sandbox) follower(kind payment.Kind, amount int64, intentRef string) provider.Call {
	p := &payment.Payment{Amount: amount, Currency: s.currency}
	p.Kind = kind
	return newCall(p, intentRef)
}

func (s *sandbox) ask(ctx context.Context, to string, call func(context.Context) (payment.Object, error)) answer {
	object, err := paced(ctx, s.caller, call)
	s.requestID = object.RequestID
	if err != nil {
		s.requestID = provider.Explain(err).RequestID
	}
	return answer{object, err, to}
}

func (s *sandbox) create(ctx context.Context, call provider.Call) answer {
	a := s.ask(ctx, "create", func(ctx context.Context) (payment.Object, error) { return s.adapter.CreateIntent(ctx, call) })
	switch {
	case a.err == nil && !slices.ContainsFunc(s.intents, func(at provider.Address) bool { return at.Ref == a.Ref }):
		s.intents = append(s.intents, provider.AddressOf(call.Payment, a.Ref))
	case is(a.err, provider.InDoubt), is(a.err, provider.KeySpent):
		s.unanswered = append(s.unanswered, call)
	}
	return a
}

func (s *sandbox) send(ctx context.Context, call provider.Call) answer {
	a := s.ask(ctx, string(call.Payment.Kind), func(ctx context.Context) (payment.Object, error) { return s.adapter.Send(ctx, call) })
	if call.Payment.Kind == payment.Refund && is(a.err, provider.Unauthorized) {
		a.err = fmt.Errorf("the key needs %s: %w", stripe.WriteRefunds, a.err)
	}
	return a
}

func (s *sandbox) cancel(ctx context.Context, call provider.Call) answer {
	return s.ask(ctx, "cancel", func(ctx context.Context) (payment.Object, error) { return s.adapter.CancelIntent(ctx, call) })
}

func (s *sandbox) readIntent(ctx context.Context, ref string) answer {
	return s.readAt(ctx, provider.Address{Kind: payment.Charge, Ref: ref})
}

func (s *sandbox) readAt(ctx context.Context, at provider.Address) answer {
	return s.ask(ctx, "read", func(ctx context.Context) (payment.Object, error) { return s.adapter.Read(ctx, at) })
}

func (s *sandbox) list(ctx context.Context, query provider.Query) ([]payment.Object, error) {
	return listAll(ctx, s, s.adapter.List, query)
}

// lister reads one page of a list.
type lister[T any] func(context.Context, provider.Query) (provider.Page[T], error)

// listAll returns every item that a query selects.
func listAll[T any](ctx context.Context, s *sandbox, list lister[T], query provider.Query) ([]T, error) {
	var items []T
	for {
		page, err := paced(ctx, s.caller, func(ctx context.Context) (provider.Page[T], error) { return list(ctx, query) })
		if err != nil {
			s.requestID = provider.Explain(err).RequestID
			return nil, fmt.Errorf("list: %w", err)
		}
		items = append(items, page.Items...)
		if query.Cursor = page.Next; page.Next == "" {
			return items, nil
		}
	}
}

// cleanUp cancels every intent that is neither paid nor canceled.
func cleanUp(ctx context.Context, s *sandbox) (string, error) {
	var failure error
	for _, call := range slices.Clone(s.unanswered) {
		if err := s.create(ctx, call).err; err != nil {
			failure = fmt.Errorf("an intent that was never confirmed may be left: %w", err)
		}
	}
	var left []string
	for _, at := range s.intents {
		if now := s.readAt(ctx, at); now.State == payment.StateSucceeded || now.State == payment.StateCanceled {
			continue
		}
		if err := s.cancel(ctx, newCall(s.newDirectCharge(at.ConnectedAccount), at.Ref)).inState(payment.StateCanceled); err != nil {
			left, failure = append(left, at.Ref), cmp.Or(failure, err)
		}
	}
	if len(left) > 0 {
		return "", fmt.Errorf("cancel %v in the dashboard: %w", left, failure)
	}
	return fmt.Sprintf("%d intents, each paid or canceled", len(s.intents)), failure
}
