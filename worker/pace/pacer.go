// Package pace decides when a worker may call the provider. A call waits for its
// endpoint's rate (speed.go), for this process's caps, and then for a lease on the
// limits that all processes share (budget.go).
package pace

import (
	"context"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/time/rate"

	"github.com/payonce/payonce/internal/payment"
	"github.com/payonce/payonce/provider"
	"github.com/payonce/payonce/worker/protocol"
)

const errEndpointDown protocol.Delay = "the endpoint seems down, and another worker may be able to reach it"

// HandOverAfter is how long a worker that cannot call the provider keeps a job from
// its peers, which may have the right key, clock or network.
const HandOverAfter = 3 * time.Second

// Endpoint is the unit by which the provider limits calls.
type Endpoint struct {
	Op   provider.Operation
	Kind payment.Kind
}

// shared gives one name to calls of different kinds that reach the same endpoint.
func (e Endpoint) shared() Endpoint {
	switch {
	case e.Op == provider.Send && e.Kind == payment.Cancellation:
		return Endpoint{provider.CancelIntent, payment.Charge}
	case e.Op == provider.CreateIntent, e.Op == provider.Read && e.Kind.Rules().Protocol == payment.ChargeIntent:
		return Endpoint{e.Op, payment.Charge}
	}
	return e
}

// Config is a pacer's settings. Rate and Limits may be zero, for no bound.
type Config struct {
	// Provider is the one that the pacer's calls go to.
	Provider payment.ProviderName
	// Concurrency and Rate bound this process's calls in flight and calls a second.
	Concurrency int
	Rate        float64
	// Limits bound the calls of all processes together, through Leases.
	Limits provider.Limits
	Leases Leases
	// Workers counts the live workers. It may be nil, for one.
	Workers func() int
	// Stopping ends every wait when it is closed.
	Stopping <-chan struct{}
	Logger   *slog.Logger
}

// Pacer decides when each provider call may start.
type Pacer struct {
	inFlight chan struct{}
	ceiling  *rate.Limiter
	stopping <-chan struct{}
	workers  func() int
	health   *health
	budget   budget
	// recovered is set when the provider answers after it could not be reached.
	recovered atomic.Bool

	mu    sync.Mutex
	lanes map[Endpoint]*lane
}

// lane is the queue of calls for one endpoint. Each turn is a lock that is granted
// in order of arrival.
//
//   - turn is held by the one call that is waiting for the endpoint's rate.
//   - lowTurn must be held by a low-priority call before it queues for turn. So a
//     normal call has at most one low-priority call ahead of it.
//   - retryTurn does the same for repeated calls while the endpoint seems down. It
//     may be failing for those payments alone, and new ones should get through.
//   - Each account has a turn that does the same for its normal calls. So accounts
//     alternate, however many calls one of them has waiting.
type lane struct {
	to                       Endpoint
	turn, lowTurn, retryTurn chan struct{}
	speed                    *speed
	// accounts is guarded by the pacer's mu.
	accounts map[payment.AccountID]*accountLine
}

// New returns a pacer that has seen no call.
func New(config Config) *Pacer {
	ceiling := rate.Inf
	if config.Rate > 0 {
		ceiling = rate.Limit(config.Rate)
	}
	if config.Workers == nil {
		config.Workers = func() int { return 1 }
	}
	return &Pacer{
		workers:  config.Workers,
		inFlight: make(chan struct{}, config.Concurrency), ceiling: rate.NewLimiter(ceiling, 1+int(config.Rate/20)),
		stopping: config.Stopping, health: newHealth(config.Logger), budget: budget{config.Leases, config.Provider, config.Limits}, lanes: map[Endpoint]*lane{},
	}
}

// Health is what the latest call showed of the provider.
func (p *Pacer) Health() Health { return *p.health.latest.Load() }

// FirstContact makes a worker's first call. The call counts against the budget but
// waits in no lane, and if it works that counts as a recovery.
func (p *Pacer) FirstContact(ctx context.Context, to Endpoint, call func() error) error {
	release, err := p.budget.await(ctx, to, payment.Normal)
	if err != nil {
		return err
	}
	defer release()
	err = call()
	if p.health.note(ctx, err) == HealthOK {
		p.recovered.Store(true)
	}
	return err
}

// IfRecovered runs fn if the provider has come back since fn last succeeded.
func (p *Pacer) IfRecovered(fn func() error) error {
	if !p.recovered.Swap(false) {
		return nil
	}
	err := fn()
	if err != nil {
		p.recovered.Store(true)
	}
	return err
}

// Call is a call that is to be made.
type Call struct {
	To       Endpoint
	Priority payment.Priority
	// Account is zero for a call that is not a payment's.
	Account payment.AccountID
	// Again says that the payment's last call failed.
	Again bool
	// Check, if set, is asked as the call comes to the front. Its error ends the
	// wait, before the call has used any of the rate.
	Check func() error
}

// Wait is [Pacer.WaitFor] for a plain call.
func (p *Pacer) Wait(ctx context.Context, to Endpoint, priority payment.Priority) (done func(error), err error) {
	return p.WaitFor(ctx, Call{To: to, Priority: priority})
}

// Do makes a plain call in its turn.
func (p *Pacer) Do(ctx context.Context, to Endpoint, priority payment.Priority, call func() error) error {
	done, err := p.Wait(ctx, to, priority)
	if err == nil {
		err = call()
		done(err)
	}
	return err
}

// WaitFor returns when a call may start. The caller reports its result to done.
func (p *Pacer) WaitFor(ctx context.Context, call Call) (done func(error), err error) {
	l, arrived := p.lane(call.To), time.Now()
	if call.Again {
		if err := p.take(ctx, l, l.retryTurn, call, arrived); err != nil {
			return nil, err
		}
		if l.speed.probing() {
			defer func() { <-l.retryTurn }()
		} else {
			<-l.retryTurn
		}
	}
	return p.waitSince(ctx, l, call, arrived)
}

// take waits for one of a lane's turns. It gives up on an endpoint that seems
// down, because another worker may be able to reach it.
func (p *Pacer) take(ctx context.Context, l *lane, turn chan struct{}, call Call, arrived time.Time) (err error) {
	if err := acquire(ctx, p.stopping, turn); err != nil {
		return err
	}
	if time.Since(arrived) >= HandOverAfter && l.speed.probing() {
		err = errEndpointDown
	} else if call.Check != nil {
		err = call.Check()
	}
	if err != nil {
		<-turn
	}
	return err
}

func (p *Pacer) waitSince(ctx context.Context, l *lane, call Call, arrived time.Time) (done func(error), err error) {
	priority := call.Priority
	if priority == payment.Low {
		if err := p.take(ctx, l, l.lowTurn, call, arrived); err != nil {
			return nil, err
		}
		defer func() { <-l.lowTurn }()
		// It waits outside the queue for turn, so that normal calls can pass it.
		if err := Sleep(ctx, p.stopping, l.speed.untilNext(time.Now())); err != nil {
			return nil, err
		}
	} else {
		line := p.accountLine(l, call.Account)
		line.waiting.Add(1)
		err := p.take(ctx, l, line.turn, call, arrived)
		line.waiting.Add(-1)
		if err != nil {
			return nil, err
		}
		line.lastWait.Store(int64(time.Since(arrived)))
		defer func() { <-line.turn }()
	}
	if err := p.take(ctx, l, l.turn, call, arrived); err != nil {
		return nil, err
	}
	leaveLine := sync.OnceFunc(func() { <-l.turn })
	defer leaveLine()

	delay, rateBound := l.speed.reserve(time.Now())
	if err := Sleep(ctx, p.stopping, delay); err != nil {
		return nil, err
	}
	if err := Sleep(ctx, p.stopping, p.ceiling.Reserve().Delay()); err != nil {
		return nil, err
	}
	scan := call.To.Op == provider.List && call.Account != payment.AccountID{}
	for c := (waitingCall{to: l.to, priority: priority, since: time.Now(), scan: scan}); ; {
		if err := acquire(ctx, p.stopping, p.inFlight); err != nil {
			return nil, err
		}
		c.probe = l.speed.probing()
		release, granted, err := p.budget.try(ctx, c)
		if granted {
			return p.begin(ctx, l, rateBound, release), nil
		}
		<-p.inFlight
		if priority == payment.Low || scan {
			// The budget may have room for a normal call though it has none for this.
			leaveLine()
		}
		if err != nil {
			return nil, err
		}
		if err := Sleep(ctx, p.stopping, budgetPause()); err != nil {
			return nil, err
		}
	}
}

// begin returns the function that ends a call which starts now.
func (p *Pacer) begin(ctx context.Context, l *lane, rateBound bool, release func()) (done func(error)) {
	return func(err error) {
		release()
		<-p.inFlight
		if recovered := l.speed.learn(p.health.note(ctx, err), rateBound, time.Now()); recovered {
			p.recovered.Store(true)
		}
	}
}

func (p *Pacer) lane(to Endpoint) *lane {
	to = to.shared()
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.lanes[to] == nil {
		_, known := p.budget.limitOn(to)
		p.lanes[to] = &lane{
			to: to, speed: newSpeed(known.Rate, p.workers()), accounts: map[payment.AccountID]*accountLine{},
			turn: make(chan struct{}, 1), lowTurn: make(chan struct{}, 1), retryTurn: make(chan struct{}, 1),
		}
	}
	return p.lanes[to]
}
