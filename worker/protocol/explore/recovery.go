package explore

import (
	"fmt"
	"slices"
	"time"

	"github.com/payonce/payonce/internal/payment"
	"github.com/payonce/payonce/internal/recovery"
)

// recovered is the tables of package recovery. It never changes: a write makes a new one.
type recovered struct {
	fingerprint fingerprint
	// Recovery has what is the same for every payment, and all the records.
	payment.Recovery
	lists [maxAccounts]lists
}

// lists is an account's rows in recovery_lists. One pass reads all its kinds.
type lists struct {
	stage payment.Stage
	// awaited means that everything on the platform waits for a seller's first reading.
	marked, awaited, refused bool
}

func (l lists) exist() bool { return l.stage != "" }

func (w *world) editRecovery(edit func(*recovered)) {
	r := *w.db.recovery
	edit(&r)
	r.fingerprint = fingerprint{}
	r.fingerprint = fingerprintOf(&r)
	w.db.recovery = &r
}

// stageOf runs the real rule on what the query GetStages would return.
func (r *recovered) stageOf(p *payment.Payment) (_ payment.Stage, connectedDue bool) {
	awaiting := slices.ContainsFunc(r.lists[:], func(l lists) bool { return l.awaited })
	var states []recovery.ListState
	for a, l := range r.lists {
		if !l.exist() {
			continue
		}
		if awaiting && owners[a].Provider == payment.DefaultProvider {
			l.stage = payment.Behind
		}
		states = append(states, recovery.ListState{Owner: owners[a], Kind: payment.Charge, Stage: l.stage, Refused: l.refused})
	}
	return recovery.StageAmong(states, p)
}

// backup is a database as it once was.
type backup struct {
	database
	// near marks the payments whose versions have not leapt since. It matters only
	// to jobs that outlive a restore.
	near [maxOrders]bool
}

func (e *explorer) newBackup(db database) *backup {
	b := &backup{database: db}
	for s := range b.near {
		b.near[s] = e.workersOutliveRestores
	}
	return b
}

// completeUpTo is each account's time of completeness, as a count of Stripe's objects.
// It keeps up with Stripe, except during a round of catching up.
func (w *world) completeUpTo() [maxAccounts]int {
	upTo := w.db.readFrom
	for a, l := range w.db.recovery.lists {
		if l.stage == payment.Complete {
			upTo[a] = len(w.stripe.objects)
		}
	}
	return upTo
}

// beginRound follows every break. The clock ticks, so that what was accepted
// before the break is older than the round.
func (e *explorer) beginRound(w *world, from [maxAccounts]int) {
	w.now += time.Millisecond
	w.db.readFrom = from
	for a, l := range w.db.recovery.lists {
		if l.exist() && !l.marked && account(a).connected() {
			// Its mark may have been on its way, and is no older than its lists.
			home := accountOf(owners[a].Provider, "")
			w.db.readFrom[home] = min(w.db.readFrom[home], from[a])
		}
	}
	w.editRecovery(func(r *recovered) {
		r.NoticedAt = w.time()
		for a := range r.lists {
			if l := &r.lists[a]; l.exist() {
				l.stage, l.awaited = payment.Behind, l.marked && !l.refused && (l.awaited || !e.manySellers)
			}
		}
	})
}

// restarts lose nothing, and every job outlives them.
func (e *explorer) restarts(w *world) []move {
	if w.left.restarts == 0 {
		return nil
	}
	next := w.clone()
	next.left.restarts--
	e.beginRound(next, w.completeUpTo())
	return []move{{next, says("The database restarts.")}}
}

func (e *explorer) backups(w *world) []move {
	if w.left.restores == 0 || w.backup != nil {
		return nil
	}
	next := w.clone()
	next.backup = e.newBackup(w.db)
	next.backup.readFrom = w.completeUpTo()
	for i, j := range w.jobs {
		next.jobs[i].nearBackup = !j.fenced && e.workersOutliveRestores
	}
	return []move{{next, says("The database is backed up.")}}
}

// restores can use one backup twice, or leave the next restore to a new one.
func (e *explorer) restores(w *world) (moves []move) {
	if w.backup == nil {
		return nil
	}
	next := w.clone()
	if !e.workersOutliveRestores {
		next.stopWorkers()
	}
	e.restore(next)
	if next.left.restores--; next.left.restores > 0 {
		moves = append(moves, move{next.clone(), says("The database is restored from the backup, which is kept.")})
	}
	next.backup = nil
	for i := range next.jobs {
		next.jobs[i].nearBackup = false
	}
	return append(moves, move{next, says("The database is restored from the backup.")})
}

// stopWorkers ends every job. A call that one was making is still on its way.
func (w *world) stopWorkers() {
	for _, j := range w.jobs {
		if call, ok := j.next.(post); ok {
			w.inFlight = append(w.inFlight, lateCall{post: call})
		}
	}
	w.jobs = nil
}

func (e *explorer) restore(w *world) {
	for i, j := range w.jobs {
		call, calling := j.next.(post)
		w.jobs[i].fenced, w.jobs[i].revived, w.jobs[i].erasedSend = !j.nearBackup, j.nearBackup, calling && call.sends()
	}
	for i := range w.inFlight {
		w.inFlight[i].erased = true
	}
	w.db, w.backup, w.restored = w.backup.database, e.newBackup(w.backup.database), true
	e.beginRound(w, w.db.readFrom)
}

// readings take an account's lists to their next stage. One may begin earlier than it
// must, since the time of completeness lags.
func (e *explorer) readings(w *world) (moves []move) {
	for a := range maxAccounts {
		if !w.passDue(a) {
			continue
		}
		var stages []payment.Stage
		if w.db.recovery.lists[a].stage == payment.Behind && !w.db.recovery.NoticedAt.IsZero() {
			stages = append(stages, payment.CaughtUp)
		}
		if !w.erasedCallOnItsWay() {
			stages = append(stages, payment.Complete)
		}
		for _, stage := range stages {
			for _, from := range slices.Compact([]int{w.db.readFrom[a], 0}) {
				next := w.clone()
				e.catchUp(next, a, from, stage)
				moves = append(moves, move{next, func() string {
					if w.stripe.shutsOut(a) {
						return fmt.Sprintf("A worker is refused the lists of %s.", a)
					}
					return fmt.Sprintf("A worker reads the lists of %s from #%d on, and their stage is %s.", a, from+1, stage)
				}})
			}
		}
	}
	return moves
}

func (w *world) passDue(a account) bool {
	l := w.db.recovery.lists[a]
	return l.exist() && l.stage != payment.Complete && (l.marked || !a.connected())
}

func (w *world) erasedCallOnItsWay() bool {
	return slices.ContainsFunc(w.inFlight, func(call lateCall) bool { return call.erased }) ||
		slices.ContainsFunc(w.jobs, func(j job) bool { return j.erasedSend })
}

// catchUp keeps what is ours and that no payment has, as package catchup does.
func (e *explorer) catchUp(w *world, a account, from int, stage payment.Stage) {
	if w.stripe.shutsOut(a) {
		w.editRecovery(func(r *recovered) { r.lists[a].refused, r.lists[a].awaited = true, false })
		return
	}
	for i, o := range slices.Backward(w.stripe.objects[from:]) {
		if o.account == a && !o.byHand() && o.metadata.mark.ConnectedAccount != "" {
			w.addLists(accountOf(owners[a].Provider, o.metadata.mark.ConnectedAccount), e.code.readSellerFrom(from, from+i), true)
		}
	}
	w.editRecovery(func(r *recovered) {
		r.lists[a].stage, r.lists[a].awaited, r.Records = stage, false, slices.Clip(r.Records)
		if w.stripe.runMarked && a == platform {
			r.Run = payment.RunState{Canceled: true, Marked: true}
		}
		keep := func(record payment.Record, ours bool) {
			record.ConnectedAccount = owners[a].ConnectedAccount
			kept := slices.ContainsFunc(r.Records, func(k payment.Record) bool {
				return k.PaymentID == record.PaymentID && k.Ref == record.Ref && k.Label.Digest == record.Label.Digest
			})
			if ours && !kept && !record.KnownTo(w.payment(record.PaymentID)) {
				r.Records = append(r.Records, record)
			}
		}
		for i, o := range w.stripe.objects {
			if o.account == a && i >= from && (o.kind != payment.Reversal || !e.eventsMissed) {
				keep(payment.RecordOf(deployment, o.kind, o.view()))
			}
			// A capture's event may be much later than its intent.
			if o.account == a && !e.eventsMissed {
				keep(o.captureRecord())
			}
		}
	})
	w.db.readFrom[a] = 0
	if stage != payment.Complete {
		w.db.readFrom[a] = len(w.stripe.objects)
	}
}
