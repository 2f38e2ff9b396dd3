package store

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype/zeronull"

	"github.com/payonce/payonce/internal/payment"
	"github.com/payonce/payonce/internal/store/db"
)

// Control is something that an operator can do.
type Control string

// The controls.
const (
	ControlPause   Control = "pause"
	ControlResume  Control = "resume"
	ControlRecheck Control = "recheck"
	ControlResolve Control = "resolve"
	ControlResend  Control = "resend"
	ControlDismiss Control = "dismiss"
)

// MaxReason is the length of the longest reason, in characters.
const MaxReason = 500

// ControlRefusal tells an operator why a control did nothing.
type ControlRefusal string

func (r ControlRefusal) Error() string { return string(r) }

// Attribution says who uses a control, from where, and why.
type Attribution struct {
	Operator string
	Via      string
	Reason   string
}

// Action is the record of one use of a control.
type Action struct {
	ID      int64
	Control Control
	// Payment is zero if the action concerns none.
	Payment payment.ID
	// Subject is the verdict, the webhook events or the finding.
	Subject string
	Attribution
	At time.Time
}

// Summary says what the operator did, such as "paused sending".
func (a Action) Summary() string {
	switch a.Control {
	case ControlPause:
		return "paused sending"
	case ControlResume:
		return "resumed sending"
	case ControlRecheck:
		return "asked for a recheck"
	case ControlResolve:
		return "gave the verdict " + a.Subject
	case ControlResend:
		return "resent the webhook " + a.Subject
	case ControlDismiss:
		return "dismissed finding " + a.Subject
	}
	return string(a.Control)
}

// Pause stops calls that can move money, on every worker, until [Store.Resume].
func (s *Store) Pause(ctx context.Context, by Attribution) error {
	return s.control(ctx, ControlPause, by, func(_ pgx.Tx, queries *db.Queries, _ *db.RecordActionParams) error {
		return queries.SetPaused(ctx, true)
	})
}

// Resume lifts a pause.
func (s *Store) Resume(ctx context.Context, by Attribution) error {
	return s.control(ctx, ControlResume, by, func(_ pgx.Tx, queries *db.Queries, _ *db.RecordActionParams) error {
		return queries.SetPaused(ctx, false)
	})
}

// DismissFinding takes a finding off the list of those that need attention.
func (s *Store) DismissFinding(ctx context.Context, id int64, by Attribution) error {
	return s.control(ctx, ControlDismiss, by, func(_ pgx.Tx, queries *db.Queries, action *db.RecordActionParams) error {
		finding, err := queries.DismissFinding(ctx, id)
		if errors.Is(err, pgx.ErrNoRows) {
			return ControlRefusal(fmt.Sprintf("finding %d does not exist or is already dismissed", id))
		}
		action.PaymentID, action.Subject = finding.PaymentID, fmt.Sprintf("%d (%s)", id, finding.Type)
		return err
	})
}

// ResendWebhook is [Store.ResendEvent] for an event that must be the payment's.
func (s *Store) ResendWebhook(ctx context.Context, id payment.ID, eventID string, by Attribution) error {
	deliveries, err := s.Deliveries(ctx, id)
	if err != nil {
		return err
	}
	if !slices.ContainsFunc(deliveries, func(d Delivery) bool { return d.EventID == eventID }) {
		return ControlRefusal("this payment has no such webhook event, or it is too old to have been kept")
	}
	_, err = s.ResendEvent(ctx, eventID, by)
	return err
}

// RequestRecheck is [Store.Recheck] on an operator's behalf.
func (s *Store) RequestRecheck(ctx context.Context, id payment.ID, by Attribution) (payment.Payment, error) {
	return s.controlPayment(ctx, ControlRecheck, id, "", by, func(p, _ *payment.Payment, now time.Time) error {
		if !p.CanChange() {
			return ControlRefusal(fmt.Sprintf("this %s is %s for good, and no answer from the provider could change that", p.Kind, p.Status))
		}
		p.Recheck(now)
		return nil
	})
}

// Resolve gives an operator's verdict on an unknown payment, for a worker to
// carry out.
func (s *Store) Resolve(ctx context.Context, id payment.ID, verdict payment.Status, by Attribution) (payment.Payment, error) {
	keyWindow, err := s.KeyWindow(ctx)
	if err != nil {
		return payment.Payment{}, err
	}
	return s.controlPayment(ctx, ControlResolve, id, string(verdict), by, func(p, _ *payment.Payment, now time.Time) error {
		if err := p.RequestVerdict(verdict, keyWindow, now); err != nil {
			return ControlRefusal(err.Error())
		}
		return nil
	})
}

// control commits an effect and its record together.
func (s *Store) control(ctx context.Context, control Control, by Attribution, effect func(pgx.Tx, *db.Queries, *db.RecordActionParams) error) error {
	action, err := s.newAction(control, by)
	if err != nil {
		return err
	}
	return s.inTx(ctx, func(tx pgx.Tx, queries *db.Queries) error {
		if err := effect(tx, queries, &action); err != nil {
			return err
		}
		return queries.RecordAction(ctx, action)
	})
}

// controlPayment is control for an effect that needs the payment's row lock.
func (s *Store) controlPayment(ctx context.Context, control Control, id payment.ID, subject string, by Attribution, change change) (payment.Payment, error) {
	action, err := s.newAction(control, by)
	if err != nil {
		return payment.Payment{}, err
	}
	action.PaymentID, action.Subject = zeronull.UUID(id), subject
	return s.edits.do(ctx, edit{id: id, change: change, action: &action})
}

// newAction keeps a reason to one line of text that is safe in a terminal.
func (s *Store) newAction(control Control, by Attribution) (db.RecordActionParams, error) {
	reason := strings.Join(strings.Fields(by.Reason), " ")
	var err error
	switch text := reason + by.Operator; {
	case reason == "":
		err = ControlRefusal("give a reason, so that whoever comes next knows why")
	case utf8.RuneCountInString(reason) > MaxReason:
		err = ControlRefusal(fmt.Sprintf("a reason is at most %d characters", MaxReason))
	case !utf8.ValidString(text) || strings.ContainsFunc(text, unicode.IsControl):
		err = ControlRefusal("a name or a reason is UTF-8 text without control characters")
	}
	return db.RecordActionParams{Control: string(control), Operator: by.Operator, Via: by.Via, Reason: reason, CreatedAt: s.Now()}, err
}

// Actions lists actions newest first, from below an id or, at 0, from the start.
func (s *Store) Actions(ctx context.Context, before int64, limit int) ([]Action, error) {
	rows, err := s.queries.ListActions(ctx, cmp.Or(before, math.MaxInt64), small(limit))
	return convert(rows, actionFromRow), err
}

// PaymentActions lists the actions on one payment, newest first.
func (s *Store) PaymentActions(ctx context.Context, id payment.ID, limit int) ([]Action, error) {
	rows, err := s.queries.ListPaymentActions(ctx, zeronull.UUID(id), small(limit))
	return convert(rows, actionFromRow), err
}

func actionFromRow(row db.OperatorAction) Action {
	return Action{
		ID: row.ID, Control: Control(row.Control), Payment: payment.ID(row.PaymentID), Subject: row.Subject,
		Attribution: Attribution{Operator: row.Operator, Via: row.Via, Reason: row.Reason}, At: row.CreatedAt,
	}
}
