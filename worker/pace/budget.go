package pace

import (
	"context"
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/payonce/payonce/internal/cluster"
	"github.com/payonce/payonce/internal/payment"
	"github.com/payonce/payonce/internal/pg"
	"github.com/payonce/payonce/provider"
	"github.com/payonce/payonce/worker/protocol"
)

const (
	// A normal call may run one call further ahead of a rate than a low one, so
	// low ones never use up its turn.
	lowLead, normalLead = 1, 2
	// lowPatience is how long a low call gives way before it competes as an equal.
	lowPatience = 5 * time.Second

	errBudgetUnknown protocol.Delay = "the database, which shares out the provider's limits, did not answer"
)

// Leases counts calls against the limits of the whole deployment.
type Leases interface {
	LeaseCall(ctx context.Context, call cluster.CallRequest) (release func(), granted bool, err error)
}

// budget shares the provider's known limits among all processes, through the
// database. A worker therefore need not know how many others there are, and one
// that has all the work gets all of the limits.
type budget struct {
	leases Leases
	name   payment.ProviderName
	limits provider.Limits
}

// waitingCall is a call that is waiting for room in the budget.
type waitingCall struct {
	to       Endpoint
	priority payment.Priority
	since    time.Time
	// probe marks a call to an endpoint that seems down. It may well hang, and
	// such calls must not use up the calls in flight that other workers could make.
	probe bool
	// scan marks a payment's call to a list. A scan makes several at once, and they are slow.
	scan bool
}

// try takes room for a call if there is any. The caller releases it after the call.
func (b budget) try(ctx context.Context, c waitingCall) (release func(), granted bool, err error) {
	if b.limits == (provider.Limits{}) {
		return func() {}, true, nil
	}
	low := c.priority == payment.Low
	name, limit := b.limitOn(c.to)
	request := cluster.CallRequest{
		Endpoint: name, EndpointLimit: cluster.CallLimit(limit), AccountLimit: cluster.CallLimit(b.limits.Account),
		Provider: b.name, Background: low || c.probe || c.scan, Lead: normalLead,
	}
	if low && time.Since(c.since) < lowPatience {
		request.Lead = lowLead
	}
	release, granted, err = b.leases.LeaseCall(ctx, request)
	if pg.Unavailable(err) {
		err = fmt.Errorf("%w: %w", errBudgetUnknown, err)
	}
	return release, granted, err
}

// await repeats try until there is room. It is for calls that bypass the lanes.
func (b budget) await(ctx context.Context, to Endpoint, priority payment.Priority) (release func(), err error) {
	for c := (waitingCall{to: to, priority: priority, since: time.Now()}); ; {
		if release, granted, err := b.try(ctx, c); granted || err != nil {
			return release, err
		}
		if err := Sleep(ctx, nil, budgetPause()); err != nil {
			return nil, err
		}
	}
}

// budgetPause is the wait between tries. It varies so that no worker always wins.
func budgetPause() time.Duration {
	return 10*time.Millisecond + rand.N(40*time.Millisecond) //nolint:gosec // It need not be secret.
}

// limitOn gives the name under which the provider counts a call, and its limit.
// All reads share one, since reconciliation and several kinds read the same objects.
func (b budget) limitOn(to Endpoint) (string, provider.Limit) {
	switch {
	case to.Op == provider.CreateIntent, to.Op == provider.CancelIntent:
		return string(to.Op), b.limits.Endpoint
	case to.Op != provider.Send:
		return string(provider.Read), b.limits.Endpoint
	case to.Kind == payment.Cancellation:
		return string(provider.CancelIntent), b.limits.Endpoint
	case to.Kind == payment.Payout:
		return string(to.Kind), b.limits.Payouts
	}
	return string(to.Kind), b.limits.Endpoint
}

// Reconciling stands for every call that reconciliation makes.
var Reconciling = Endpoint{Op: "reconcile"}

// AdmitWithin admits the calls of a reconciliation that runs outside any worker.
// It counts each against the deployment's limits, at low priority.
func AdmitWithin(leases Leases, name payment.ProviderName, limits provider.Limits) func(context.Context) (func(error), error) {
	return func(ctx context.Context) (func(error), error) {
		release, err := budget{leases, name, limits}.await(ctx, Reconciling, payment.Low)
		return func(error) { release() }, err
	}
}
