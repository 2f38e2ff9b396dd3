package payment

import (
	"cmp"
	"fmt"
	"slices"
	"time"
)

// Stage is how sure the database is that it knows all that was sent.
//
// Postgres cannot tell a restore from a restart. So after either, workers read
// what the provider has created since the database was last known to be complete.
type Stage string

// The stages, in order.
const (
	// Behind has not read the provider's lists yet. Nothing new may be sent.
	Behind Stage = "behind"
	// CaughtUp has read them, but a call that was in flight may have landed since.
	CaughtUp Stage = "caught_up"
	// Complete has read them again, after any such call must have ended.
	Complete Stage = "complete"
)

// Recovery is what the database knows about sends that a restore may have erased.
type Recovery struct {
	Deployment DeploymentID
	Stage      Stage
	// ConnectedDue means that only the lists of the payment's connected account keep
	// Stage from going further.
	ConnectedDue bool
	// NoticedAt is when the latest restart or restore was noticed.
	NoticedAt time.Time
	// Records are those under one payment's id or its unique reference.
	Records []Record
	// ErasedRefunds is for an unsent refund or reversal. It is zero unless catching up
	// has found others of its target.
	ErasedRefunds ErasedRefunds
	// Run is the state of the payment's run. Catching up finds a cancellation that a
	// restore erased.
	Run RunState
}

// ErasedRefunds is how much of a charge is refunded, or of a transfer reversed, as of one moment.
type ErasedRefunds struct {
	// Counted is the charge's AmountRefunded.
	Counted int64
	// Uncounted are the provider's ids for the recovered refunds that it leaves out.
	Uncounted []string
}

// Record is an object or a mark of ours that catching up found at the provider,
// and that no payment pointed to.
type Record struct {
	Kind      Kind
	PaymentID ID
	Label     Label
	// Ref is the object's, or empty for a mark of failure. A capture's is its charge's intent.
	Ref     string
	Failure Failure
	// State is what the object showed when it was found. It is empty for a mark.
	State State
	// ChargeRef is the intent that a refund belongs to, or a reversal's transfer.
	ChargeRef string
	// ConnectedAccount has the object, if the provider's own account does not.
	ConnectedAccount string
}

// RecordOf returns the record of an object in the provider's list for a kind. It
// reports false for other traffic, other deployments' included.
func RecordOf(deployment DeploymentID, kind Kind, object Object) (Record, bool) {
	record := Record{Kind: kind, PaymentID: object.PaymentID, Label: object.Label, Ref: object.Ref, State: object.State, ChargeRef: object.ChargeRef}
	if mark := object.Mark; mark != (Mark{}) {
		record = Record{Kind: mark.Kind, PaymentID: mark.PaymentID, Label: object.Label, Ref: mark.Ref, Failure: mark.Failure}
	}
	ours := object.Label == (Label{}) || object.Label.Deployment == deployment
	return record, ours && !record.PaymentID.IsZero()
}

// RecordsAmong picks the records under the payment's id or its unique reference.
func (p *Payment) RecordsAmong(records []Record) []Record {
	var picked []Record
	for _, record := range records {
		if record.PaymentID == p.ID || p.UniqueReference && record.Label.Reference == p.ReferenceID() {
			picked = append(picked, record)
		}
	}
	return picked
}

// WasSentBefore reports whether the records show a send of the payment that a restore
// erased. The payment then looks unsent, but neither a pause nor a bar can stop it.
func (p *Payment) WasSentBefore(records []Record) bool {
	return slices.ContainsFunc(records, func(r Record) bool { return r.PaymentID == p.ID && r.State.Live() })
}

// KnownTo reports whether a payment, nil if there is none, already has the record.
func (r Record) KnownTo(p *Payment) bool {
	switch {
	case p == nil:
		return false
	case r.Ref == "":
		return p.Status.Unpaid()
	}
	return p.ProviderRef == r.Ref
}

// ProvesLoss reports whether the record can exist only if the database has lost
// commits. p is its payment, read after the record, or nil if there is none.
func (r Record) ProvesLoss(p *Payment) bool {
	switch {
	case p == nil:
		// With no label it could be another deployment's.
		return r.Label != Label{}
	case r.KnownTo(p):
		return false
	case r.Ref == "":
		return p.Status.Open() && p.Failure == Failure{} && p.Verdict == ""
	case p.Status.Unpaid() && p.Verdict == "" && r.State.Live():
		// A capture that failed late leaves its id on the intent, which someone may then capture by hand.
		return p.Kind != Capture
	case p.Kind.Rules().Protocol == OwnIntent:
		return r.State != StateUnconfirmed && p.ProviderRef == ""
	}
	// A mark that names an object may be left for an offer that is then withdrawn.
	return r.State != "" && p.Status == Pending && !p.Sent()
}

// ForOtherRequest reports whether the record's label shows that it was made
// under p's key for other parameters.
func (r Record) ForOtherRequest(p *Payment) bool {
	return r.PaymentID == p.ID && (r.Kind != p.Kind || r.Label != Label{} && r.Label.Digest != p.Digest)
}

// MadeByHand reports whether the record is a mark that names an object made outside
// payonce. That object has no label, so the mark's own says which request it settled.
func (r Record) MadeByHand() bool { return r.Ref != "" && r.State == "" && r.Label != Label{} }

// KeyReusedFailure is the reason for a payment whose key named another before a restore.
func KeyReusedFailure() Failure {
	return Failure{Code: KeyReused, Message: "This key named another payment, which a restore of the database erased and which may have been paid. " +
		"Nothing was run. A new key would make a second payment."}
}

// ReferenceTakenFailure is the reason for a payment whose unique reference
// belongs to one that a restore erased.
func ReferenceTakenFailure(holder Record) Failure {
	return Failure{Code: ReferenceTaken, Message: FormatID(holder.Kind, holder.PaymentID) +
		" already has this reference. A restore of the database erased it: send its request again, under its own key, to see how it stands."}
}

// TakenBackBeforeFailure is the reason for a refund or a reversal that erased ones leave no room for.
func TakenBackBeforeFailure(p, target *Payment) Failure {
	return rejected(fmt.Sprintf("Too little of the %s is left. A restore of the database erased earlier %ss of it, which were paid.", target.Kind, p.Kind))
}

// AdmitAfter checks a new payment against recovered records, as far as that can
// be done without asking the provider. A worker does the rest before it sends.
func (p *Payment) AdmitAfter(records []Record) *Refusal {
	records = p.RecordsAmong(records)
	if slices.ContainsFunc(records, func(r Record) bool { return r.PaymentID == p.ID && !r.ForOtherRequest(p) }) {
		return nil
	}
	for _, record := range records {
		if record.ForOtherRequest(p) {
			return &Refusal{Code: KeyNamesAnother, Detail: KeyReusedFailure().Message}
		}
		if record.State == StateSucceeded && !record.Kind.Rules().Returnable {
			return &Refusal{Code: ReferenceInUse, Detail: ReferenceTakenFailure(record).Message}
		}
	}
	return nil
}

// Readmit is [Payment.Admit] for a request that may repeat one which a restore
// erased. A refusal must not suggest that such a request never ran.
func (p *Payment) Readmit(target *Payment, records []Record) *Refusal {
	refusal := p.Admit(target)
	ran := slices.ContainsFunc(records, func(r Record) bool { return r.PaymentID == p.ID && r.Ref != "" && !r.ForOtherRequest(p) }) ||
		target != nil && slices.ContainsFunc(target.Outside, func(entry OutsideEntry) bool { return entry.PaymentID == p.ID })
	switch {
	case refusal == nil || !ran:
		return refusal
	case refusal.Code == AmountTooLarge && p.Kind.Rules().Protocol == SingleCall:
		// Later payments, or its own record, have claimed its share. It will inherit that record and send nothing.
		if p.ConnectedAccount = target.ConnectedAccount; p.Kind.Rules().Reserves {
			p.claim(target, cmp.Or(p.Amount, target.Paid()))
		}
		return nil
	}
	return &Refusal{Code: RepeatChargeFirst, Detail: "A restore of the database erased this payment, which may have been paid. Repeat its " +
		string(cmp.Or(p.TargetKind, Charge)) + "'s request, wait for that to succeed, and repeat this one under the same key. A new key would make a second payment."}
}
