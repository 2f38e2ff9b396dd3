// Package protocol decides which provider calls a payment needs next, and what
// their answers prove. It is the reason that money moves once.
//
// There are three protocols, a file each:
//
//	charge.go       charges
//	capture.go      captures and cancellations
//	single_call.go  refunds, payouts, transfers and reversals
//
// All three move money only through send.go, and end in a [payment.Outcome] for
// the caller to record. Any step may be cut short by a crash or run twice.
// recovery.go keeps them right after a restore, fail.go ends a payment that has no
// object at the provider, call_off.go one that must not be sent, and operator.go
// checks what an operator says. outside_refund.go prepares the refund of a charge that
// payonce did not make.
package protocol

import (
	"context"
	"fmt"
	"time"

	"github.com/payonce/payonce/internal/payment"
	"github.com/payonce/payonce/provider"
)

// Store is the database, as one job sees it.
type Store interface {
	// Now is the wall clock.
	Now() time.Time
	// Record commits an outcome for the job's payment, and returns the payment as
	// stored. It returns [payment.ErrStale] if another job has taken it over.
	Record(ctx context.Context, outcome payment.Outcome) (payment.Payment, error)
	// Payment reads any payment.
	Payment(ctx context.Context, id payment.ID) (payment.Payment, error)
	// Recovery reads the stage of catching up for a payment's kind, and then the
	// recovered records under its id or its unique reference.
	Recovery(ctx context.Context, p *payment.Payment) (payment.Recovery, error)
	// RefUse says what payments other than except have to do with a provider reference.
	RefUse(ctx context.Context, ref string, except payment.ID) (payment.RefUse, error)
	// NotKnownAtProvider lists up to limit payments, created since a time, that have work
	// left and that the provider is not known to have taken.
	NotKnownAtProvider(ctx context.Context, kind payment.Kind, since time.Time, limit int) ([]payment.Stub, error)
	// LongestKeyWindow is the longest key window that any live worker has.
	LongestKeyWindow(ctx context.Context) (time.Duration, error)
}

// Gate decides when the provider may be called.
type Gate interface {
	// Await returns when a call for a payment may start. The caller reports the
	// call's result to done.
	Await(ctx context.Context, operation provider.Operation, p *payment.Payment) (done func(error), err error)
	// MaySend reports whether a call that moves a payment's money is allowed at this moment.
	MaySend(p *payment.Payment) bool
}

// Config is what the protocols need to know about time.
type Config struct {
	// KeyWindow is how long the provider is trusted to remember a key.
	KeyWindow time.Duration
	// TakeoverAfter is how long a worker can stall before its jobs pass to another.
	TakeoverAfter time.Duration
}

// Runner runs the protocols. It is safe for concurrent use.
type Runner struct {
	config   Config
	provider provider.Provider
	gate     Gate
	scans    map[payment.Kind]*scanSlot
}

// NewRunner returns a runner that calls the provider through the gate.
func NewRunner(adapter provider.Provider, gate Gate, config Config) *Runner {
	return &Runner{config: config, provider: adapter, gate: gate, scans: newScanSlots()}
}

// step is one job's work on one payment.
type step struct {
	*Runner

	store Store
	// p is the payment as last stored, and target the one that it names, if any.
	// Of an outside charge, target has only the reference.
	p, target payment.Payment
	// recovery is zero until [step.readRecovery].
	recovery payment.Recovery
}

// Step takes a payment as far as it can go now. The caller must record the
// outcome, which ends the job. No error ever becomes a failed payment.
func (r *Runner) Step(ctx context.Context, store Store, p payment.Payment) payment.Outcome {
	s := &step{Runner: r, store: store, p: p}
	s.target.ProviderRef = p.OutsideCharge
	if !p.TargetID.IsZero() {
		var err error
		if s.target, err = store.Payment(ctx, p.TargetID); err != nil {
			return s.retry(err)
		}
	}
	outcome := s.run(ctx)
	if failed, ok := outcome.(payment.CallFailed); ok && failed.Disconnected && s.p.Verdict == payment.Failed {
		return s.unreachable(ctx, failed)
	}
	return outcome
}

func (s *step) run(ctx context.Context) payment.Outcome {
	switch s.p.Kind.Rules().Protocol {
	case payment.OwnIntent:
		return s.runCharge(ctx)
	case payment.ChargeIntent:
		return s.runCaptureOrCancellation(ctx)
	case payment.SingleCall:
		return s.runSingleCall(ctx)
	}
	return s.retry(fmt.Errorf("this version cannot run a payment of kind %q", s.p.Kind))
}

// record commits an outcome that keeps the job going. After an error the job must end.
func (s *step) record(ctx context.Context, outcome payment.Outcome) error {
	stored, err := s.store.Record(ctx, outcome)
	if err != nil {
		return err
	}
	s.p = stored
	return s.checkRecovery(ctx)
}

// read returns one of the provider's objects as it is now.
func (s *step) read(ctx context.Context, ref string) (payment.Object, error) {
	return s.readAt(ctx, provider.AddressOf(&s.p, ref))
}

func (s *step) readAt(ctx context.Context, at provider.Address) (payment.Object, error) {
	return gated(ctx, s, provider.Read, func() (payment.Object, error) { return s.provider.Read(ctx, at) })
}

// current returns an answer to one of our keys as it is now. A replayed answer
// shows the object as it was when the key was first used.
func (s *step) current(ctx context.Context, answer payment.Object) (payment.Object, error) {
	if answer.Replayed {
		return s.read(ctx, answer.Ref)
	}
	return answer, nil
}

func (s *step) call(key payment.KeyPurpose, intentRef string) provider.Call {
	return provider.Call{
		Key: s.p.ProviderKey(key), Payment: &s.p, IntentRef: intentRef, FundsRef: s.target.FundsRef, Deployment: s.recovery.Deployment,
	}
}

// gated makes a call when the gate allows it.
func gated[T any](ctx context.Context, s *step, operation provider.Operation, call func() (T, error)) (result T, err error) {
	done, err := s.gate.Await(ctx, operation, &s.p)
	if err != nil {
		return result, err
	}
	defer func() { done(err) }()
	return call()
}
