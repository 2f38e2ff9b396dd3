package explore

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/payonce/payonce/internal/payment"
	"github.com/payonce/payonce/provider"
)

const (
	keyLifetime     = 24 * time.Hour
	voucherLifetime = 24 * time.Hour
)

// stripe is the provider's side. No restore touches it.
type stripe struct {
	// objects are in order of creation, and keys in order of account and name.
	objects []object
	keys    []storedKey
	// runMarked means that it has the mark of the scenario's run.
	runMarked bool
	// sellerGone means that the first seller has disconnected.
	sellerGone bool
}

// shutsOut reports whether every call on an account is refused, before its key is looked at.
func (s *stripe) shutsOut(a account) bool { return s.sellerGone && a == sellerA }

// method is how a payment goes at Stripe when nothing goes wrong with the call.
type method int

const (
	// instant succeeds at once.
	instant method = iota
	// slow is processing first, and may then succeed or fail.
	slow
	// declining is a card that is always declined.
	declining
	// challenge waits for the payer, and can be canceled meanwhile.
	challenge
	// voucher waits for the payer, and cannot be canceled until it expires.
	voucher
)

// metadata is what payonce writes on an object. It never changes.
type metadata struct {
	fingerprint fingerprint
	id          payment.ID
	label       payment.Label
	mark        payment.Mark
}

// object is an intent, a refund, a payout, a transfer or a reversal. A mark is an intent.
type object struct {
	account account
	ref     string
	kind    payment.Kind
	owner   slot
	// metadata is nil in an object that was made by hand.
	metadata *metadata
	// intent is the one that a refund belongs to, or a reversal's transfer.
	intent string
	// terms has no instrument in an intent that was never confirmed.
	terms     terms
	method    method
	hold      bool
	state     payment.State
	createdAt moment
	// captured is what an intent has taken, or is taking.
	captured int64
	// actedOnBy is the capture or the cancellation that took effect on an intent.
	// It is chargeSlot if none did.
	actedOnBy slot
	// lastCapture is what the latest capture added to an intent's metadata. It outlasts a failure.
	lastCapture *metadata
	// wasHeld marks an intent that has held money, whatever came of it.
	wasHeld bool
	// returned marks a refund or a payout that failed after it had succeeded.
	returned bool
}

// verb is what a keyed call asks Stripe to do.
type verb string

const (
	create    verb = "create"
	confirm   verb = "confirm"
	capture   verb = "capture"
	cancel    verb = "cancel"
	leaveMark verb = "leave a mark"
)

// post is a keyed call. Two with one account and key must be equal, or Stripe refuses the second.
type post struct {
	account account
	key     string
	verb    verb
	// kind is the kind of object to create, and intent the one to act on.
	kind     payment.Kind
	intent   string
	from     slot
	terms    terms
	method   method
	hold     bool
	metadata *metadata
}

// sends reports whether the call is one that a job records first.
func (p post) sends() bool {
	return p.verb != leaveMark && (p.kind != payment.Charge || p.verb == confirm)
}

// reply is an object, or else an error of some class.
type reply struct {
	object       object
	class        provider.Class
	replayed     bool
	disconnected bool
}

type storedKey struct {
	post   post
	reply  reply
	usedAt moment
}

var refusal = reply{class: provider.Refused}

// serve answers a keyed call. Only a new key runs work, whose reply is stored.
func (s *stripe) serve(call post, now moment, work func() reply) reply {
	if s.shutsOut(call.account) {
		return reply{class: provider.Refused, disconnected: true}
	}
	if call.key == "" {
		return work()
	}
	i, used := slices.BinarySearchFunc(s.keys, call, func(k storedKey, call post) int {
		return cmp.Or(cmp.Compare(k.post.account, call.account), strings.Compare(k.post.key, call.key))
	})
	if !used {
		first := work()
		stored := first
		if stored.replayed = true; stored.class == provider.InDoubt {
			stored.class = provider.KeySpent
		}
		s.keys = slices.Insert(s.keys, i, storedKey{post: call, reply: stored, usedAt: now})
		return first
	}
	if s.keys[i].post != call {
		return reply{class: provider.KeyMismatch}
	}
	return s.keys[i].reply
}

func (s *stripe) forgetKeys(now moment) {
	s.keys = slices.DeleteFunc(s.keys, func(k storedKey) bool { return now-k.usedAt >= keyLifetime })
}

// carryOut does what a call asks, whatever its key.
func (s *stripe) carryOut(call post, now moment) reply {
	if call.verb == create {
		return s.create(call, now)
	}
	if call.verb == leaveMark {
		s.create(post{account: call.account, kind: payment.Charge, from: nobody, metadata: call.metadata}, now)
		return reply{}
	}
	intent := s.object(call.intent)
	switch {
	case intent.account != call.account:
		return refusal
	case call.verb == confirm && intent.awaitsConfirmation():
		intent.confirm(call)
		if intent.state == payment.StateDeclined {
			return refusal
		}
	case call.verb == capture && intent.state == payment.StateHeld:
		intent.state, intent.captured, intent.actedOnBy = call.method.firstState(), call.terms.amount, call.from
		intent.lastCapture = call.metadata
	case call.verb == cancel && intent.cancelable():
		intent.state, intent.actedOnBy = payment.StateCanceled, call.from
	default:
		return refusal
	}
	return reply{object: *intent}
}

func (s *stripe) create(call post, now moment) reply {
	created := object{
		ref: string(call.kind) + "#" + strconv.Itoa(len(s.objects)+1), kind: call.kind, owner: call.from,
		terms: call.terms, method: call.method, hold: call.hold, state: call.method.firstState(), createdAt: now,
		metadata: call.metadata, intent: call.intent, account: call.account,
	}
	switch {
	case call.kind == payment.Charge:
		created.ref, created.state = "intent#"+strconv.Itoa(len(s.objects)+1), payment.StateUnconfirmed
	case call.kind.Rules().Reserves && call.terms.amount > s.leftOf(call.account, call.intent):
		return refusal
	}
	s.objects = append(s.objects, created)
	return reply{object: created}
}

// leftOf is how much an account can still refund of an intent, or reverse of a transfer.
func (s *stripe) leftOf(a account, ref string) int64 {
	target := s.object(ref)
	if target.account != a {
		return 0
	}
	left := target.captured
	if target.kind == payment.Transfer {
		left = target.terms.amount
	}
	for _, o := range s.objects {
		if o.kind.Rules().Reserves && o.intent == ref && o.state.Live() {
			left -= o.terms.amount
		}
	}
	return left
}

// object returns nil if there is no such object.
func (s *stripe) object(ref string) *object {
	if i := slices.IndexFunc(s.objects, func(o object) bool { return o.ref == ref }); i >= 0 {
		return &s.objects[i]
	}
	return nil
}

var readShutOut = reply{class: provider.Unauthorized, disconnected: true}

// get finds an object only on its own account, and a reversal only under its transfer.
func (s *stripe) get(a account, at provider.Address) reply {
	switch o := s.object(at.Ref); {
	case s.shutsOut(a):
		return readShutOut
	case o == nil, o.account != a, o.kind == payment.Reversal && o.intent != at.TransferRef:
		return reply{class: provider.Missing}
	default:
		return reply{object: *o}
	}
}

// list returns all of an account's objects that a query matches, newest first.
// Reversals are listed only under their transfer.
func (s *stripe) list(a account, query provider.Query) (matches []object, _ reply) {
	if s.shutsOut(a) {
		return nil, readShutOut
	}
	byTarget := query.ChargeRef != "" || query.Kind == payment.Reversal
	for _, o := range slices.Backward(s.objects) {
		at := epoch.Add(o.createdAt)
		inTime := !at.Before(query.From) && (query.To.IsZero() || !at.After(query.To))
		if o.account == a && o.kind == query.Kind && inTime && (!byTarget || o.intent == query.ChargeRef) {
			matches = append(matches, o)
		}
	}
	return matches, reply{}
}

func (m method) firstState() payment.State {
	switch m {
	case slow:
		return payment.StateProcessing
	case declining:
		return payment.StateDeclined
	case challenge, voucher:
		return payment.StateRequiresAction
	default:
		return payment.StateSucceeded
	}
}

func (o object) byHand() bool { return o.metadata == nil }

func (o object) awaitsConfirmation() bool {
	return o.state == payment.StateUnconfirmed || o.state == payment.StateDeclined
}

func (o object) cancelable() bool {
	return o.awaitsConfirmation() || o.state == payment.StateHeld || o.state == payment.StateRequiresAction && o.method != voucher
}

func (o *object) confirm(call post) {
	o.terms.instrument, o.state = call.terms.instrument, o.method.firstState()
	if o.state == payment.StateSucceeded {
		*o = o.paid()
	}
}

// paid is the object once the payer or the bank has agreed.
func (o object) paid() object {
	if o.hold {
		o.wasHeld = true
		return o.in(payment.StateHeld)
	}
	return o.capturedFor(o.terms.amount)
}

func (o object) capturedFor(amount int64) object {
	o.state, o.captured = payment.StateSucceeded, amount
	return o
}

// in is the object in a state in which it has taken no money.
func (o object) in(state payment.State) object {
	o.state, o.captured, o.actedOnBy = state, 0, chargeSlot
	return o
}

// change is something that happens to an object with no call of ours.
type change struct {
	cause string
	to    object
}

// changes lists what can happen to an object next. If one of them must happen
// sooner or later, it is the first and due is true.
func (o object) changes(capturedOutside bool) (changes []change, due bool) {
	switch {
	case o.state == payment.StateRequiresAction:
		return []change{{"The payer's attempt fails or expires", o.in(payment.StateDeclined)}, {"The payer pays", o.paid()}}, o.method == voucher
	case o.state == payment.StateProcessing && o.hold:
		return []change{
			{"The capture settles", o.capturedFor(o.captured)},
			{"The capture fails and the hold stays", o.in(payment.StateHeld)},
			{"The capture fails and the hold ends", o.in(payment.StateDeclined)},
		}, true
	case o.state == payment.StateProcessing && o.kind == payment.Charge:
		return []change{{"The bank pays", o.paid()}, {"The bank refuses", o.in(payment.StateDeclined)}}, true
	case o.state == payment.StateProcessing:
		return []change{{"The bank pays", o.paid()}, {"The bank refuses", o.in(payment.StateFailed)}}, true
	case o.state == payment.StateHeld:
		changes = []change{{"The hold lapses", o.in(payment.StateCanceled)}}
		if capturedOutside {
			changes = append(changes,
				change{"Someone captures all of it in the Dashboard", o.capturedFor(o.terms.amount)},
				change{"Someone captures half of it in the Dashboard", o.capturedFor(o.terms.amount / 2)})
		}
	case o.state == payment.StateSucceeded && o.method == slow && (o.kind == payment.Refund || o.kind == payment.Payout):
		o.returned = true
		changes = []change{{"The bank returns the money", o.in(payment.StateFailed)}}
	}
	return changes, false
}

// view is the object as the adapter reports it.
func (o object) view() payment.Object {
	view := payment.Object{
		Ref: o.ref, State: o.state, Amount: o.terms.amount, Currency: currency, CreatedAt: epoch.Add(o.createdAt), ChargeRef: o.intent,
	}
	if o.kind != payment.Charge {
		view.Destination = o.terms.instrument
	}
	if !o.byHand() {
		view.PaymentID, view.Label, view.Mark = o.metadata.id, o.metadata.label, o.metadata.mark
	}
	if o.lastCapture != nil {
		view.CapturedBy = o.lastCapture.id
	}
	switch {
	case o.state == payment.StateSucceeded && o.kind == payment.Charge:
		view.AmountCaptured, view.FundsRef = o.captured, "funds of "+o.ref
	case o.state == payment.StateRequiresAction && o.method == voucher:
		view.Action.ExpiresAt = epoch.Add(o.createdAt + voucherLifetime)
	case o.state == payment.StateFailed, o.state == payment.StateDeclined && o.method != voucher:
		view.Failure = payment.Failure{Code: payment.Declined}
	}
	return view
}

// captureRecord is what the list of captures gives for an intent, if it has it.
func (o object) captureRecord() (payment.Record, bool) {
	if o.lastCapture == nil || o.state != payment.StateSucceeded {
		return payment.Record{}, false
	}
	return payment.RecordOf(deployment, payment.Capture, payment.Object{Ref: o.ref, PaymentID: o.lastCapture.id, Label: o.lastCapture.label, State: o.state})
}

// view is the reply as the adapter reports it.
func (r reply) view() (payment.Object, error) {
	if r.class == "" {
		view := r.object.view()
		view.Replayed = r.replayed
		return view, nil
	}
	err := &provider.Error{Class: r.class, Conclusive: r.replayed && r.class != provider.KeySpent, Disconnected: r.disconnected}
	if r.class == provider.Refused {
		err.Failure = payment.Failure{Code: payment.Rejected}
	}
	return payment.Object{}, err
}
