package stripe

import (
	"context"
	"net/http"
	"time"

	stripego "github.com/stripe/stripe-go/v85"

	"github.com/payonce/payonce/internal/payment"
	"github.com/payonce/payonce/provider"
)

// pageSize is the most that Stripe allows.
const pageSize = 100

// List implements [provider.Provider].
func (a *Adapter) List(ctx context.Context, query provider.Query) (provider.Page[payment.Object], error) {
	switch {
	case query.Kind == payment.Capture:
		return a.recentCaptures(ctx, query)
	case query.Kind == payment.Reversal && query.ChargeRef == "":
		return a.recentReversals(ctx, query)
	}
	return list(ctx, a, resourceOf(query.Kind), query, func(wire *wireObject) (payment.Object, bool) {
		object, known := wire.object(a.key)
		if !known && object.PaymentID.IsZero() {
			// Other traffic must not hide our own objects on its page.
			object.State, known = payment.StateProcessing, true
		}
		return object, known
	})
}

func list[T any](ctx context.Context, a *Adapter, of resource, query provider.Query, convert func(*wireObject) (T, bool)) (provider.Page[T], error) {
	// Every list takes the parameters of the refunds', bar payment_intent.
	params := &stripego.RefundListParams{
		ListParams:   pageAfter(query.Cursor),
		CreatedRange: &stripego.RangeQueryParams{GreaterThanOrEqual: seconds(query.From), LesserThanOrEqual: seconds(query.To)},
	}
	if of == refunds {
		params.PaymentIntent = optional(query.ChargeRef)
	}
	req := of.all(params)
	soleType := eventTypeOf(query.Kind)
	if of == events {
		types := followedTypes
		if soleType != "" {
			types = []*string{&soleType}
		}
		req.params = &stripego.EventListParams{ListParams: params.ListParams, CreatedRange: params.CreatedRange, Types: types}
	}
	if of == reversals {
		var err error
		if req, err = reversalsOf(query.ChargeRef, "", &stripego.TransferReversalListParams{ListParams: params.ListParams}); err != nil {
			return provider.Page[T]{}, err
		}
	}
	req.account = query.ConnectedAccount
	wire, r, err := readPage[wireObject](ctx, a, req)
	if err != nil {
		failure := provider.Explain(err)
		if of == events && soleType != "" && r.status == http.StatusForbidden && failure.Class == provider.Unauthorized && !failure.Disconnected {
			// The permission for events is optional, and nothing takes this list for complete.
			return provider.Page[T]{}, nil
		}
		return provider.Page[T]{}, err
	}
	page := provider.Page[T]{Items: make([]T, len(wire.Items)), Next: wire.Next}
	for i := range wire.Items {
		var known bool
		if page.Items[i], known = convert(&wire.Items[i]); !known {
			return provider.Page[T]{}, r.unknownStatus(&wire.Items[i])
		}
	}
	return page, nil
}

// eventTypeOf names the events that stand in for the list of a kind that has none.
func eventTypeOf(kind payment.Kind) string {
	switch kind {
	case payment.Capture:
		return "payment_intent.succeeded"
	case payment.Reversal:
		return "transfer.reversed"
	default:
		return ""
	}
}

func pageAfter(cursor string) stripego.ListParams {
	return stripego.ListParams{Limit: new(int64(pageSize)), StartingAfter: optional(cursor)}
}

// identified is any type that embeds [wireIdentity].
type identified interface{ identity() wireIdentity }

func (w wireIdentity) identity() wireIdentity { return w }

// readPage reads one page of a request's resource, as Stripe sends it.
func readPage[W identified](ctx context.Context, a *Adapter, req request) (page provider.Page[W], r reply, err error) {
	var wire struct {
		Object  string `json:"object"`
		Data    []W    `json:"data"`
		HasMore *bool  `json:"has_more"`
	}
	req.method = http.MethodGet
	if r, err = a.do(ctx, req, &wire); err != nil {
		return page, r, err
	}
	// A page wrongly taken for the last would pass for proof of absence.
	if wire.Object != "list" || wire.Data == nil || wire.HasMore == nil || *wire.HasMore && len(wire.Data) == 0 {
		return page, r, r.unexpected("it is not a page of a list")
	}
	for i := range wire.Data {
		if item := wire.Data[i].identity(); !item.is(string(req.resource)) {
			return page, r, r.unexpected("it lists something that is not a " + string(req.resource))
		}
	}
	if page.Items = wire.Data; *wire.HasMore {
		page.Next = wire.Data[len(wire.Data)-1].identity().ID
	}
	return page, r, nil
}

// seconds rounds down, as Stripe does when it dates an object, so both bounds
// keep every object made within them. It gives 0, no bound, for the zero time.
func seconds(t time.Time) int64 { return max(t.Unix(), 0) }
