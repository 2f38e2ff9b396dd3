package sim

import (
	"errors"
	"math/rand/v2"
	"time"
)

// holdLifetime is how long an uncaptured intent lasts.
const holdLifetime = 7 * 24 * time.Hour

// ledger holds the latest version of every object.
type ledger struct {
	// objects are in order of creation, so Created never falls.
	objects [kindCount][]*object
	// refunds maps an intent's id to the Seq of each of its refunds.
	refunds map[string][]uint32
	// moved has each object as it was when its money moved.
	moved []*object
}

// find returns nil if there is no such object.
func (l *ledger) find(kind Kind, id string) *object {
	seq, nonce, ok := parseID(kind, id)
	if !ok || int(seq) >= len(l.objects[kind]) {
		return nil
	}
	if o := l.objects[kind][seq]; o.Nonce == nonce && !o.Deleted {
		return o
	}
	return nil
}

func (l *ledger) findAny(id string) *object {
	for kind := range kindCount {
		if o := l.find(kind, id); o != nil {
			return o
		}
	}
	return nil
}

func (l *ledger) refundsOf(intent string) []*object {
	var refunds []*object
	for _, seq := range l.refunds[intent] {
		refunds = append(refunds, l.objects[Refund][seq])
	}
	return refunds
}

// refunded is the sum of an intent's refunds that have not failed.
func (l *ledger) refunded(intent string) (sum int64) {
	for _, refund := range l.refundsOf(intent) {
		if refund.Status != Failed && refund.Status != Canceled && !refund.Deleted {
			sum += refund.Amount
		}
	}
	return sum
}

// put stores a version and returns the one before it, if any.
func (l *ledger) put(o *object) (previous *object) {
	objects := l.objects[o.Kind]
	if int(o.Seq) < len(objects) {
		previous, objects[o.Seq] = objects[o.Seq], o
		return previous
	}
	l.objects[o.Kind] = append(objects, o)
	if o.Kind == Refund {
		intent := o.details().Intent
		l.refunds[intent] = append(l.refunds[intent], o.Seq)
	}
	return nil
}

// christen gives a new object its id and date. It must be committed before the
// lock is released.
func (s *Server) christen(o object) object {
	objects := s.ledger.objects[o.Kind]
	o.Seq, o.Nonce, o.Created = uint32(len(objects)), rand.Uint64(), s.cfg.Now().Unix() //nolint:gosec // Memory ends before Seq does, and the nonce guards nothing real.
	if len(objects) > 0 {
		o.Created = max(o.Created, objects[len(objects)-1].Created)
	}
	return o
}

// entry is one atomic change, and one line of the journal.
type entry struct {
	Object *object `json:"object,omitzero"`
	// Changed makes Object the latest version. Otherwise it is only replayed.
	Changed    bool    `json:"changed,omitzero"`
	Moved      bool    `json:"moved,omitzero"`
	Key        keyID   `json:"key,omitzero"`
	Answer     *answer `json:"answer,omitzero"`
	ForgetKeys bool    `json:"forgetKeys,omitzero"`
}

// commit is the only way in which state changes. The caller holds the lock.
func (s *Server) commit(e entry) error {
	if !e.Changed && e.Answer == nil && !e.ForgetKeys {
		return nil
	}
	if s.ctx.Err() != nil {
		return errors.New("the simulator is closed")
	}
	if err := s.journal.append(e); err != nil {
		return err
	}
	previous := s.apply(e)
	if e.Changed {
		s.reschedule(previous, e.Object)
		s.announce(previous, e.Object)
	}
	return nil
}

func (s *Server) apply(e entry) (previous *object) {
	if e.ForgetKeys {
		s.keys.forget()
	}
	if e.Answer != nil {
		e.Answer.object = e.Object
		s.keys.store(e.Key, *e.Answer)
	}
	if e.Moved {
		s.ledger.moved = append(s.ledger.moved, e.Object)
	}
	if e.Changed {
		return s.ledger.put(e.Object)
	}
	return nil
}

// reschedule arranges what time will do to an object if nothing else does.
func (s *Server) reschedule(previous, o *object) {
	if timer := s.timers[previous]; timer != nil {
		timer.Stop()
		delete(s.timers, previous)
	}
	// An error below means that something else changed the object first.
	switch o.Status {
	case Processing, Pending:
		s.timers[o] = time.AfterFunc(s.cfg.SettleAfter, func() { _ = s.Settle(o.id()) })
	case RequiresCapture:
		left := time.Unix(o.Created, 0).Add(holdLifetime).Sub(s.cfg.Now())
		s.timers[o] = time.AfterFunc(left, func() { _ = s.LapseHold(o.id()) })
	default:
	}
}
