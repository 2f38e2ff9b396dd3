package explore

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/payonce/payonce/internal/payment"
	"github.com/payonce/payonce/provider"
	"github.com/payonce/payonce/worker/protocol"
)

// job is a worker part of the way through [protocol.Runner.Step].
type job struct {
	slot slot
	// fenced means that the payment's version has risen since the job last held it.
	fenced bool
	// nearBackup means that its version is the backup's, but for the steps of new jobs.
	// A restore then leaves it revived: it can commit until the version next leaps.
	nearBackup, revived bool
	// erasedSend means that it passed its last check before a restore, and has yet to send.
	erasedSend bool
	*progress
}

// progress is how far a job has come. A goroutine cannot be cloned, so a job is
// resumed by running it again from the start over the answers that it has had.
type progress struct {
	fingerprint fingerprint
	// answers begins with the row that the job was given.
	answers []answer
	// next is the request that it is waiting on, or nil if it has ended.
	next request
}

// request is a job's call to the database or to Stripe: a [post], or one of those below.
type request interface{ String() string }

type (
	readTarget   struct{ slot slot }
	readRecovery struct{}
	findRef      struct{ ref string }
	record       struct{ outcome payment.Outcome }
	get          struct {
		account account
		at      provider.Address
	}
	list struct {
		account account
		query   provider.Query
	}
)

// answer has the field that its request calls for.
type answer struct {
	at       moment
	row      *row
	recovery *recovered
	firstUse firstUse
	refUse   payment.RefUse
	reply    reply
	page     []object
}

// serve carries out a request. A fault applies only to a [post].
func (w *world) serve(j *job, f fault) answer {
	a := answer{at: w.now}
	switch r := j.next.(type) {
	case readTarget:
		a.row = w.db.payments[r.slot]
	case readRecovery:
		a.recovery = w.db.recovery
	case findRef:
		a.refUse = w.refUse(r.ref, j.slot)
	case record:
		a.row = w.commit(j, r.outcome)
	case get:
		a.reply = w.stripe.get(r.account, r.at)
	case list:
		a.page, a.reply = w.stripe.list(r.account, r.query)
	case readFirstUse:
		a.firstUse = w.firstUseFor(&j.answers[0].row.Payment)
	case addLists:
		w.addLists(r.account, r.from, false)
		a.firstUse.unmarked = !w.db.recovery.lists[r.account].marked
	case setMarked:
		w.setMarked(r.account)
	case post:
		earlier := len(w.inFlight)
		if a.reply = f.deliver(w, r); len(w.inFlight) > earlier {
			w.inFlight[earlier].erased = j.erasedSend
		}
		j.erasedSend = false
	}
	return a
}

// startJob gives a payment to a new worker.
func (e *explorer) startJob(w *world, s slot) {
	j := job{slot: s, progress: e.resume(&progress{}, answer{at: w.now, row: w.claim(s)})}
	j.nearBackup = w.backup != nil && w.backup.near[s]
	// Keeping jobs in order of slot makes states equal that differ in nothing else.
	i := slices.IndexFunc(w.jobs, func(other job) bool { return other.slot > s })
	if i < 0 {
		i = len(w.jobs)
	}
	w.jobs = slices.Insert(w.jobs, i, j)
}

// answerJob runs a job as far as its next request, or to its end.
func (e *explorer) answerJob(w *world, i int, a answer) {
	if w.jobs[i].progress = e.resume(w.jobs[i].progress, a); w.jobs[i].next == nil {
		w.jobs = slices.Delete(w.jobs, i, i+1)
	}
}

// skipAhead answers at once each request whose answer can no longer change and that
// changes nothing: waiting would only multiply the states.
func (e *explorer) skipAhead(w *world) {
	noMoreRounds := w.left.restarts+w.left.restores+w.left.runCancels == 0 && w.db.recovery.Run.Canceled == w.db.recovery.Run.Marked &&
		!slices.ContainsFunc(w.db.recovery.lists[:], func(l lists) bool { return l.exist() && l.stage != payment.Complete })
	foregone := func(j job) bool {
		switch next := j.next.(type) {
		case readRecovery:
			return noMoreRounds && w.db.recovery.lists[homeOf(&j.answers[0].row.Payment)].exist()
		case readFirstUse:
			return w.db.recovery.lists[next.account].marked && (w.left.restores == 0 || !e.workersOutliveRestores)
		case record:
			return j.fenced && !j.nearBackup
		}
		return false
	}
	for i := slices.IndexFunc(w.jobs, foregone); i >= 0; i = slices.IndexFunc(w.jobs, foregone) {
		e.answerJob(w, i, w.serve(&w.jobs[i], noFault))
	}
}

// resume runs the protocol only once for each history of answers.
func (e *explorer) resume(from *progress, a answer) *progress {
	history := fingerprintOf(&struct {
		from *progress
		next answer
	}{from, a})
	if known, ok := e.progress[history]; ok {
		return known
	}
	p := &progress{fingerprint: history, answers: append(slices.Clip(from.answers), a)}
	r := &replay{explorer: e, answers: p.answers}
	if p.next = r.run(); r.decided {
		// Only the outcome is left to record, so how the job came by it no longer matters.
		p.fingerprint = fingerprintOf(&p.next)
	}
	e.progress[history] = p
	return p
}

// replay is the store, the gate and the provider of one run over a job's answers.
type replay struct {
	// The protocols call none of the methods that this stands in for.
	provider.Provider

	explorer *explorer
	answers  []answer
	// reaches is the Stripe account whose key the job's adapter has.
	reaches payment.ProviderName
	// now is the time of the latest answer.
	now     moment
	decided bool
}

// run returns the first request that has no answer yet, or nil if the job ends.
func (r *replay) run() (next request) {
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case unanswered:
			next = cause.request
		default:
			panic(cause)
		}
	}()
	ctx, code := context.Background(), r.explorer.code
	store, adapter, p := code.store(r), code.provider(r), r.ask(nil).row.Payment
	r.reaches = code.providerOf(&p)
	outcome := r.useConnected(ctx, store, adapter, &p)
	if outcome == nil {
		outcome = protocol.NewRunner(adapter, r, code.config).Step(ctx, store, p)
	}
	r.decided = true
	_, _ = store.Record(ctx, outcome) // The job ends whether or not it was fenced.
	return nil
}

// unanswered is the panic that stops a run.
type unanswered struct{ request request }

func (r *replay) ask(next request) answer {
	if len(r.answers) == 0 {
		panic(unanswered{next})
	}
	a := r.answers[0]
	r.answers, r.now = r.answers[1:], a.at
	return a
}

func (r *replay) Now() time.Time { return epoch.Add(r.now) }

func (r *replay) Record(_ context.Context, outcome payment.Outcome) (payment.Payment, error) {
	if stored := r.ask(record{outcome}).row; stored != nil {
		return stored.Payment, nil
	}
	return payment.Payment{}, payment.ErrStale
}

func (r *replay) Payment(_ context.Context, id payment.ID) (payment.Payment, error) {
	if target := r.ask(readTarget{slotOf(id)}).row; target != nil {
		return target.Payment, nil
	}
	return payment.Payment{}, errors.New("a restore has erased the target")
}

func (r *replay) Recovery(_ context.Context, p *payment.Payment) (payment.Recovery, error) {
	tables := r.ask(readRecovery{}).recovery
	known := tables.Recovery
	known.Stage, known.ConnectedDue = tables.stageOf(p)
	known.Records = p.RecordsAmong(known.Records)
	return known, nil
}

func (r *replay) RefUse(_ context.Context, ref string, _ payment.ID) (payment.RefUse, error) {
	return r.ask(findRef{ref}).refUse, nil
}

// NotKnownAtProvider names nobody: each job has its own runner, so no scan is shared.
func (r *replay) NotKnownAtProvider(context.Context, payment.Kind, time.Time, int) ([]payment.Stub, error) {
	return nil, nil
}

func (r *replay) LongestKeyWindow(context.Context) (time.Duration, error) {
	return r.explorer.code.config.KeyWindow, nil
}

func (r *replay) Await(context.Context, provider.Operation, *payment.Payment) (func(error), error) {
	return func(error) {}, nil
}

func (r *replay) MaySend(*payment.Payment) bool { return true }

func (r *replay) CreateIntent(_ context.Context, call provider.Call) (payment.Object, error) {
	return r.post(create, call)
}

func (r *replay) Send(_ context.Context, call provider.Call) (payment.Object, error) {
	switch call.Payment.Kind {
	case payment.Charge:
		return r.post(confirm, call)
	case payment.Capture:
		return r.post(capture, call)
	case payment.Cancellation:
		return r.post(cancel, call)
	default:
		return r.post(create, call)
	}
}

func (r *replay) CancelIntent(_ context.Context, call provider.Call) (payment.Object, error) {
	return r.post(cancel, call)
}

// Mark has no key, since each look gives it a new one.
func (r *replay) Mark(_ context.Context, call provider.Call, mark payment.Mark) error {
	written, sent := metadata{mark: mark}, post{account: accountOf(r.reaches, ""), verb: leaveMark, from: nobody}
	if call.Payment != nil {
		written.label, sent.from = call.Payment.Label(call.Deployment), slotOf(mark.PaymentID)
	}
	sent.metadata = r.explorer.intern(written)
	_, err := r.ask(sent).reply.view()
	return err
}

// intern makes equal metadata one pointer, so that posts can be compared.
func (e *explorer) intern(m metadata) *metadata {
	if e.metadata[m] == nil {
		interned := m
		interned.fingerprint = fingerprintOf(&m)
		e.metadata[m] = &interned
	}
	return e.metadata[m]
}

// post sends the parameters that the adapter does. An intent is created with its
// amount and its shares, and confirmed with its card.
func (r *replay) post(v verb, call provider.Call) (payment.Object, error) {
	p := call.Payment
	from := slotOf(p.ID)
	sent := post{
		account: accountOf(r.reaches, p.ConnectedAccount), key: call.Key, verb: v, kind: p.Kind, intent: call.IntentRef, from: from,
		terms: termsOf(p.Params), method: r.explorer.orders[from].method, hold: p.Hold,
	}
	if v == create || v == capture {
		sent.metadata = r.explorer.intern(metadata{id: p.ID, label: p.Label(call.Deployment)})
	}
	switch {
	case v == cancel:
		sent.terms = terms{}
	case v == confirm:
		sent.terms = terms{instrument: sent.terms.instrument}
	case p.Kind == payment.Charge:
		sent.terms.instrument = ""
	}
	return r.ask(sent).reply.view()
}

func (r *replay) Read(_ context.Context, at provider.Address) (payment.Object, error) {
	return r.ask(get{accountOf(r.reaches, at.ConnectedAccount), at}).reply.view()
}

func (r *replay) List(_ context.Context, query provider.Query) (page provider.Page[payment.Object], err error) {
	a := r.ask(list{accountOf(r.reaches, query.ConnectedAccount), query})
	for _, o := range a.page {
		page.Items = append(page.Items, o.view())
	}
	_, err = a.reply.view()
	return page, err
}
