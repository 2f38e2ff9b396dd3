package stripe

import (
	"context"
	"slices"

	"github.com/go-json-experiment/json"

	"github.com/payonce/payonce/internal/payment"
	"github.com/payonce/payonce/provider"
)

// recentCaptures lists our captures that have succeeded, each as its intent under the capture's own
// id and label. Stripe lists an intent only by when it was created, so they are taken from its events.
func (a *Adapter) recentCaptures(ctx context.Context, query provider.Query) (provider.Page[payment.Object], error) {
	page, err := list(ctx, a, events, query, func(event *wireObject) (payment.Object, bool) {
		var intent wireIdentity
		if json.Unmarshal(event.Data.Object, &intent, lenient) != nil || !intent.is(string(intents)) {
			return payment.Object{}, true
		}
		return payment.Object{
			Ref: intent.ID, PaymentID: intent.Metadata.captureID(), Label: parseLabel(intent.Metadata.CaptureLabel), State: payment.StateSucceeded,
		}, true
	})
	page.Items = slices.DeleteFunc(page.Items, func(o payment.Object) bool { return o.PaymentID.IsZero() })
	return page, err
}
