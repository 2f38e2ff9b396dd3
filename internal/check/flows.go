package check

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"

	"github.com/payonce/payonce/internal/payment"
	"github.com/payonce/payonce/provider"
)

// Stripe's test payment methods, which every sandbox knows.
const (
	goodCard      = "pm_card_visa"
	declinedCard  = "pm_card_visa_chargeDeclined"
	challengeCard = "pm_card_threeDSecure2Required"
	// onSessionCard needs the payer for every payment.
	onSessionCard = "pm_card_authenticationRequired"
)

// flow tests one assumption on intents of its own. run returns what Stripe did,
// as an error if that differs.
type flow struct {
	name, assumed string
	run           func(context.Context, *sandbox) (string, error)
}

func flows() []flow {
	return []flow{
		{"charge", "a new intent is unpaid, and confirming pays it", charge},
		{"decline", "a declined intent says why, and can be canceled", decline},
		{"challenge", "3-D Secure gives a page, and can be canceled", challenge},
		{"challenge, no return URL", "it waits, and can be canceled", challengeWithoutReturnURL},
		{"challenge, off session", "it is declined for lack of authentication", challengeOffSession},
		{"hold", "a hold captures nothing", hold},
		{"capture", "part of a hold can be captured, which adds to its metadata", capture},
		{"cancel", "a hold can be released", cancelHold},
		{"refund", "part of a charge can be refunded", refund},
		{"replayed key", "a repeated create gives the same intent", replayCreate},
		{"replayed decline", "a repeated confirm gives the stored refusal", replayDecline},
		{"replayed refund", "a repeated refund makes no second one", replayRefund},
		{"changed body", "a key refuses other parameters", changeBody},
		{"changed endpoint", "a confirm's key refuses a cancel", changeEndpoint},
		{"confirm when paid", "it is refused under a new key", confirmPaid},
		{"confirm when canceled", "it is refused under a new key", confirmCanceled},
		{"cancel when paid", "it is refused", cancelPaid},
		{"second capture", "it is refused under a new key, and leaves no metadata", captureTwice},
		{"capture when canceled", "it is refused", captureCanceled},
		{"refund beyond the charge", "it is refused", refundTooMuch},
		{"look-up", "a list shows a new intent at once, with our id", lookUp},
		{"missing intent", "Stripe says that there is none", readMissing},
		{"events", "a refund makes one, and a list shows it", listedEvent},
		{"balance transactions", "a charge's and its refund's name the intent", listedEntries},
	}
}

func charge(ctx context.Context, s *sandbox) (string, error) {
	intent, err := s.paid(ctx)
	if err == nil && intent.FundsRef == "" {
		err = errors.New("the paid intent names no charge, which a transfer needs")
	}
	return intent.String(), cmp.Or(err, intent.expect(intent.AmountCaptured == s.amount))
}

func decline(ctx context.Context, s *sandbox) (string, error) {
	declined, err := s.confirmRefused(ctx, s.newCharge(declinedCard), payment.Declined)
	if err != nil {
		return "", err
	}
	if err := s.readIntent(ctx, declined.call.IntentRef).inState(payment.StateDeclined); err != nil {
		return "", err
	}
	return s.thenCancel(ctx, declined)
}

func challenge(ctx context.Context, s *sandbox) (string, error) {
	p := s.newCharge(challengeCard)
	p.ReturnURL = "https://example.com/return"
	intent, err := s.confirm(ctx, p, payment.StateRequiresAction)
	if err != nil {
		return "", err
	}
	if intent.Action.URL == "" {
		return "", fmt.Errorf("the action %q has no page", intent.Action.Type)
	}
	return s.thenCancel(ctx, intent)
}

func challengeWithoutReturnURL(ctx context.Context, s *sandbox) (string, error) {
	intent, err := s.confirm(ctx, s.newCharge(challengeCard), payment.StateRequiresAction)
	if err != nil {
		return "", err
	}
	return s.thenCancel(ctx, intent)
}

func challengeOffSession(ctx context.Context, s *sandbox) (string, error) {
	p := s.newCharge(onSessionCard)
	p.OffSession = true
	declined, err := s.confirmRefused(ctx, p, payment.AuthenticationRequired)
	return declined.String(), err
}

func hold(ctx context.Context, s *sandbox) (string, error) {
	intent, err := s.held(ctx)
	return intent.String(), cmp.Or(err, intent.expect(intent.AmountCaptured == 0))
}

func capture(ctx context.Context, s *sandbox) (string, error) {
	intent, err := s.captured(ctx)
	return intent.String(), err
}

func cancelHold(ctx context.Context, s *sandbox) (string, error) {
	intent, err := s.released(ctx)
	return intent.String(), err
}

func refund(ctx context.Context, s *sandbox) (string, error) {
	made, _, err := s.refunded(ctx)
	return made.String(), err
}

func replayCreate(ctx context.Context, s *sandbox) (string, error) {
	call := newCall(s.newCharge(goodCard), "")
	first := s.create(ctx, call)
	if first.err != nil {
		return "", first.unexpected()
	}
	return sameObject(first, s.create(ctx, call))
}

func sameObject(first, repeat answer) (string, error) {
	switch {
	case repeat.err != nil:
		return "", repeat.unexpected()
	case repeat.Ref != first.Ref:
		return "", fmt.Errorf("the key made both %s and %s", first.Ref, repeat.Ref)
	case !repeat.Replayed:
		return "", errors.New("the repeat is not marked as a replay")
	}
	return repeat.String(), nil
}

func replayDecline(ctx context.Context, s *sandbox) (string, error) {
	declined, err := s.confirmRefused(ctx, s.newCharge(declinedCard), payment.Declined)
	if err != nil {
		return "", err
	}
	repeat := s.send(ctx, declined.call)
	if err := repeat.refusedAs(payment.Declined); err != nil {
		return "", err
	}
	if !provider.Explain(repeat.err).Conclusive {
		return "", errors.New("the repeat is not marked as a replay")
	}
	return repeat.String() + ", replayed", nil
}

func replayRefund(ctx context.Context, s *sandbox) (string, error) {
	first, call, err := s.refunded(ctx)
	if err != nil {
		return "", err
	}
	return s.replaysOnce(ctx, first, call)
}

func changeBody(ctx context.Context, s *sandbox) (string, error) {
	call := newCall(s.newCharge(goodCard), "")
	if first := s.create(ctx, call); first.err != nil {
		return "", first.unexpected()
	}
	call.Payment = s.newCharge(goodCard)
	call.Payment.Amount /= 2
	changed := s.create(ctx, call)
	return changed.String(), changed.failedAs(provider.KeyMismatch)
}

// The worker cancels a charge that seems unsent under its confirm's key, so that
// Stripe objects if a restore has erased the record of a confirm.
func changeEndpoint(ctx context.Context, s *sandbox) (string, error) {
	held, err := s.held(ctx)
	if err != nil {
		return "", err
	}
	changed := s.cancel(ctx, held.call)
	return changed.String(), changed.failedAs(provider.KeyMismatch)
}

func confirmPaid(ctx context.Context, s *sandbox) (string, error) {
	intent, err := s.paid(ctx)
	if err != nil {
		return "", err
	}
	return s.refuses(ctx, newCall(intent.call.Payment, intent.Ref))
}

func confirmCanceled(ctx context.Context, s *sandbox) (string, error) {
	call, err := s.unconfirmed(ctx, s.newCharge(goodCard))
	if err != nil {
		return "", err
	}
	if err := s.cancel(ctx, newCall(call.Payment, call.IntentRef)).inState(payment.StateCanceled); err != nil {
		return "", err
	}
	return s.refuses(ctx, call)
}

func cancelPaid(ctx context.Context, s *sandbox) (string, error) {
	intent, err := s.paid(ctx)
	if err != nil {
		return "", err
	}
	return s.refuses(ctx, s.follower(payment.Cancellation, s.amount, intent.Ref))
}

func captureTwice(ctx context.Context, s *sandbox) (string, error) {
	intent, err := s.captured(ctx)
	if err != nil {
		return "", err
	}
	refusal, err := s.refuses(ctx, s.captureOfHalf(intent.Ref))
	if err != nil {
		return refusal, err
	}
	after := s.readIntent(ctx, intent.Ref)
	return refusal, after.expect(after.CapturedBy == intent.CapturedBy)
}

func captureCanceled(ctx context.Context, s *sandbox) (string, error) {
	intent, err := s.released(ctx)
	if err != nil {
		return "", err
	}
	return s.refuses(ctx, s.follower(payment.Capture, s.amount, intent.Ref))
}

func refundTooMuch(ctx context.Context, s *sandbox) (string, error) {
	_, call, err := s.refunded(ctx)
	if err != nil {
		return "", err
	}
	return s.refuses(ctx, s.follower(payment.Refund, s.amount, call.IntentRef))
}

// lookUp is the one flow whose intent has a real id. It is never confirmed, and
// reconciliation ignores an intent that moved no money.
func lookUp(ctx context.Context, s *sandbox) (string, error) {
	p := s.newCharge(goodCard)
	p.ID = payment.NewID(payment.AccountID{}, rand.Text())
	intent := s.create(ctx, newCall(p, ""))
	if intent.err != nil {
		return "", intent.unexpected()
	}
	listed, err := s.list(ctx, provider.Query{Kind: payment.Charge, From: intent.CreatedAt, To: intent.CreatedAt})
	if err == nil && !slices.ContainsFunc(listed, func(o payment.Object) bool { return o.Ref == intent.Ref && o.PaymentID == p.ID }) {
		err = fmt.Errorf("the list does not show %s with our id", intent.Ref)
	}
	return "listed", err
}

func readMissing(ctx context.Context, s *sandbox) (string, error) {
	missing := s.readIntent(ctx, "pi_"+rand.Text()[:24])
	return missing.String(), missing.failedAs(provider.Missing)
}
