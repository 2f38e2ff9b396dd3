// Package catchup reads the provider's lists after a restart, a failover or a
// restore of the database, and keeps whatever is ours that the database lacks.
//
// Every worker tries to, and one that is overtaken leaves the list to the other.
package catchup

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/singleflight"
	"golang.org/x/time/rate"

	"github.com/payonce/payonce/internal/payment"
	"github.com/payonce/payonce/internal/pg"
	"github.com/payonce/payonce/internal/recovery"
	"github.com/payonce/payonce/provider"
	"github.com/payonce/payonce/worker/lists"
	"github.com/payonce/payonce/worker/pace"
	"github.com/payonce/payonce/worker/protocol"
)

const (
	checkInterval = time.Second
	// overlap is how much earlier than it must a pass begins. It allows for the
	// clocks of the provider's own machines.
	overlap = 2 * time.Second
)

// Payments is what catching up needs of the payment store.
type Payments interface {
	PaymentsWithIDs(ctx context.Context, ids []payment.ID) ([]payment.Payment, error)
}

// Config is what a [Reader] works with.
type Config struct {
	Log      *recovery.Log
	Payments Payments
	// Name is the provider's.
	Name     payment.ProviderName
	Provider provider.Provider
	Pacer    *pace.Pacer
	// MayCall reports whether the provider is known to be the database's own.
	MayCall func() bool
	// LongestCall is how long a call that began before a restore can go on.
	LongestCall time.Duration
	Clock       pg.Clock
	Logger      *slog.Logger
}

// Reader is one worker's part in catching up with one provider.
type Reader struct {
	Config

	providerClock providerClock
	behind        atomic.Bool
	checkNow      chan struct{}
	// lossLogged keeps a long pass from logging a loss at every page.
	lossLogged rate.Sometimes
	// refused says, for each of the provider's own lists, whether the latest call was turned away.
	refused map[payment.Kind]*atomic.Bool
	// connected joins the readings of one connected account.
	connected singleflight.Group
}

// New returns a reader that is ready to run.
func New(config Config) *Reader {
	r := &Reader{Config: config, checkNow: make(chan struct{}, 1), lossLogged: rate.Sometimes{Interval: time.Minute}}
	r.refused = map[payment.Kind]*atomic.Bool{}
	for _, kind := range payment.Kinds() {
		r.refused[kind] = new(atomic.Bool)
	}
	r.behind.Store(true)
	return r
}

// Behind reports whether, when last checked, no new payment could be sent. It
// spares jobs a wasted start. The protocols ask the database themselves.
func (r *Reader) Behind() bool { return r.behind.Load() }

// ProviderNow tells the time by the provider's clock, which it may lag. It is zero until that is known.
func (r *Reader) ProviderNow() time.Time { return r.providerClock.now() }

// Run checks for a break every second, and reads what is due, until ctx ends.
func (r *Reader) Run(ctx context.Context) {
	var group sync.WaitGroup
	defer group.Wait()
	group.Go(func() { r.keepProviderClock(ctx) })
	group.Go(func() { r.visitConnected(ctx) })

	// Each list has a reader of its own, so that a key which may not list payouts
	// holds up charges only briefly.
	type list struct {
		owner recovery.Owner
		kind  payment.Kind
	}
	reading := map[list]*sync.Mutex{}
	for {
		for _, pass := range r.check(ctx) {
			if pass.Awaited && pass.ConnectedAccount == "" && r.refused[pass.Kind].Load() {
				// Its reader may be in a long pause, which other kinds must not sit out.
				r.putOff(ctx, pass)
			}
			at := list{pass.Owner, pass.Kind}
			if reading[at] == nil {
				reading[at] = new(sync.Mutex)
			}
			if lock := reading[at]; lock.TryLock() {
				group.Go(func() {
					defer lock.Unlock()
					r.report(ctx, "cannot catch up with the provider", r.read(ctx, pass, payment.Normal))
				})
			}
		}
		select {
		case <-time.After(checkInterval):
		case <-r.checkNow:
		case <-ctx.Done():
			return
		}
	}
}

// check returns the passes that are due.
func (r *Reader) check(ctx context.Context) []recovery.Pass {
	at := r.moment()
	var passes []recovery.Pass
	err := r.Log.Check(ctx, at)
	if err == nil {
		passes, err = r.Log.Due(ctx, recovery.Owner{Provider: r.Name}, at)
	}
	if err != nil {
		r.report(ctx, "cannot check whether the database was restored", err)
		return nil
	}
	if at.ProviderNow.IsZero() {
		// Without the provider's clock, a break may yet come to light.
		return nil
	}
	r.behind.Store(slices.ContainsFunc(passes, blocksEveryKind))
	return passes
}

func (r *Reader) moment() recovery.Moment {
	return recovery.Moment{ProviderNow: r.providerClock.now(), LongestCall: r.LongestCall}
}

func (r *Reader) checkSoon() {
	select {
	case r.checkNow <- struct{}{}:
	default:
	}
}

// report leaves an outage of the database for the heartbeat to report.
func (r *Reader) report(ctx context.Context, message string, err error) {
	if err != nil && !pg.Unavailable(err) && !protocol.IsDelay(err) {
		r.Logger.ErrorContext(ctx, message, "error", err)
	}
}

func blocksEveryKind(pass recovery.Pass) bool {
	return (pass.Kind == payment.Charge || pass.Awaited) && pass.Stage == payment.Behind
}

// read takes a pass to its end, unless another worker overtakes it.
func (r *Reader) read(ctx context.Context, pass recovery.Pass, priority payment.Priority) error {
	query := provider.Query{Kind: pass.Kind, ConnectedAccount: pass.ConnectedAccount, From: pass.From.Add(-overlap), Cursor: pass.Cursor}
	for page, err := range lists.Pages(ctx, r.caller(&pass, priority), r.Provider.List, query) {
		if err != nil {
			return err
		}
		if err := r.keep(ctx, pass, page.Items); err != nil {
			return err
		}
		if saved, err := r.Log.SavePage(ctx, pass, page.Next); !saved || err != nil {
			return err
		}
		pass.Cursor = page.Next
	}
	if pass.ConnectedAccount == "" {
		r.Logger.InfoContext(ctx, "caught up with the provider", "list", pass.Kind, "from", pass.From)
	}
	r.checkSoon()
	return nil
}

// caller insists on the pages of the provider's own lists, but a connected account may
// have left for good.
func (r *Reader) caller(pass *recovery.Pass, priority payment.Priority) lists.Caller {
	to := pace.Endpoint{Op: provider.List, Kind: pass.Kind}
	return func(ctx context.Context, list func() error) error {
		if pass.ConnectedAccount == "" {
			return r.insist(ctx, to, func() error {
				err := list()
				r.refused[pass.Kind].Store(isRefusal(err))
				if err != nil {
					// A new round may have made the list awaited since this pass began.
					r.putOff(ctx, *pass)
				}
				return err
			})
		}
		if err := r.call(ctx, to, priority, list); err != nil {
			return cmp.Or(r.Log.PutOff(ctx, *pass, provider.Explain(err).OfConnectedAccount), err)
		}
		return nil
	}
}

func (r *Reader) putOff(ctx context.Context, pass recovery.Pass) {
	r.report(ctx, "cannot note that a list is failing", r.Log.PutOff(ctx, pass, false))
}

// keep stores those of a page's objects that are ours and that no payment has.
func (r *Reader) keep(ctx context.Context, pass recovery.Pass, objects []payment.Object) error {
	var records []payment.Record
	for _, object := range objects {
		if pass.ConnectedAccount != "" {
			// The account's owner can write any metadata there, but cannot make up a label.
			if object.Mark != (payment.Mark{}) || !object.LabeledBy(pass.Deployment, pass.ConnectedAccount) {
				continue
			}
			object.Label.Deployment = pass.Deployment
		}
		// Another deployment's run has an id that none of ours can have.
		if run := object.Mark.Run; run != (payment.RunID{}) {
			if err := r.Log.KeepRunMark(ctx, run); err != nil {
				return err
			}
		}
		if account := object.Mark.ConnectedAccount; account != "" {
			// This may be a second mark that landed after a payment, so its own time is too late.
			if err := r.Log.KeepConnectedMark(ctx, recovery.Owner{Provider: r.Name, ConnectedAccount: account}, pass.From); err != nil {
				return err
			}
		}
		if record, ours := payment.RecordOf(pass.Deployment, pass.Kind, object); ours {
			record.ConnectedAccount = pass.ConnectedAccount
			records = append(records, record)
		}
	}
	payments, err := r.Payments.PaymentsWithIDs(ctx, pg.Convert(records, func(record payment.Record) payment.ID { return record.PaymentID }))
	if err != nil {
		return err
	}
	byID := make(map[payment.ID]*payment.Payment, len(payments))
	for i := range payments {
		byID[payments[i].ID] = &payments[i]
	}
	records = slices.DeleteFunc(records, func(record payment.Record) bool { return record.KnownTo(byID[record.PaymentID]) })
	loss, err := r.Log.Keep(ctx, pass, records, func(record payment.Record) bool { return record.ProvesLoss(byID[record.PaymentID]) })
	if err == nil && loss != "" {
		r.lossLogged.Do(func() {
			r.Logger.ErrorContext(ctx, "the database has lost commits", "finding", recovery.FindingCommitsLost, "detail", loss)
		})
	}
	return err
}

// insist repeats a call until it works or ctx ends. It pauses for a tenth of the
// time that the call has been failing.
func (r *Reader) insist(ctx context.Context, to pace.Endpoint, call func() error) error {
	for !r.MayCall() {
		if err := pace.Sleep(ctx, nil, 20*time.Millisecond); err != nil {
			return err
		}
	}
	for began := time.Now(); ; {
		err := r.Pacer.Do(ctx, to, payment.Normal, call)
		if err == nil {
			return nil
		}
		if time.Since(began) > time.Minute {
			r.Logger.ErrorContext(ctx, "cannot catch up with the provider; payments may be waiting for that", "call", to.Op, "kind", to.Kind, "error", err)
		}
		if err := pace.Sleep(ctx, nil, min(20*time.Millisecond+time.Since(began)/10, longestPause(err))); err != nil {
			return err
		}
	}
}

// longestPause is short for an outage, since every payment may be waiting for its end.
func longestPause(err error) time.Duration {
	if isRefusal(err) {
		return 10 * time.Minute
	}
	return 5 * time.Second
}

func isRefusal(err error) bool {
	failure, ok := errors.AsType[*provider.Error](err)
	return ok && (failure.Class == provider.Unauthorized || failure.Class == provider.Refused)
}
