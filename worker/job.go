package worker

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"runtime/debug"
	"slices"
	"time"

	"github.com/riverqueue/river"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/trace"

	"github.com/payonce/payonce/internal/payment"
	"github.com/payonce/payonce/internal/pg"
	"github.com/payonce/payonce/internal/telemetry"
	"github.com/payonce/payonce/jobs"
	"github.com/payonce/payonce/worker/protocol"
)

// recordTimeout is how long an outcome waits for the database. If it is lost,
// the next job asks the provider again.
const recordTimeout = 10 * time.Second

// workPayment takes a payment one step. However it fails, the sweep finds a
// payment that is left without a job.
func (w *Worker) workPayment(ctx context.Context, riverJob *river.Job[jobs.Payment]) error {
	name, queue := jobs.ParseQueue(riverJob.Queue)
	// River fetches only from the queues of this worker's providers.
	i := slices.IndexFunc(w.providers, func(p *providerWorker) bool { return p.name == name })
	return w.providers[i].work(ctx, riverJob, queue)
}

func (w *providerWorker) work(ctx context.Context, riverJob *river.Job[jobs.Payment], queue string) error {
	id, ok := payment.ParseBareID(riverJob.Args.ID)
	if !ok {
		return errors.New("the job names no payment")
	}
	ready := w.mayCall
	if queue == jobs.QueueSend || queue == jobs.QueueSendLow || queue == jobs.QueueSendOverflow {
		ready = w.mayBeginSending
	}
	if w.await(ctx, ready) != nil {
		return river.JobSnooze(0)
	}
	j := &job{worker: w, id: riverJob.ID}
	var err error
	j.held, err = w.Store.Payment(context.WithoutCancel(ctx), id)
	if errors.Is(err, pg.ErrNotFound) || err == nil && !j.held.Queued {
		return nil
	}
	if err == nil && j.held.Provider != w.name {
		err = errors.New("the job is in another Stripe account's queue")
	}
	if err == nil {
		err = j.run(ctx, queue)
	}
	if err != nil && !errors.Is(err, payment.ErrStale) {
		w.log.ErrorContext(ctx, "job interrupted; the payment will get another", "payment", riverJob.Args.ID, "error", err)
		return errors.New("interrupted; see the worker's log")
	}
	return nil
}

// job is one River job's hold on a payment. It is the protocols' [protocol.Store].
type job struct {
	worker *providerWorker
	id     int64
	// held is the payment as this job last stored it. Its version is the job's
	// right to change the payment.
	held payment.Payment
}

func (j *job) run(ctx context.Context, queue string) error {
	ctx, span := telemetry.StartSpan(telemetry.WithTraceParent(ctx, j.held.TraceParent), "job", trace.SpanKindConsumer)
	defer span.End()
	id, before, log := j.held.PublicID(), j.held.Status, j.worker.log
	span.SetAttributes(attribute.String("payonce.payment", id))

	outcome := j.readConnected(ctx)
	if outcome == nil {
		outcome = j.putOff(ctx, queue)
	}
	if outcome == nil {
		outcome = j.withPause(j.step(ctx))
	}
	if postponed, ok := outcome.(payment.Postponed); ok && postponed.Cause != nil && !protocol.IsDelay(postponed.Cause) {
		if errors.Is(postponed.Cause, payment.ErrStale) {
			return postponed.Cause
		}
		log.ErrorContext(ctx, "payment postponed", "payment", id, "error", postponed.Cause)
	}
	// Shutdown must not stop the outcome from being recorded.
	if _, err := j.Record(context.WithoutCancel(ctx), outcome); err != nil {
		return err
	}
	if j.held.Status != before {
		log.LogAttrs(ctx, slog.LevelInfo, "payment", slog.String("payment", id), slog.String("status", string(j.held.Status)))
	}
	return nil
}

// putOff returns the outcome for a payment that must not be worked on now, or nil.
func (j *job) putOff(ctx context.Context, queue string) payment.Outcome {
	if j.held.Checking() {
		return nil
	}
	w := j.worker
	beat := w.Cluster.LastHeartbeat()
	if pause := beat.Pauses.Covering(&j.held); pause != nil {
		return j.waitOut(ctx, pause.ID)
	}
	// A pause of everything is waited out in the payment's own queue, so that these slots stay free.
	if queue == jobs.QueueResumed && (beat.Paused || w.await(ctx, w.mayBeginSending) != nil) {
		return payment.Postponed{}
	}
	if queue == jobs.QueueSend && w.pacer.Crowding(j.held.Account, j.held.Kind) {
		return payment.Postponed{Overflow: true}
	}
	return nil
}

// waitOut returns the outcome for a paused payment, or nil if it will end with no send.
func (j *job) waitOut(ctx context.Context, pause payment.PauseID) payment.Outcome {
	switch known, err := j.Recovery(ctx, &j.held); {
	case err != nil, known.Stage == payment.Behind:
		return payment.Postponed{For: time.Second, Cause: err}
	case known.Run.Canceled, j.held.WasSentBefore(known.Records):
		return nil
	}
	return payment.Paused{By: pause}
}

// withPause keeps a pause from making a payment in doubt ask the provider every second.
func (j *job) withPause(outcome payment.Outcome) payment.Outcome {
	postponed, ok := outcome.(payment.Postponed)
	if !ok || !j.held.Checking() || !errors.Is(postponed.Cause, protocol.ErrSendingStopped) {
		return outcome
	}
	beat := j.worker.Cluster.LastHeartbeat()
	if pause := beat.Pauses.Covering(&j.held); pause != nil {
		postponed.Pause = pause.ID
	} else if beat.Paused {
		postponed.Pause = payment.PauseOfAll
	}
	return postponed
}

// step turns a panic into a failed call, so that the payment backs off and stays open.
func (j *job) step(ctx context.Context) (outcome payment.Outcome) {
	defer func() {
		if cause := recover(); cause != nil {
			j.worker.log.ErrorContext(ctx, "panic", "payment", j.held.PublicID(), "cause", fmt.Sprint(cause), "stack", string(debug.Stack()))
			outcome = payment.CallFailed{Detail: "payonce met an internal error; see the worker's log"}
		}
	}()
	return j.worker.protocols.Step(ctx, j, j.held)
}

// Record tries again while the database is away. Repeating an outcome whose
// commit was in doubt is safe: if it did commit, the repeat is stale.
func (j *job) Record(ctx context.Context, outcome payment.Outcome) (payment.Payment, error) {
	ctx, cancel := context.WithTimeout(ctx, recordTimeout)
	defer cancel()
	for {
		stored, err := j.worker.Store.Apply(ctx, j.id, &j.held, outcome)
		if err == nil {
			j.held = stored
		}
		if errors.Is(err, payment.ErrStale) || !pg.Unavailable(err) || j.worker.sleep(ctx, 250*time.Millisecond) != nil {
			return stored, err
		}
	}
}

func (j *job) Now() time.Time { return j.worker.Clock.Now() }

func (j *job) Payment(ctx context.Context, id payment.ID) (payment.Payment, error) {
	return j.worker.Store.Payment(ctx, id)
}

func (j *job) NotKnownAtProvider(ctx context.Context, kind payment.Kind, since time.Time, limit int) ([]payment.Stub, error) {
	return j.worker.Store.NotKnownAtProvider(ctx, kind, since, limit)
}

func (j *job) LongestKeyWindow(ctx context.Context) (time.Duration, error) {
	return j.worker.Cluster.KeyWindow(ctx)
}

func (j *job) Recovery(ctx context.Context, p *payment.Payment) (payment.Recovery, error) {
	return j.worker.Recovery.For(ctx, p)
}

func (j *job) RefUse(ctx context.Context, ref string, except payment.ID) (payment.RefUse, error) {
	return j.worker.Store.RefUse(ctx, ref, except)
}
