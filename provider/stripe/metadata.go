package stripe

import (
	"encoding/hex"
	"maps"
	"slices"

	stripego "github.com/stripe/stripe-go/v85"

	"github.com/payonce/payonce/internal/payment"
	"github.com/payonce/payonce/provider"
)

// What this file writes stays at Stripe for good, and is read after a restore.

// wireMetadata is our entries in an object's metadata.
type wireMetadata struct {
	PaymentID string `json:"payonce_id"`
	Label     string `json:"payonce_label"`

	// A capture adds these to its charge's intent.
	CaptureID    string `json:"payonce_capture_id"`
	CaptureLabel string `json:"payonce_capture_label"`

	// A mark has these in place of PaymentID, so that nothing takes it for a charge.
	Mark        string `json:"payonce_mark"`
	Code        string `json:"payonce_code"`
	Message     string `json:"payonce_message"`
	DeclineCode string `json:"payonce_decline_code"`
	Ref         string `json:"payonce_ref"`
	// A run's mark has only this.
	Run string `json:"payonce_canceled_run"`
	// A connected account's mark has only this.
	ConnectedAccount string `json:"payonce_connected_account"`
}

func metadata(call provider.Call) map[string]string {
	p := call.Payment
	entries := map[string]string{}
	maps.Copy(entries, p.ProviderMetadata)
	entries["payonce_id"] = p.PublicID()
	if p.Labeled {
		entries["payonce_label"] = labelOf(call)
	}
	if p.Reference != "" {
		entries["reference"] = p.Reference
	}
	return entries
}

// captureMetadata is merged into the intent's, so it shares no name with the charge's.
func captureMetadata(call provider.Call) map[string]string {
	if !call.Payment.Labeled {
		return nil
	}
	return map[string]string{"payonce_capture_id": call.Payment.PublicID(), "payonce_capture_label": labelOf(call)}
}

func (m *wireMetadata) captureID() payment.ID {
	_, id, _ := payment.ParseID(m.CaptureID)
	return id
}

func labelOf(call provider.Call) string {
	p := call.Payment
	return formatLabel(p.Label(call.Deployment).On(p.ConnectedAccount, p.ID))
}

// formatLabel writes the deployment, the digest and any reference, in hexadecimal.
func formatLabel(label payment.Label) string {
	raw := slices.Concat(label.Deployment[:], label.Digest[:])
	if label.Reference != (payment.ReferenceID{}) {
		raw = append(raw, label.Reference[:]...)
	}
	return hex.EncodeToString(raw)
}

// parseLabel returns the zero Label for anything that formatLabel did not write.
func parseLabel(text string) (label payment.Label) {
	raw, err := hex.DecodeString(text)
	if err != nil || len(raw) < len(label.Deployment)+len(label.Digest) {
		return label
	}
	for _, part := range [][]byte{label.Deployment[:], label.Digest[:], label.Reference[:]} {
		raw = raw[copy(part, raw):]
	}
	return label
}

// createMark makes a mark as an intent that is never confirmed, since any key that
// can charge can make one and list it. Nobody gets its client secret.
func createMark(call provider.Call, mark payment.Mark) request {
	var entries map[string]string
	var note string
	switch {
	case mark.Run != payment.RunID{}:
		entries, note = map[string]string{"payonce_canceled_run": payment.ID(mark.Run).String()}, "the rest of a canceled run must not be sent"
	case mark.ConnectedAccount != "":
		entries, note = map[string]string{"payonce_connected_account": mark.ConnectedAccount}, "it makes payments as "+mark.ConnectedAccount
	default:
		id := payment.FormatID(mark.Kind, mark.PaymentID)
		entries, note = map[string]string{
			"payonce_mark": id, "payonce_label": formatLabel(call.Payment.Label(call.Deployment)), "payonce_ref": mark.Ref,
			"payonce_code": string(mark.Failure.Code), "payonce_message": mark.Failure.Message, "payonce_decline_code": mark.Failure.DeclineCode,
		}, id+" must not be sent"
		maps.DeleteFunc(entries, func(_, value string) bool { return value == "" })
	}
	return intents.all(&stripego.PaymentIntentCreateParams{
		// The amount is above the least charge in every currency of settlement.
		Amount: new(int64(500)), Currency: new("usd"), Metadata: entries,
		Description: new("Not a payment: payonce's note that " + note + "."),
	})
}

func (m *wireMetadata) mark(key string) payment.Mark {
	if run, ok := payment.ParseBareID(m.Run); ok {
		return payment.Mark{Run: payment.RunID(run)}
	}
	if isID(m.ConnectedAccount) {
		return payment.Mark{ConnectedAccount: m.ConnectedAccount}
	}
	kind, id, ok := payment.ParseID(m.Mark)
	if !ok || m.Code == "" && !isID(m.Ref) {
		return payment.Mark{}
	}
	return payment.Mark{Kind: kind, PaymentID: id, Ref: clean(m.Ref, key), Failure: payment.Failure{
		Code: payment.FailureCode(clean(m.Code, key)), Message: clean(m.Message, key), DeclineCode: clean(m.DeclineCode, key),
	}}
}
