package stripe_test

import (
	"context"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/payonce/payonce/internal/payment"
	"github.com/payonce/payonce/provider"
)

// sample is one request that the adapter can send.
type sample struct {
	name string
	send func(ctx context.Context, p provider.Provider) error
}

func errorOf[T any](_ T, err error) error { return err }

func fixedCall(intent payment.Params, fundsRef string) provider.Call {
	p := payment.New(payment.AccountID{}, "golden", payment.Request{Params: intent, Metadata: payment.Metadata{"never": "sent"}}, time.Now())
	p.Labeled = false // labeledSamples has the calls that carry a label.
	p.MandateAcceptance = payment.MandateAcceptance{IPAddress: "192.0.2.7", UserAgent: "Browser/1"}
	return provider.Call{Key: "the-key", Payment: &p, IntentRef: "pi_123", FundsRef: fundsRef}
}

func sendSample(name string, intent payment.Params, fundsRef string) sample {
	return sample{name, func(ctx context.Context, p provider.Provider) error {
		return errorOf(p.Send(ctx, fixedCall(intent, fundsRef)))
	}}
}

func chargeSamples(name string, intent payment.Params) []sample {
	return []sample{
		{"prepare " + name, func(ctx context.Context, p provider.Provider) error {
			return errorOf(p.CreateIntent(ctx, fixedCall(intent, "")))
		}},
		sendSample("confirm "+name, intent, ""),
	}
}

func labeledSamples() []sample {
	labeled := func(params payment.Params, unique bool) provider.Call {
		call := fixedCall(params, "")
		call.Deployment, call.Payment.Labeled, call.Payment.UniqueReference = payment.DeploymentID{0xde}, true, unique
		return call
	}
	payout := usd(payment.Payout, 700)
	payout.Reference = "inv-7"
	mark := func(name string, mark payment.Mark) sample {
		call := labeled(payout, false)
		mark.Kind, mark.PaymentID = payment.Payout, call.Payment.ID
		return sample{name, func(ctx context.Context, p provider.Provider) error { return p.Mark(ctx, call, mark) }}
	}
	return []sample{
		{"prepare with a label", func(ctx context.Context, p provider.Provider) error {
			return errorOf(p.CreateIntent(ctx, labeled(charge("pm_123"), false)))
		}},
		{"payout with a label and a unique reference", func(ctx context.Context, p provider.Provider) error {
			return errorOf(p.Send(ctx, labeled(payout, true)))
		}},
		{"capture with a label", func(ctx context.Context, p provider.Provider) error {
			return errorOf(p.Send(ctx, labeled(usd(payment.Capture, 700), false)))
		}},
		{"list of captures", func(ctx context.Context, p provider.Provider) error {
			return errorOf(p.List(ctx, provider.Query{Kind: payment.Capture, From: time.Unix(1_700_000_000, 0)}))
		}},
		mark("mark of a failure", payment.Mark{Failure: payment.Failure{Code: payment.Rejected, Message: "No.", DeclineCode: "no"}}),
		mark("mark of a record", payment.Mark{Ref: "po_123"}),
	}
}

// samples has every call, bare and with each of its options.
func samples() []sample {
	noted := func(kind payment.Kind, destination string) payment.Params {
		return payment.Params{Kind: kind, Amount: 700, Currency: "eur", Destination: destination, Reference: "inv-7", Description: "Blue & green"}
	}
	onSession := noted(payment.Charge, "")
	onSession.PaymentMethodToken, onSession.Customer, onSession.SavePaymentMethod = "pm_123", "cus_123", true
	onSession.Hold, onSession.StatementDescriptorSuffix, onSession.ReturnURL = true, "SOCKS", "https://shop.example/done?order=7"
	offSession := charge("pm_123")
	offSession.Customer, offSession.OffSession = "cus_123", true

	element := charge("")
	element.ConfirmationToken, element.UseSDK, element.ReceiptEmail = "ctoken_123", true, "payer@example.com"
	element.ProviderMetadata = payment.Metadata{"a&b=c": "7"}
	element.ProviderOptions = `{"excluded_payment_method_types":["klarna","boleto"],"payment_method_configuration":"pmc_123",` +
		`"payment_method_options":{"boleto":{"expires_after_days":2},"card":{"require_cvc_recollection":true}},` +
		`"shipping":{"address":{"city":"Bonn"},"name":"A & B"}}`
	redirected := charge("")
	redirected.ConfirmationToken, redirected.ReturnURL = "ctoken_123", "https://shop.example/done"
	firstDebit := charge("pm_123")
	firstDebit.MandateAccepted, firstDebit.ProviderOptions = true, `{"payment_method_types":["sepa_debit"],"statement_descriptor":"SOCK SHOP"}`
	laterDebit := offSession
	laterDebit.Mandate = "mandate_123"
	explained, fromCards := usd(payment.Refund, 700), usd(payment.Payout, 700)
	explained.Reason, explained.ProviderMetadata, fromCards.SourceType = "duplicate", payment.Metadata{"ticket": "9"}, "card"

	all := slices.Concat(
		chargeSamples("bare", charge("pm_123")),
		chargeSamples("on session", onSession),
		chargeSamples("off session", offSession),
		chargeSamples("from Payment Element", element),
		chargeSamples("with a token and a redirect", redirected),
		chargeSamples("first debit", firstDebit),
		chargeSamples("later debit", laterDebit),
		labeledSamples(),
		[]sample{
			sendSample("refund with a reason", explained, ""),
			sendSample("payout with a source type", fromCards, ""),
			{"void", func(ctx context.Context, p provider.Provider) error {
				return errorOf(p.CancelIntent(ctx, fixedCall(charge("pm_123"), "")))
			}},
			sendSample("capture", noted(payment.Capture, ""), ""),
			sendSample("cancellation", noted(payment.Cancellation, ""), ""),
			sendSample("refund bare", usd(payment.Refund, 700), ""),
			sendSample("refund with options", noted(payment.Refund, ""), ""),
			sendSample("payout bare", usd(payment.Payout, 700), ""),
			sendSample("payout with options", noted(payment.Payout, "ba_123"), ""),
			sendSample("transfer bare", payment.Params{Kind: payment.Transfer, Amount: 700, Currency: "usd", Destination: "acct_123"}, ""),
			sendSample("transfer with options", noted(payment.Transfer, "acct_123"), "ch_123"),
			{"account", func(ctx context.Context, p provider.Provider) error { return errorOf(p.Account(ctx)) }},
		},
	)
	narrow := provider.Query{From: time.Unix(1_700_000_000, 9e8), To: time.Unix(1_700_000_060, 9e8), ChargeRef: "pi_123", Cursor: "id_123"}
	for _, kind := range []payment.Kind{payment.Charge, payment.Refund, payment.Payout, payment.Transfer} {
		narrow := narrow
		narrow.Kind = kind
		all = append(all,
			sample{"read " + string(kind), func(ctx context.Context, p provider.Provider) error {
				return errorOf(p.Read(ctx, provider.Address{Kind: kind, Ref: "id_123"}))
			}},
			sample{"list every " + string(kind), func(ctx context.Context, p provider.Provider) error {
				return errorOf(p.List(ctx, provider.Query{Kind: kind}))
			}},
			sample{"narrow list of " + string(kind), func(ctx context.Context, p provider.Provider) error { return errorOf(p.List(ctx, narrow)) }},
		)
	}
	all = append(all,
		sample{"balance", func(ctx context.Context, p provider.Provider) error { return errorOf(p.Balance(ctx)) }},
		sample{"entries", func(ctx context.Context, p provider.Provider) error { return errorOf(p.Entries(ctx, narrow)) }},
		sample{"entries of a payout", func(ctx context.Context, p provider.Provider) error {
			return errorOf(p.PayoutEntries(ctx, "po_123", "id_123"))
		}},
	)
	all = append(all,
		sample{"disputes", func(ctx context.Context, p provider.Provider) error { return errorOf(p.Disputes(ctx, narrow)) }},
		sample{"read dispute", func(ctx context.Context, p provider.Provider) error {
			return errorOf(p.ReadDispute(ctx, provider.Address{Ref: "id_123"}))
		}},
		sample{"events", func(ctx context.Context, p provider.Provider) error { return errorOf(p.Events(ctx, narrow)) }},
	)
	return append(all, connectSamples()...)
}

func connectSamples() []sample {
	withFee, withShare, direct := charge("pm_123"), charge("pm_123"), charge("pm_123")
	withFee.Destination, withFee.ApplicationFeeAmount, withFee.OnBehalfOf, withFee.TransferGroup = "acct_123", 70, "acct_123", "order 7"
	withShare.Currency, withShare.Destination, withShare.ProviderOptions = "isk", "acct_123", `{"transfer_data":{"amount":600}}`
	direct.ConnectedAccount, direct.ApplicationFeeAmount = "acct_123", 70
	undoing, grouped := usd(payment.Refund, 700), usd(payment.Transfer, 700)
	undoing.ReverseTransfer, undoing.RefundApplicationFee = true, true
	grouped.Destination, grouped.TransferGroup = "acct_123", "order 7"
	list := func(name string, query provider.Query) sample {
		query.Kind, query.From, query.To, query.Cursor = payment.Reversal, time.Unix(1_700_000_000, 0), time.Unix(1_700_000_060, 0), "id_123"
		return sample{name, func(ctx context.Context, p provider.Provider) error { return errorOf(p.List(ctx, query)) }}
	}
	return []sample{
		chargeSamples("with a destination and a fee", withFee)[0],
		chargeSamples("with a seller's share in krónur", withShare)[0],
		chargeSamples("direct, with a fee", direct)[0],
		sendSample("refund with its transfer and fee", undoing, ""),
		sendSample("transfer in a group", grouped, ""),
		{"reversal", func(ctx context.Context, p provider.Provider) error {
			call := fixedCall(usd(payment.Reversal, 700), "")
			call.IntentRef = "tr_123"
			return errorOf(p.Send(ctx, call))
		}},
		{"read reversal", func(ctx context.Context, p provider.Provider) error {
			return errorOf(p.Read(ctx, provider.Address{Kind: payment.Reversal, Ref: "trr_123", TransferRef: "tr_123"}))
		}},
		list("list of a transfer's reversals", provider.Query{ChargeRef: "tr_123"}),
		list("list of recent reversals", provider.Query{}),
	}
}

// A change to a POST in the golden file makes Stripe refuse the retries of
// payments that are in flight during an upgrade. Edit it by hand, knowingly.
func TestRequestsAreExactlyThese(t *testing.T) {
	t.Parallel()
	seen := make(chan string, 1)
	adapter := adapterFor(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, err := io.ReadAll(r.Body)
		assert.NoError(t, err)
		assert.Equal(t, r.Method == http.MethodPost, len(body) > 0)
		assert.Equal(t, r.Method == http.MethodPost, r.Header.Get("Idempotency-Key") == "the-key")
		assert.Empty(t, r.TransferEncoding)
		assert.Equal(t, "Bearer "+testKey, r.Header.Get("Authorization"))
		assert.NotEmpty(t, r.Header.Get("Stripe-Version"))
		assert.Empty(t, r.Header.Get("X-Stripe-Client-Telemetry"))

		params, err := url.ParseQuery(r.URL.RawQuery + string(body))
		assert.NoError(t, err)
		lines := []string{r.Method + " " + r.URL.Path}
		for _, name := range slices.Sorted(maps.Keys(params)) {
			lines = append(lines, "  "+name+" = "+strings.Join(params[name], ", "))
		}
		seen <- strings.Join(lines, "\n")
		w.WriteHeader(http.StatusTeapot)
	}))

	var got strings.Builder
	for _, s := range samples() {
		require.ErrorContains(t, s.send(t.Context(), adapter), "418", s.name)
		fmt.Fprintf(&got, "# %s\n%s\n", s.name, <-seen)
	}
	want, err := os.ReadFile("testdata/requests.golden")
	require.NoError(t, err)
	assert.Equal(t, strings.ReplaceAll(string(want), "\r\n", "\n"), got.String())
}

func TestIncompleteCallsSendNothingAndFailNothing(t *testing.T) {
	t.Parallel()
	adapter := adapterFor(t, http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { t.Errorf("sent %s", r.URL) }))
	keyless := fixedCall(usd(payment.Payout, 1), "")
	keyless.Key = ""
	for _, call := range []provider.Call{
		keyless,
		fixedCall(charge(""), ""),
		fixedCall(usd(payment.Refund, 0), ""),
		newCall(charge("pm_123")),
		newCall(usd(payment.Refund, 1)),
		newCall(usd(payment.Cancellation, 1)),
	} {
		requireClass(t, errorOf(adapter.Send(t.Context(), call)), provider.InDoubt)
	}
	requireClass(t, errorOf(adapter.Read(t.Context(), provider.Address{Kind: payment.Charge, Ref: ""})), provider.InDoubt)
}
