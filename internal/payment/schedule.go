package payment

import (
	"math/rand/v2"
	"time"
)

// Schedule says when a worker next looks at a payment. It is the truth, and a
// job only a reminder of it.
type Schedule struct {
	// DueAt is zero once nothing is left to do.
	DueAt time.Time
	// Queued means that a job should exist for it.
	Queued bool
	// Again asks for another look as soon as the present job ends.
	Again bool
	// Attempts counts the failed calls since the provider last answered.
	Attempts int
	// Version fences workers. A new job and each write of a worker raise it,
	// and a worker that holds an older one can change nothing.
	Version int64
}

const (
	// ActionTimeout is how long the payer has to finish a challenge.
	ActionTimeout = time.Hour
	// ReturnPeriod is how long a refund or payout can fail after succeeding,
	// and how long an operator's verdict is checked against the provider.
	ReturnPeriod = 30 * 24 * time.Hour

	firstRetry   = 250 * time.Millisecond
	slowestRetry = 8 * time.Second
)

// Recheck has a worker ask the provider about the payment now. It does nothing
// where no answer could change the payment.
func (p *Payment) Recheck(now time.Time) {
	switch {
	case !p.CanChange():
	case p.Queued:
		p.Again = true
	default:
		p.enqueue(now)
	}
}

// Barred reports whether a charge's intent is to be canceled if it is still
// unconfirmed: the client has called the charge off, or its time has run out.
func (p *Payment) Barred(now time.Time) bool {
	return !p.Closer.IsZero() || p.SendWithin > 0 && now.Sub(p.CreatedAt) >= p.SendWithin
}

// Checking reports whether the next job begins with something other than
// moving money, and so must not wait behind a backlog or a pause.
func (p *Payment) Checking() bool {
	return p.Sent() || p.Status != Pending || !p.Closer.IsZero() || !p.Kind.Rules().MovesMoney
}

// CanChange reports whether any word from the provider could change the status.
func (p *Payment) CanChange() bool {
	return p.Status.Open() || p.Status == Authorized || p.Verdict != "" ||
		p.Status == Succeeded && p.Kind.Rules().Returnable
}

// enqueue asks for a new job, which fences any worker on an older one.
func (p *Payment) enqueue(now time.Time) {
	p.DueAt, p.Queued, p.Again = now, true, false
	p.Version++
}

// release ends the present job and sets the time of the next, if any.
func (p *Payment) release(now, due time.Time) {
	if p.Again && p.CanChange() {
		due = now
	}
	p.DueAt, p.Queued, p.Again = due, false, false
}

// nextRetry backs off after a failed call. The ceiling is low because it is
// the pacer, not this delay, that spares a provider in an outage.
func (p *Payment) nextRetry(now time.Time) time.Time {
	return now.Add(jitter(min(firstRetry<<min(p.Attempts, 10), slowestRetry)))
}

// nextPoll is when to ask again after an answer: less often the longer the
// payment has stood still, and never once it is final.
func (p *Payment) nextPoll(now time.Time) time.Time {
	age := now.Sub(p.UpdatedAt)
	after := func(d, least, most time.Duration) time.Time { return now.Add(jitter(min(max(d, least), most))) }
	switch {
	case p.Status == RequiresAction, p.FailedInTransit():
		return after(age/4, time.Second, time.Minute)
	case p.Status.Open():
		return after(age/4, firstRetry*2, time.Hour)
	case p.Status == Authorized, p.Verdict != "" && age < ReturnPeriod:
		return after(age, 10*time.Second, 6*time.Hour)
	}
	return time.Time{}
}

func jitter(d time.Duration) time.Duration {
	return d/2 + rand.N(d/2) //nolint:gosec // Spreading retries needs no secrecy.
}
