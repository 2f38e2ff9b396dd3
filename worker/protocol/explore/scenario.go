package explore

import (
	"cmp"
	"slices"
	"time"

	"github.com/payonce/payonce/internal/payment"
)

// scenario is a few orders, and how much may happen to them.
type scenario struct {
	name string
	// orders may be submitted at any moment at which they would be admitted.
	orders []order
	bounds bounds
	// steps is the longest path allowed, if not the default.
	steps int
	// stopAt ends the search as soon as it has found that violation.
	stopAt breach

	// chargeSettled starts the search with the first order already paid or authorized.
	chargeSettled bool
	// capturedOutside lets someone capture a hold in Stripe's Dashboard.
	capturedOutside bool
	// overdueWork lets a stored 500 do its work after any length of time.
	overdueWork bool
	// workersOutliveRestores keeps jobs running through a restore, as in a failover.
	workersOutliveRestores bool
	// sellerInUse starts the search after the first seller's first use.
	sellerInUse bool
	// manySellers stands for a platform with too many for anything else to await their lists.
	manySellers bool
	// eventsMissed keeps catching up from seeing any reversal or capture, as when its event is late or has expired.
	eventsMissed bool
	// lateCallsOnly leaves out every fault but one, which makes room for wider bounds.
	lateCallsOnly bool
	// deepOnly leaves it out of the usual run.
	deepOnly bool
	// widest keeps its bounds in the deep run, since one more fault would take minutes.
	widest bool
}

// bounds is how often each thing may happen on one path.
type bounds struct {
	faults, jumps, rechecks, verdicts, offers, runCancels, disconnects, restarts, restores int
}

func (sc scenario) maxSteps() int { return cmp.Or(sc.steps, 200) }

// maxKeyGeneration cuts the one endless path: each refusal to cancel a voucher
// spends a key. A payment past it gets no more jobs, but must still be able to finish.
func (sc scenario) maxKeyGeneration() int { return sc.bounds.faults + 1 }

// order is what a client asks for under one key.
type order struct {
	shop    shop
	request payment.Request
	method  method
	// other is what it may ask for instead, once a restore has erased the request.
	other *payment.Request
}

const currency = "usd"

func charge(m method) order {
	return order{method: m, request: payment.Request{Params: payment.Params{
		Kind: payment.Charge, Amount: 100, Currency: currency, PaymentMethodToken: "card A",
	}}}
}

func hold(m method) order {
	o := charge(m)
	o.request.Hold = true
	return o
}

// outgoing is a payout, or a transfer from the balance.
func outgoing(kind payment.Kind, m method) order {
	return order{method: m, request: payment.Request{Params: payment.Params{
		Kind: kind, Amount: 100, Currency: currency, Destination: "account A",
	}}}
}

// onCharge is an order that names the scenario's charge.
func onCharge(kind payment.Kind, amount int64, m method) order {
	return order{method: m, request: payment.Request{Params: payment.Params{
		Kind: kind, Amount: amount, Currency: currency, TargetID: ids[homeShop][chargeSlot],
	}}}
}

// cancellationOf is an order that cancels the one in a slot, which is no charge.
func cancellationOf(s slot, kind payment.Kind) order {
	return order{request: payment.Request{Params: payment.Params{Kind: payment.Cancellation, TargetID: ids[homeShop][s], TargetKind: kind}}}
}

// reversal is an order that takes back some of the scenario's transfer.
func reversal(amount int64) order {
	o := onCharge(payment.Reversal, amount, instant)
	o.request.TargetKind = payment.Transfer
	return o
}

func (o order) asSeller() order {
	o.request.ConnectedAccount = owners[sellerA].ConnectedAccount
	return o
}

func (o order) toSeller() order {
	o.request.Destination, o.request.ApplicationFeeAmount = owners[sellerA].ConnectedAccount, 10
	return o
}

func (o order) fromSeller() order {
	o.request.ReverseTransfer, o.request.RefundApplicationFee = true, true
	return o
}

func (o order) inEurope() order {
	if o.shop = europeanShop; !o.request.TargetID.IsZero() {
		o.request.TargetID = ids[europeanShop][slotOf(o.request.TargetID)]
	}
	return o
}

func (o order) inARun() order {
	o.request.Run = "renewals"
	return o
}

func (o order) sentWithinAnHour() order {
	o.request.SendWithin = time.Hour
	return o
}

func (o order) orWith(edit func(*payment.Request)) order {
	o.other = new(o.request)
	edit(o.other)
	return o
}

func (o order) withUniqueReference() order {
	o.request.Reference, o.request.UniqueReference = "order-1001", true
	return o
}

func anotherAmount(r *payment.Request)      { r.Amount = 70 }
func anotherCard(r *payment.Request)        { r.PaymentMethodToken = "card B" }
func anotherDestination(r *payment.Request) { r.Destination = "account B" }
func anotherSeller(r *payment.Request)      { r.ConnectedAccount = owners[sellerB].ConnectedAccount }
func noSeller(r *payment.Request)           { r.ConnectedAccount = "" }
func sellerKeepsIt(r *payment.Request)      { r.ReverseTransfer, r.RefundApplicationFee = false, false }

// scenarios has the bounds of the usual run. The deep run allows one more fault.
func scenarios() []scenario { return slices.Concat(oneAccount(), marketplace()) }

func oneAccount() []scenario {
	var (
		card         = charge(instant)
		held         = hold(instant)
		payout       = outgoing(payment.Payout, instant)
		refund       = onCharge(payment.Refund, 30, instant)
		largeRefund  = onCharge(payment.Refund, 60, slow)
		fullCapture  = onCharge(payment.Capture, 100, instant)
		slowCapture  = onCharge(payment.Capture, 100, slow)
		cancellation = onCharge(payment.Cancellation, 0, instant)
		uniqueCard   = card.withUniqueReference()
		uniquePayout = payout.withUniqueReference()
	)
	return []scenario{
		{name: "charge", orders: []order{card}, bounds: bounds{faults: 2, jumps: 1}},
		{name: "charge over days", orders: []order{card}, bounds: bounds{faults: 1, jumps: 3}},
		{name: "charge with verdict", orders: []order{card}, bounds: bounds{faults: 1, jumps: 2, verdicts: 1}},
		{name: "charge with deadline", orders: []order{card.sentWithinAnHour()}, bounds: bounds{faults: 2, jumps: 1}},
		{name: "declined charge", orders: []order{charge(declining)}, bounds: bounds{faults: 2, jumps: 1}},
		{name: "bank debit", orders: []order{charge(slow)}, bounds: bounds{faults: 1, jumps: 1, rechecks: 1}},
		{name: "charge called off", orders: []order{card, cancellation}, bounds: bounds{faults: 1, jumps: 1}},
		{name: "challenge", orders: []order{charge(challenge)}, bounds: bounds{faults: 1, jumps: 2}},
		{name: "challenge called off", orders: []order{charge(challenge), cancellation}, bounds: bounds{faults: 1}},
		{name: "voucher", orders: []order{charge(voucher)}, bounds: bounds{faults: 1, jumps: 1}},
		{name: "voucher called off", orders: []order{charge(voucher), cancellation}, bounds: bounds{faults: 1}},

		{name: "hold", orders: []order{held, fullCapture}, bounds: bounds{faults: 1, jumps: 1}},
		{name: "capture against cancellation", orders: []order{held, fullCapture, cancellation}, bounds: bounds{faults: 1, jumps: 1}, chargeSettled: true},
		{name: "capture with verdict", orders: []order{held, fullCapture}, bounds: bounds{faults: 1, jumps: 1, verdicts: 1}, chargeSettled: true},
		{name: "cancellation with verdict", orders: []order{held, cancellation}, bounds: bounds{faults: 1, jumps: 1, verdicts: 1}, chargeSettled: true},
		{name: "capture with verdict, then another", orders: []order{held, fullCapture, fullCapture}, bounds: bounds{faults: 1, jumps: 1, verdicts: 1}, chargeSettled: true, widest: true},
		{name: "capture made outside", orders: []order{held, fullCapture, cancellation}, bounds: bounds{faults: 1}, chargeSettled: true, capturedOutside: true},
		{name: "slow capture", orders: []order{held, slowCapture}, bounds: bounds{faults: 1, rechecks: 1}, chargeSettled: true},
		{name: "slow capture, then another", orders: []order{held, slowCapture, onCharge(payment.Capture, 60, instant)}, bounds: bounds{faults: 1}, chargeSettled: true},

		{name: "refunds that both fit", orders: []order{card, refund, refund}, bounds: bounds{faults: 1, jumps: 1}, chargeSettled: true},
		{name: "refunds that do not both fit", orders: []order{card, largeRefund, largeRefund}, bounds: bounds{faults: 1, rechecks: 1}, chargeSettled: true},
		{name: "refund with verdict", orders: []order{card, refund}, bounds: bounds{faults: 1, jumps: 2, verdicts: 1}, chargeSettled: true},
		{name: "payout", orders: []order{payout}, bounds: bounds{faults: 2, jumps: 2}},
		{name: "slow payout", orders: []order{outgoing(payment.Payout, slow)}, bounds: bounds{faults: 1, jumps: 1, rechecks: 1, verdicts: 1}},
		{name: "transfer", orders: []order{outgoing(payment.Transfer, instant)}, bounds: bounds{faults: 2, jumps: 1, verdicts: 1}},
		{name: "funded transfer", orders: []order{card, onCharge(payment.Transfer, 50, instant)}, bounds: bounds{faults: 2, jumps: 1}, chargeSettled: true},

		{name: "payout called off", orders: []order{payout, cancellationOf(0, payment.Payout)}, bounds: bounds{faults: 1, jumps: 1}},
		{name: "payout with deadline", orders: []order{payout.sentWithinAnHour()}, bounds: bounds{faults: 2, jumps: 1}},
		{name: "refund called off", orders: []order{card, refund, cancellationOf(1, payment.Refund)}, bounds: bounds{faults: 1}, chargeSettled: true},
		{name: "capture called off", orders: []order{held, fullCapture, cancellationOf(1, payment.Capture)}, bounds: bounds{faults: 1}, chargeSettled: true},
		{name: "charge in a canceled run", orders: []order{card.inARun()}, bounds: bounds{faults: 1, runCancels: 1}},
		{name: "overruled verdict", orders: []order{payout}, bounds: bounds{faults: 1, jumps: 2, verdicts: 1}, overdueWork: true},
		{name: "offered payout", orders: []order{payout}, bounds: bounds{faults: 1, verdicts: 1, offers: 1}},
		{name: "offered refunds", orders: []order{card, refund, refund}, bounds: bounds{offers: 1}, chargeSettled: true},

		{name: "restarted charge", orders: []order{card}, bounds: bounds{faults: 1, restarts: 1}},
		{name: "restarted payout", orders: []order{payout}, bounds: bounds{faults: 1, verdicts: 1, restarts: 1}},

		{name: "restored charge", orders: []order{card}, bounds: bounds{faults: 1, jumps: 1, restores: 1}},
		{name: "restored charge, deadline", orders: []order{card.sentWithinAnHour()}, bounds: bounds{jumps: 1, restores: 1}},
		{name: "restored charge, another amount", orders: []order{card.orWith(anotherAmount)}, bounds: bounds{jumps: 1, restores: 1}},
		{name: "restored charge, another card", orders: []order{card.orWith(anotherCard)}, bounds: bounds{jumps: 1, restores: 1}},
		{name: "restored charge, verdict", orders: []order{card}, bounds: bounds{verdicts: 1, restores: 1}},
		{name: "restored charge, reference", orders: []order{uniqueCard, uniqueCard}, bounds: bounds{jumps: 1, restores: 1}},
		{name: "restored decline", orders: []order{charge(declining)}, bounds: bounds{jumps: 1, restores: 1}},
		{name: "restored cancellation", orders: []order{card, cancellation}, bounds: bounds{restores: 1}},
		{name: "restored capture", orders: []order{held, fullCapture}, bounds: bounds{faults: 1, restores: 1}, chargeSettled: true},
		{name: "restored capture, another amount", orders: []order{held, fullCapture.orWith(anotherAmount)}, bounds: bounds{restores: 1}, chargeSettled: true},
		{name: "restored capture, another key", orders: []order{held, fullCapture, fullCapture}, bounds: bounds{restores: 1}, chargeSettled: true, eventsMissed: true},
		{name: "restored slow capture", orders: []order{held, slowCapture}, bounds: bounds{restores: 1}, chargeSettled: true, widest: true},
		{name: "restored refund", orders: []order{card, refund}, bounds: bounds{faults: 1, jumps: 1, restores: 1}, chargeSettled: true},
		{name: "restored payout", orders: []order{payout}, bounds: bounds{faults: 1, jumps: 1, restores: 1}},
		{name: "restored payout, two faults", orders: []order{payout.orWith(anotherDestination)}, bounds: bounds{faults: 2, restores: 1}},
		{name: "restored payout, another destination", orders: []order{payout.orWith(anotherDestination)}, bounds: bounds{jumps: 2, restores: 1}},
		{name: "restored payout, verdict", orders: []order{payout}, bounds: bounds{faults: 1, verdicts: 1, restores: 1}},
		{name: "restored payout, offer", orders: []order{payout}, bounds: bounds{offers: 1, restores: 1}},
		{name: "restored payout, reference", orders: []order{uniquePayout, uniquePayout}, bounds: bounds{faults: 1, restores: 1}},
		{name: "restored payout, called off", orders: []order{payout, cancellationOf(0, payment.Payout)}, bounds: bounds{restores: 1}},
		{name: "restored payout, deadline", orders: []order{payout.sentWithinAnHour()}, bounds: bounds{jumps: 1, restores: 1}},
		{name: "restored charge, canceled run", orders: []order{card.inARun()}, bounds: bounds{runCancels: 1, restores: 1}},
		{name: "restored payout, canceled run", orders: []order{payout.inARun()}, bounds: bounds{faults: 1, runCancels: 1, restores: 1}},
		{name: "charge restored twice", orders: []order{card}, bounds: bounds{restores: 2}},
		{name: "payout restored twice", orders: []order{payout}, bounds: bounds{restores: 2}},

		{name: "failed-over charge", orders: []order{card}, bounds: bounds{restores: 1}, workersOutliveRestores: true},
		{name: "failed-over charge, verdict", orders: []order{card}, bounds: bounds{verdicts: 1, restores: 1}, workersOutliveRestores: true, widest: true},
		{name: "failed-over capture", orders: []order{held, fullCapture}, bounds: bounds{restores: 1}, chargeSettled: true, workersOutliveRestores: true, widest: true},
		{name: "failed-over payout", orders: []order{payout.orWith(anotherDestination)}, bounds: bounds{faults: 1, restores: 1}, workersOutliveRestores: true},
		{name: "failed-over payout, canceled run", orders: []order{payout.inARun()}, bounds: bounds{runCancels: 1, restores: 1}, workersOutliveRestores: true},
		{name: "failed-over charge, canceled run", orders: []order{card.inARun()}, bounds: bounds{runCancels: 1, restores: 1}, workersOutliveRestores: true, deepOnly: true},
		{name: "failed-over payout, verdict", orders: []order{payout}, bounds: bounds{verdicts: 1, restores: 1}, workersOutliveRestores: true},
	}
}

// marketplace has the scenarios with sellers or a second Stripe account.
func marketplace() []scenario {
	var (
		card         = charge(instant)
		payout       = outgoing(payment.Payout, instant)
		transfer     = outgoing(payment.Transfer, instant)
		refund       = onCharge(payment.Refund, 30, instant)
		direct       = card.asSeller()
		sellerPayout = payout.asSeller()
		sale         = card.toSeller()
	)
	return []scenario{
		{name: "reversal", orders: []order{transfer, reversal(30)}, bounds: bounds{faults: 1, jumps: 2, verdicts: 1}, chargeSettled: true},
		{name: "reversals that do not both fit", orders: []order{transfer, reversal(60), reversal(60)}, bounds: bounds{faults: 1}, chargeSettled: true},
		{name: "offered reversal", orders: []order{transfer, reversal(30)}, bounds: bounds{faults: 1, offers: 1}, chargeSettled: true},
		{name: "restored reversal", orders: []order{transfer, reversal(30)}, bounds: bounds{faults: 1, restores: 1}, chargeSettled: true},
		{name: "restored reversal, no event", orders: []order{transfer, reversal(30).orWith(anotherAmount)}, bounds: bounds{jumps: 1, restores: 1}, chargeSettled: true, eventsMissed: true},
		{name: "restored reversal, no event, verdict", orders: []order{transfer, reversal(30)}, bounds: bounds{verdicts: 1, restores: 1}, chargeSettled: true, eventsMissed: true},
		{name: "restored reversal, no event, called off", orders: []order{transfer, reversal(30), cancellationOf(1, payment.Reversal)}, bounds: bounds{restores: 1}, chargeSettled: true, eventsMissed: true},
		{name: "failed-over reversal", orders: []order{transfer, reversal(30)}, bounds: bounds{restores: 1}, chargeSettled: true, eventsMissed: true, workersOutliveRestores: true},

		{name: "destination charge", orders: []order{sale, refund.fromSeller()}, bounds: bounds{faults: 1, jumps: 1}},
		{name: "restored destination charge", orders: []order{sale.orWith(anotherDestination)}, bounds: bounds{jumps: 1, restores: 1}},
		{name: "restored refund from a seller", orders: []order{sale, refund.fromSeller().orWith(sellerKeepsIt)}, bounds: bounds{jumps: 1, restores: 1}, chargeSettled: true},

		{name: "direct charge", orders: []order{direct}, bounds: bounds{faults: 1, jumps: 1}},
		{name: "direct refund", orders: []order{direct, refund}, bounds: bounds{faults: 1, jumps: 1, verdicts: 1}, chargeSettled: true},
		{name: "direct capture", orders: []order{hold(instant).asSeller(), onCharge(payment.Capture, 100, instant)}, bounds: bounds{faults: 1}, chargeSettled: true},
		{name: "first use by two payouts", orders: []order{sellerPayout, sellerPayout}, bounds: bounds{faults: 1}},
		{name: "restored first use by two payouts", orders: []order{sellerPayout, sellerPayout}, bounds: bounds{restores: 1}, deepOnly: true, widest: true},
		{name: "restored first use, another account", orders: []order{sellerPayout, direct.orWith(noSeller)}, bounds: bounds{restores: 1}, deepOnly: true, widest: true},
		{name: "restored direct charge", orders: []order{direct}, bounds: bounds{jumps: 1, restores: 1}},
		{name: "restored direct charge, another seller", orders: []order{direct.orWith(anotherSeller)}, bounds: bounds{restores: 1}, sellerInUse: true},
		{name: "restored direct charge, reference", orders: []order{direct.withUniqueReference(), card.withUniqueReference()}, bounds: bounds{restores: 1}, sellerInUse: true},
		{name: "restored direct refund", orders: []order{direct, refund}, bounds: bounds{jumps: 1, restores: 1}, chargeSettled: true, manySellers: true},
		{name: "restored seller's payout", orders: []order{sellerPayout}, bounds: bounds{faults: 1, restores: 1}},
		{name: "restored seller's payout, a day later", orders: []order{sellerPayout}, bounds: bounds{jumps: 1, restores: 1}},
		{name: "restored seller's payout, many sellers", orders: []order{sellerPayout}, bounds: bounds{verdicts: 1, restores: 1}, manySellers: true},
		{name: "seller's payout restored twice", orders: []order{sellerPayout}, bounds: bounds{restores: 2}},
		{name: "failed-over seller's payout", orders: []order{sellerPayout}, bounds: bounds{restores: 1}, workersOutliveRestores: true},
		{name: "direct charge, seller leaves", orders: []order{direct}, bounds: bounds{faults: 1, disconnects: 1}},
		{name: "seller's payout, seller leaves", orders: []order{sellerPayout}, bounds: bounds{faults: 1, jumps: 1, disconnects: 1}},
		{name: "restored direct charge, seller leaves", orders: []order{direct}, bounds: bounds{disconnects: 1, restores: 1}},
		{name: "restored direct capture, seller leaves", orders: []order{hold(instant).asSeller(), onCharge(payment.Capture, 100, instant)}, bounds: bounds{disconnects: 1, restores: 1}, chargeSettled: true},
		{name: "restored payouts, seller leaves", orders: []order{sellerPayout, payout}, bounds: bounds{disconnects: 1, restores: 1}, sellerInUse: true, deepOnly: true, widest: true},

		{name: "two Stripe accounts", orders: []order{payout, payout.inEurope()}, bounds: bounds{faults: 1, jumps: 1}},
		{name: "two Stripe accounts, restored", orders: []order{payout, payout.inEurope()}, bounds: bounds{restores: 1}, deepOnly: true, widest: true},
		{name: "restored charge, second Stripe account", orders: []order{card.inEurope()}, bounds: bounds{jumps: 1, restores: 1}},
		{name: "restored refund, second Stripe account", orders: []order{card.inEurope(), refund.inEurope()}, bounds: bounds{faults: 1, restores: 1}, chargeSettled: true},
	}
}
