package sim

import (
	"cmp"
	"fmt"
)

// Plant adds an object that no call made, and returns its id: other traffic, a
// stray payonce_id, a refund from the dashboard, a dispute. It reads Kind,
// Status, Amount, Currency, Metadata, Intent and Destination. The object is
// complete by default, and takes a missing amount and currency from Intent.
//
// Like the other methods that doctor the books, it records no movement.
func (s *Server) Plant(seed Object) (string, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	o := object{
		Kind: seed.Kind, Status: cmp.Or(seed.Status, seed.Kind.done()), Amount: seed.Amount, Currency: seed.Currency,
		Metadata: newMetadata(seed.Metadata), Details: &details{Intent: seed.Intent, Destination: seed.Destination},
	}
	if intent := s.ledger.find(Intent, seed.Intent); intent != nil {
		o.Amount, o.Currency = cmp.Or(o.Amount, intent.Amount), cmp.Or(o.Currency, intent.Currency)
	} else if seed.Intent != "" || seed.Kind == Refund || seed.Kind == Dispute {
		return "", fmt.Errorf("the simulator has no intent %q for this %s", seed.Intent, seed.Kind)
	}
	o.Currency = cmp.Or(o.Currency, "usd")
	planted := doctored(s.christen(o)).object
	return planted.id(), s.commit(entry{Object: planted, Changed: true})
}

// Delete removes an object from reads and lists.
func (s *Server) Delete(id string) error {
	return s.change(id, func(o object) outcome {
		o.Deleted = true
		return become(o, o.Status)
	})
}

// SetAmount overwrites an object's amount, and with it what was received.
func (s *Server) SetAmount(id string, amount int64) error {
	return s.change(id, func(o object) outcome {
		o.Amount = amount
		return doctored(o)
	})
}

// SetStatus overwrites an object's status, with one of Stripe's or any other.
func (s *Server) SetStatus(id string, status Status) error {
	return s.change(id, func(o object) outcome {
		o.Status = status
		return doctored(o)
	})
}

// doctored makes what an object received agree with its status and amount.
func doctored(o object) outcome {
	o.Received = 0
	if o.Status == o.Kind.done() {
		o.Received = o.Amount
	}
	return become(o, o.Status)
}
