package protocol

import (
	"context"
	"errors"
	"time"

	"github.com/payonce/payonce/internal/payment"
	"github.com/payonce/payonce/provider"
)

// Delay is an ordinary reason for not making a call now. It is no fault.
type Delay string

func (d Delay) Error() string { return string(d) }

const (
	// ErrStopping is a [Gate]'s answer at shutdown. The payment is due again at once.
	ErrStopping Delay = "the worker is stopping"
	// ErrSendingStopped holds back a send that [Gate.MaySend] forbids.
	ErrSendingStopped Delay = "sending is paused, or the worker has lost touch with the database"

	errKeysExpiring   Delay = "the provider may have forgotten the payment's keys since it was last asked"
	errCatchingUp     Delay = "the database may have been restored, and is catching up with the provider"
	errStalled        Delay = "the worker stalled for so long that another may have the payment"
	errCalledOff      Delay = "the payment was called off while it waited to be sent"
	errOfferUndecided Delay = "the payment's record is on offer for another payment, which has not been decided yet"
	errRunCanceled    Delay = "the payment's run was canceled while it waited to be sent"
)

// IsDelay reports whether err is a [Delay].
func IsDelay(err error) bool {
	_, ok := errors.AsType[Delay](err)
	return ok
}

// observe is the outcome of reading an object.
func (s *step) observe(object payment.Object, err error) payment.Outcome {
	if err != nil {
		return s.retry(err)
	}
	return payment.Observed{Object: object}
}

// retry is the outcome of an error that settles nothing.
func (s *step) retry(err error) payment.Outcome { return s.retryUnsent(err, false) }

// retryUnsent is [step.retry] after a send. If unsent is true, the record of
// that send is taken back, and the payment stays pending instead of unknown.
func (s *step) retryUnsent(err error, unsent bool) payment.Outcome {
	failure := providerError(err)
	switch {
	case errors.Is(err, ErrStopping), errors.Is(err, context.Canceled):
		return payment.Postponed{Unsent: unsent, Interrupted: true}
	case failure == nil:
		return payment.Postponed{For: time.Second, Unsent: unsent, Cause: err}
	case failure.Class == provider.Missing:
		return notFound(failure)
	}
	return payment.CallFailed{
		Detail: failure.Message, RequestID: failure.RequestID, Unsent: unsent, KeySpent: s.spendsKey(failure), Disconnected: failure.Disconnected,
	}
}

// spendsKey reports whether a failure leaves its key useless. A key that replays
// a refusal of our account would go on doing so after the account is put right.
// A single call has no second key, so it waits for the provider to forget that one.
func (s *step) spendsKey(failure *provider.Error) bool {
	if failure.Class == provider.Unauthorized {
		return failure.Conclusive && s.p.Kind.Rules().Protocol != payment.SingleCall
	}
	return failure.Class == provider.KeySpent
}

// nextKey is the outcome of a failure that the present key would only repeat.
func nextKey(failure *provider.Error) payment.CallFailed {
	return payment.CallFailed{Detail: failure.Message, RequestID: failure.RequestID, KeySpent: true}
}

func notFound(failure *provider.Error) payment.NotFound {
	return payment.NotFound{Detail: failure.Message, RequestID: failure.RequestID}
}

// providerError returns err if it came from the provider, and otherwise nil.
func providerError(err error) *provider.Error {
	failure, _ := errors.AsType[*provider.Error](err)
	return failure
}

// is reports whether err is a provider's error of the class.
func is(err error, class provider.Class) bool {
	failure := providerError(err)
	return failure != nil && failure.Class == class
}
