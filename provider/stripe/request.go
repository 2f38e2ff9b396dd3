package stripe

import (
	"net/url"

	stripego "github.com/stripe/stripe-go/v85"

	"github.com/payonce/payonce/internal/payment"
	"github.com/payonce/payonce/provider"
)

// A key replays only for the same parameters. Changing what this file sends for
// a payment breaks the retries of those in flight during the upgrade.

// resource is Stripe's name for a type of object.
type resource string

const (
	intents   resource = "payment_intent"
	refunds   resource = "refund"
	payouts   resource = "payout"
	transfers resource = "transfer"
	reversals resource = "transfer_reversal"
	disputes  resource = "dispute"
)

func resourceOf(kind payment.Kind) resource {
	switch kind {
	case payment.Refund:
		return refunds
	case payment.Payout:
		return payouts
	case payment.Transfer:
		return transfers
	case payment.Reversal:
		return reversals
	default:
		return intents
	}
}

type request struct {
	method   string
	path     string
	key      string
	params   stripego.ParamsContainer
	resource resource
	// ref is the object in the path, if there is one.
	ref string
	// account is the connected account to act as, if any.
	account string
}

// all is a request to the resource's collection.
func (r resource) all(params stripego.ParamsContainer) request {
	return request{path: "/v1/" + string(r) + "s", params: params, resource: r}
}

// at is a request to one object, or to an action on it.
func (r resource) at(ref, action string, params stripego.ParamsContainer) (request, error) {
	if ref == "" {
		return request{}, misuse("the id of a " + string(r))
	}
	req := r.all(params)
	req.path, req.ref = req.path+"/"+url.PathEscape(ref)+action, ref
	return req, nil
}

// reversalsOf is a request to a transfer's reversals, or to one of them if ref is set.
func reversalsOf(transferRef, ref string, params stripego.ParamsContainer) (request, error) {
	req, err := transfers.at(transferRef, "/reversals", params)
	if req.resource, req.ref = reversals, ref; ref != "" {
		req.path += "/" + url.PathEscape(ref)
	}
	return req, err
}

// createIntent names no payment method, so nothing can pay the intent but our
// own confirmation.
func createIntent(call provider.Call) (request, error) {
	p := call.Payment
	amount, err := toStripe(p)
	if err != nil {
		return request{}, err
	}
	params := &stripego.PaymentIntentCreateParams{
		Amount: &amount, Currency: &p.Currency, Metadata: metadata(call), Customer: optional(p.Customer),
		Description: optional(p.Description), StatementDescriptorSuffix: optional(p.StatementDescriptorSuffix),
		ReceiptEmail: optional(p.ReceiptEmail),
	}
	options, err := readOptions(p.ProviderOptions)
	if err != nil {
		return request{}, err
	}
	options.onCreate.addTo(&params.Params)
	// Stripe takes a list of types or chooses them itself, and refuses both at once.
	if !options.onCreate.has("payment_method_types[0]") {
		params.AutomaticPaymentMethods = &stripego.PaymentIntentCreateAutomaticPaymentMethodsParams{Enabled: new(true)}
		if p.ReturnURL == "" {
			params.AutomaticPaymentMethods.AllowRedirects = new("never")
		}
	}
	if p.Hold {
		params.CaptureMethod = new("manual")
	}
	if p.SavePaymentMethod {
		params.SetupFutureUsage = new("off_session")
	}
	return intents.all(params), addConnect(params, p)
}

// addConnect says whose sale an intent is, and how its money is shared.
func addConnect(params *stripego.PaymentIntentCreateParams, p *payment.Payment) (err error) {
	params.OnBehalfOf, params.TransferGroup = optional(p.OnBehalfOf), optional(p.TransferGroup)
	if params.ApplicationFeeAmount, err = optionalPart(p, p.ApplicationFeeAmount); err != nil || p.Destination == "" {
		return err
	}
	params.TransferData = &stripego.PaymentIntentCreateTransferDataParams{Destination: &p.Destination}
	params.TransferData.Amount, err = optionalPart(p, p.ProviderOptions.TransferAmount())
	return err
}

// confirmIntent must not set error_on_requires_action, which Stripe refuses on an
// intent with automatic payment methods. The worker cancels an intent that asks
// for an action which nobody can take.
func confirmIntent(call provider.Call) (request, error) {
	p := call.Payment
	if p.PaymentMethodToken == "" && p.ConfirmationToken == "" {
		// Stripe would charge the customer's default source.
		return request{}, misuse("a payment method")
	}
	params := &stripego.PaymentIntentConfirmParams{
		PaymentMethod: optional(p.PaymentMethodToken), ConfirmationToken: optional(p.ConfirmationToken),
		ReturnURL: optional(p.ReturnURL), Mandate: optional(p.Mandate),
	}
	options, err := readOptions(p.ProviderOptions)
	if err != nil {
		return request{}, err
	}
	options.onConfirm.addTo(&params.Params)
	// A confirmation token asks for the SDK unless the request says otherwise.
	if p.UseSDK || p.ConfirmationToken != "" {
		params.UseStripeSDK = &p.UseSDK
	}
	if p.MandateAccepted {
		params.MandateData = &stripego.PaymentIntentMandateDataParams{
			CustomerAcceptance: &stripego.PaymentIntentMandateDataCustomerAcceptanceParams{
				Type: new("online"),
				Online: &stripego.PaymentIntentMandateDataCustomerAcceptanceOnlineParams{
					IPAddress: &p.MandateAcceptance.IPAddress, UserAgent: &p.MandateAcceptance.UserAgent,
				},
			},
		}
	}
	if p.OffSession {
		params.OffSession = new(true)
	}
	return intents.at(call.IntentRef, "/confirm", params)
}

func abandonIntent(call provider.Call) (request, error) { return cancelIntent(call, "abandoned") }

func cancelIntent(call provider.Call, reason string) (request, error) {
	return intents.at(call.IntentRef, "/cancel", &stripego.PaymentIntentCancelParams{CancellationReason: &reason})
}

func sendRequest(call provider.Call) (request, error) {
	p := call.Payment
	if p.Kind == payment.Cancellation {
		return cancelIntent(call, "requested_by_customer")
	}
	amount, err := toStripe(p)
	if err != nil {
		return request{}, err
	}
	switch p.Kind {
	case payment.Charge:
		return confirmIntent(call)
	case payment.Capture:
		return intents.at(call.IntentRef, "/capture", &stripego.PaymentIntentCaptureParams{AmountToCapture: &amount, Metadata: captureMetadata(call)})
	case payment.Refund:
		if call.IntentRef == "" {
			return request{}, misuse("the id of the payment_intent to refund")
		}
		return refunds.all(&stripego.RefundCreateParams{
			PaymentIntent: &call.IntentRef, Amount: &amount, Metadata: metadata(call), Reason: optional(p.Reason),
			ReverseTransfer: optional(p.ReverseTransfer), RefundApplicationFee: optional(p.RefundApplicationFee),
		}), nil
	case payment.Payout:
		return payouts.all(&stripego.PayoutCreateParams{
			Amount: &amount, Currency: &p.Currency, Metadata: metadata(call),
			Description: optional(p.Description), Destination: optional(p.Destination), SourceType: optional(p.SourceType),
		}), nil
	case payment.Transfer:
		return transfers.all(&stripego.TransferCreateParams{
			Amount: &amount, Currency: &p.Currency, Metadata: metadata(call), Destination: &p.Destination,
			Description: optional(p.Description), SourceTransaction: optional(call.FundsRef), TransferGroup: optional(p.TransferGroup),
		}), nil
	case payment.Reversal:
		return reversalsOf(call.IntentRef, "", &stripego.TransferReversalCreateParams{Amount: &amount, Metadata: metadata(call)})
	default:
		return request{}, misuse("a kind of payment")
	}
}

// optional leaves an empty parameter out, since Stripe reads it as "unset".
func optional[T string | bool](value T) *T {
	var zero T
	if value == zero {
		return nil
	}
	return new(value)
}

// optionalPart converts some of a payment's amount, and leaves out none.
func optionalPart(p *payment.Payment, amount int64) (*int64, error) {
	if amount == 0 {
		return nil, nil
	}
	converted, err := partToStripe(p, amount)
	return &converted, err
}
