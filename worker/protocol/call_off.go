package protocol

import (
	"context"
	"time"

	"github.com/payonce/payonce/internal/payment"
)

// calledOff reports whether an open payment must end without being sent.
func (s *step) calledOff() bool { return s.p.Status.Open() && s.p.CalledOff(s.store.Now()) != "" }

// callOff cancels an unsent payment that has no object at the provider. As with
// a failure, a mark must be there first, or a restore could send it after all.
// The payments of a canceled run share one mark, which a worker's upkeep leaves.
func (s *step) callOff(ctx context.Context) payment.Outcome {
	reason := s.p.CalledOff(s.store.Now()).AsFailure()
	switch {
	case !s.endsWithItsRun():
		return s.fail(ctx, reason, "")
	case !s.recovery.Run.Marked, s.erasedSendMayLand():
		return payment.Postponed{For: min(max(s.store.Now().Sub(s.p.UpdatedAt)/4, 250*time.Millisecond), time.Hour)}
	}
	return payment.Refused{Failure: reason}
}

// endsWithItsRun reports whether its run's mark is enough to keep the payment unsent.
// That mark stops no send that is in doubt, and a backup may show one that was taken back.
// An operator's verdict is the way out if the provider refuses the mark.
func (s *step) endsWithItsRun() bool {
	return s.recovery.Run.Canceled && s.p.Barred() && !s.p.SendTakenBack && s.p.Verdict == ""
}

// mayHaveEndedWithItsRun reports whether a payment that looks sent may have been reported
// canceled, so that it must not be sent again.
//
// Say that a worker stalls, and the payment is canceled with its run. A failover erases that.
// The worker wakes and records its send, and dies before it can see the break and take that back.
func (s *step) mayHaveEndedWithItsRun() bool {
	return s.recovery.Run.Canceled && s.p.Sent() && s.p.Kind.Rules().MovesMoney && s.p.CreatedAt.Before(s.recovery.NoticedAt)
}

// followTarget settles the cancellation of anything but a charge. Accepting it barred
// the target, whose own job cancels that.
func (s *step) followTarget(ctx context.Context) payment.Outcome {
	switch {
	case s.target.Status.Unpaid():
		return payment.TargetUnpaid{}
	case s.target.Unsent():
		return s.awaitTarget()
	}
	if err := s.readRecovery(ctx); err != nil {
		return s.retry(err)
	}
	// As when a restore had made it look unsent.
	return s.fail(ctx, payment.Failure{Code: payment.Rejected, Message: s.target.PublicID() + " had been sent already."}, "")
}

func (s *step) awaitTarget() payment.Outcome {
	return payment.Postponed{For: min(s.store.Now().Sub(s.p.CreatedAt)/4, 8*time.Second)}
}
