package sim

import (
	"cmp"
	"net/url"
	"slices"
)

func (s *Server) createIntent(c *call) func() outcome {
	o := c.draft(Intent)
	c.exclude("payment_method_types", "automatic_payment_methods", "excluded_payment_method_types", "payment_method_configuration")
	c.requireWith("automatic_payment_methods", "automatic_payment_methods[enabled]")
	c.requireWith("shipping", "shipping[name]", "shipping[address]")
	c.requireWith("transfer_data", "transfer_data[destination]")
	o.Manual = c.is("capture_method", "manual")
	o.Redirects = !c.has("payment_method_types") && !c.is("automatic_payment_methods[allow_redirects]", "never")
	d := details{
		Description: c.text("description"), Customer: c.text("customer"), Params: c.params(),
		FutureUsage: c.text("setup_future_usage"), DescriptorSuffix: c.text("statement_descriptor_suffix"),
		Destination: c.text("transfer_data[destination]"),
	}
	if d != (details{}) {
		o.Details = new(d)
	}
	o.setExtras(c.sharesOver(extras{Account: c.account, OnBehalfOf: c.text("on_behalf_of"), Group: c.text("transfer_group")}))
	err := cmp.Or(checkMinCharge(&o), checkTypes(&o, c.Form), checkShares(&o))
	return s.unlessBlocked(c, func() outcome {
		if err := cmp.Or(err, s.checkSellers(&o)); err != nil {
			return refuse(err)
		}
		return become(s.christen(o), RequiresPaymentMethod)
	})
}

// checkTypes refuses a new intent that does not suit its types of payment method.
func checkTypes(o *object, params url.Values) *apiError {
	listed := listOf(params, "payment_method_types")
	for _, t := range methodTypes {
		if slices.Contains(listed, t.name) && t.whyUnsuited(o, params) != "" {
			return invalid("", "payment_method_types", "The payment method type %s is invalid: %s.", t.name, t.whyUnsuited(o, params))
		}
	}
	if params.Has("statement_descriptor") && !params.Has("statement_descriptor_suffix") && card.whyUnsuited(o, params) == "" {
		return invalid("", "statement_descriptor", "statement_descriptor is not supported for the payment method type card. Give statement_descriptor_suffix.")
	}
	return nil
}

// unlessBlocked is work that an account which cannot make charges is refused.
func (s *Server) unlessBlocked(c *call, work func() outcome) func() outcome {
	if !s.blocked.Load() {
		return work
	}
	err := invalid("testmode_charges_only", "", "Your account cannot currently make live charges.")
	if s.cfg.BlockBeforeKey {
		c.reject(err)
	}
	return func() outcome { return refuse(err) }
}

// onIntent is work on the intent in the path, if it has one of the statuses.
func (s *Server) onIntent(c *call, work func(o object) outcome, statuses ...Status) func() outcome {
	return func() outcome {
		o := s.ledger.findIn(c.account, Intent, c.PathValue("id"))
		switch {
		case o == nil:
			return refuse(notFound(Intent.String(), c.PathValue("id")))
		case !slices.Contains(statuses, o.Status):
			return unexpectedState(o, "This cannot be done to a PaymentIntent whose status is "+string(o.Status)+".")
		}
		return work(*o)
	}
}

func unexpectedState(o *object, message string) outcome {
	return outcome{object: o, err: invalid("payment_intent_unexpected_state", "", "%s", message)}
}

func (s *Server) captureIntent(c *call) func() outcome {
	amount := c.amount("amount_to_capture")
	return s.onIntent(c, func(o object) outcome {
		o.setExtras(c.sharesOver(o.extras()))
		var tooMany *apiError
		o.Metadata, tooMany = c.metadataOver(o.Metadata.entries())
		if err := cmp.Or(tooMany, checkShares(&o)); err != nil {
			return refuse(err)
		}
		return capture(o, amount)
	}, RequiresCapture)
}

// capture takes an amount of a hold, or all of it if the amount is 0.
func capture(o object, amount int64) outcome {
	if amount < 0 || amount > o.Amount {
		return refuse(invalid("amount_too_large", "amount_to_capture", "At most %d can be captured.", o.Amount))
	}
	if err := checkStep(Intent, amount, o.Currency); err != nil {
		return refuse(err)
	}
	amount = cmp.Or(amount, o.Amount)
	if o.method().slowCapture {
		o.Attempt = &attempt{Method: o.Attempt.Method, Capturing: amount}
		return become(o, Processing)
	}
	return pay(o, amount)
}

func (s *Server) cancelIntent(c *call) func() outcome {
	return s.onIntent(c, func(o object) outcome {
		if o.Status == RequiresAction && o.method().action == payVoucher {
			return unexpectedState(&o, "A PaymentIntent cannot be canceled until its voucher has expired.")
		}
		return cancel(o, c.text("cancellation_reason"))
	}, RequiresPaymentMethod, RequiresAction, RequiresCapture)
}

// cancel ends an intent, and erases the reason for any decline.
func cancel(o object, reason string) outcome {
	d := o.details()
	d.CancellationReason = reason
	o.Details, o.Attempt = &d, nil
	return become(o, Canceled)
}
