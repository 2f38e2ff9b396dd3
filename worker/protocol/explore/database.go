package explore

import (
	"slices"
	"strconv"

	"github.com/payonce/payonce/internal/payment"
)

// database is all that a backup holds and a restore rewinds. Assignment copies it.
type database struct {
	// payments has nil for an order that has not been accepted.
	payments [maxOrders]*row
	recovery *recovered
	// readFrom is how many of Stripe's objects an account's next reading may pass over.
	readFrom [maxAccounts]int
}

// row is a stored payment. It never changes: a write makes a new one.
type row struct {
	fingerprint fingerprint
	payment.Payment
}

// newRow resets what would otherwise grow for ever. Every other field is kept.
//
// The counters only space out jobs and number events, and here a job that is due
// at all may start at any moment. [job.fenced] does the work of the version.
func newRow(p payment.Payment) *row {
	p.Attempts, p.Looks, p.EventCount, p.NewEvents, p.Version, p.Routine = 0, 0, 0, nil, 0, false
	// It matters only in a run.
	p.SendTakenBack = p.SendTakenBack && p.Run != ""
	if !p.DueAt.IsZero() {
		p.DueAt = epoch
	}
	return &row{fingerprint: fingerprintOf(&p), Payment: p}
}

// shop is one of payonce's own accounts. Its name says which Stripe account it pays through.
type shop int

const (
	homeShop shop = iota
	europeanShop
)

func (s shop) name() string { return [...]string{homeShop: "shop", europeanShop: "eu/shop"}[s] }

func (s shop) id() payment.AccountID { return payment.NewAccountID(deployment, s.name()) }

func (s shop) paymentIDs() (ids [maxOrders]payment.ID) {
	for order := range slot(maxOrders) {
		ids[order] = payment.NewID(s.id(), order.key())
	}
	return ids
}

var (
	deployment = payment.DeploymentID{1}
	ids        = [...][maxOrders]payment.ID{homeShop.paymentIDs(), europeanShop.paymentIDs()}
)

func (s slot) key() string { return "order-" + strconv.Itoa(int(s)) }

func slotOf(id payment.ID) slot {
	return slot(max(slices.Index(ids[homeShop][:], id), slices.Index(ids[europeanShop][:], id)))
}

// payment returns nil if the database has no such payment.
func (w *world) payment(id payment.ID) *payment.Payment {
	if stored := w.db.payments[slotOf(id)]; stored != nil {
		return &stored.Payment
	}
	return nil
}

// write stores a payment. If its version has risen, the jobs that hold it are fenced.
func (w *world) write(s slot, p payment.Payment) {
	leapt := p.Version >= payment.MinLeap
	for i, j := range w.jobs {
		if j.slot == s && (leapt || p.Version != 0 && !j.revived) {
			w.jobs[i].fenced, w.jobs[i].revived = true, false
		}
	}
	if leapt && w.backup != nil && w.backup.near[s] {
		w.backup = new(*w.backup)
		w.backup.near[s] = false
	}
	w.db.payments[s] = newRow(p)
	if c, asked := &w.clients[s], termsOf(p.Params); w.finallyUnpaid(s) && !slices.Contains(c.toldUnpaid, asked) {
		c.toldUnpaid = append(slices.Clip(c.toldUnpaid), asked)
	}
}

// targetOf returns a copy of the payment that p names, or nil.
func (w *world) targetOf(p *payment.Payment) *payment.Payment {
	if p.TargetID.IsZero() || w.payment(p.TargetID) == nil {
		return nil
	}
	return new(*w.payment(p.TargetID))
}

// accept is the API's transaction. It reports whether the request was admitted.
func (w *world) accept(s slot, by shop, request payment.Request) bool {
	p := payment.New(by.id(), s.key(), request, w.time())
	p.Provider = payment.ProviderOf(by.name())
	if w.referenceHeld(&p) || p.AdmitAfter(w.db.recovery.Records) != nil {
		return false
	}
	if !p.TargetID.IsZero() {
		target := w.targetOf(&p)
		if p.Readmit(target, w.db.recovery.Records) != nil {
			return false
		}
		w.write(slotOf(p.TargetID), *target)
	}
	w.clients[s].submitted = true
	w.write(s, p)
	return true
}

func (w *world) referenceHeld(p *payment.Payment) bool {
	return p.UniqueReference && slices.ContainsFunc(w.db.payments[:], func(other *row) bool {
		return other != nil && other.ReferenceID() == p.ReferenceID() && !other.Status.Unpaid()
	})
}

func (w *world) refUse(ref string, except slot) (use payment.RefUse) {
	for s, p := range w.db.payments {
		if p != nil && slot(s) != except {
			use.Owned, use.Offered = use.Owned || p.ProviderRef == ref, use.Offered || p.OfferedRef == ref
		}
	}
	return use
}

// claim is the sweep, which gives a payment a new job and so fences any other.
func (w *world) claim(s slot) *row {
	p := w.db.payments[s].Payment
	p.Queued, p.Again = true, false
	p.Version++
	w.write(s, p)
	return w.db.payments[s]
}

// commit is a job's transaction. It returns nil if the job has been fenced.
func (w *world) commit(j *job, outcome payment.Outcome) *row {
	if w.db.payments[j.slot] == nil {
		return nil
	}
	p := w.db.payments[j.slot].Payment
	target, held := w.targetOf(&p), p.Version
	if j.fenced {
		held--
	}
	if payment.Apply(&p, target, held, outcome, w.time()) != nil {
		return nil
	}
	w.write(j.slot, p)
	j.fenced, j.nearBackup = false, false
	if target != nil {
		w.write(slotOf(p.TargetID), *target)
	}
	w.noteSettledByHand(j, p.ProviderRef)
	return w.db.payments[j.slot]
}
