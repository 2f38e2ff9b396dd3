package sim

import "strings"

// What each endpoint takes, after Stripe's API specification.
var (
	cursorParameters = parameters{"limit": between(1, maxPageSize), "starting_after": anyText, "ending_before": anyText}
	pageParameters   = cursorParameters.with(parameters{
		"created[gte]": integer, "created[lte]": integer, "created[gt]": integer, "created[lt]": integer,
	})
	byIntentParameters        = pageParameters.with(parameters{"payment_intent": anyText})
	transferListParameters    = pageParameters.with(parameters{"destination": anyText, "transfer_group": anyText})
	eventListParameters       = pageParameters.with(parameters{"type": anyText, "types[]": anyText})
	transactionListParameters = pageParameters.with(parameters{
		"currency": anyText, "payout": anyText, "source": anyText, "type": anyText, "expand[]": oneOf("data.source"),
	})
	transactionParameters = parameters{"expand[]": oneOf("source")}

	shareParameters = parameters{"application_fee_amount": between(0, maxAmount), "transfer_data[amount]": between(0, maxAmount)}

	moneyParameters = parameters{"amount": integer, "currency": anyText, "metadata[*]": metadataEntry, "description": anyText}

	intentParameters = moneyParameters.with(methodOptions()).with(shippingParameters).with(shareParameters).with(parameters{
		"automatic_payment_methods[allow_redirects]": oneOf("always", "never"),
		"automatic_payment_methods[enabled]":         boolean,

		"capture_method":                  oneOf("automatic", "automatic_async", "manual"),
		"customer":                        anyText,
		"description":                     textUpTo(1000),
		"excluded_payment_method_types[]": oneOf(excludableTypes...),
		"on_behalf_of":                    anyText,
		"payment_method_configuration":    textUpTo(100),
		"payment_method_types[]":          oneOf(allTypes...),
		"receipt_email":                   emailAddress,
		"setup_future_usage":              oneOf("off_session", "on_session"),
		"statement_descriptor":            descriptor(5),
		"statement_descriptor_suffix":     descriptor(1),
		"transfer_data[destination]":      anyText,
		"transfer_group":                  anyText,
	})

	shippingParameters = parameters{
		"address[city]": anyText, "address[country]": anyText, "address[line1]": anyText, "address[line2]": anyText,
		"address[postal_code]": anyText, "address[state]": anyText,
		"carrier": anyText, "name": anyText, "phone": anyText, "tracking_number": anyText,
	}.under("shipping")

	confirmParameters = methodOptions().with(acceptanceParameters).with(parameters{
		"confirmation_token":       anyText,
		"error_on_requires_action": boolean,
		"mandate":                  anyText,
		"off_session":              oneOf("true", "false", "one_off", "recurring"),
		"payment_method":           anyText,
		"return_url":               anyURL,
		"use_stripe_sdk":           boolean,
	})

	acceptanceParameters = parameters{
		"type": oneOf("offline", "online"), "accepted_at": integer, "online[ip_address]": ipAddress, "online[user_agent]": anyText,
	}.under(acceptance)

	captureParameters = shareParameters.with(parameters{"amount_to_capture": integer, "metadata[*]": metadataEntry})
	cancelParameters  = parameters{"cancellation_reason": oneOf("abandoned", "duplicate", "fraudulent", "requested_by_customer")}

	refundParameters = parameters{
		"payment_intent": anyText, "amount": integer, "metadata[*]": metadataEntry,
		"reason":                 oneOf("duplicate", "fraudulent", "requested_by_customer"),
		"refund_application_fee": boolean, "reverse_transfer": boolean,
	}
	payoutParameters   = moneyParameters.with(parameters{"destination": anyText, "source_type": oneOf("bank_account", "card", "fpx")})
	transferParameters = moneyParameters.with(parameters{"destination": anyText, "source_transaction": anyText, "transfer_group": anyText})
	reversalParameters = parameters{"amount": integer, "description": anyText, "metadata[*]": metadataEntry, "refund_application_fee": boolean}
)

const acceptance = "mandate_data[customer_acceptance]"

// Stripe's types of payment method.
var (
	excludableTypes = strings.Fields(`acss_debit affirm afterpay_clearpay alipay alma amazon_pay au_becs_debit bacs_debit
		bancontact billie bizum blik boleto card cashapp crypto customer_balance eps fpx giropay grabpay ideal kakao_pay klarna
		konbini kr_card mb_way mobilepay multibanco naver_pay nz_bank_account oxxo p24 pay_by_bank payco paynow paypal payto pix
		promptpay revolut_pay samsung_pay satispay scalapay sepa_debit sofort sunbit swish twint upi us_bank_account wechat_pay zip`)
	allTypes = append([]string{"card_present", "interac_present", "link"}, excludableTypes...)
)

// methodOptions is payment_method_options. It checks the options of the types
// that the simulator can pay with, and takes any for the rest.
func methodOptions() parameters {
	ifAvailable := oneOf("if_available", "never")
	common := parameters{"setup_future_usage": oneOf("", "none", "off_session", "on_session")}
	checked := map[string]parameters{
		card.name: {
			"capture_method": oneOf("", "manual"), "cvc_token": anyText, "network": anyText,
			"installments[*]": anyText, "mandate_options[*]": anyText, "three_d_secure[*]": anyText,
			"request_extended_authorization": ifAvailable, "request_incremental_authorization": ifAvailable,
			"request_multicapture": ifAvailable, "request_overcapture": ifAvailable,
			"request_three_d_secure": oneOf("any", "automatic", "challenge"), "require_cvc_recollection": boolean,
			"statement_descriptor_suffix_kana": textUpTo(22), "statement_descriptor_suffix_kanji": textUpTo(17),
		},
		boleto.name:    {"expires_after_days": between(0, 60)},
		cashApp.name:   {"capture_method": oneOf("", "manual")},
		sepaDebit.name: {"mandate_options[reference_prefix]": textUpTo(12), "target_date": anyText},
		achDebit.name: {
			"financial_connections[*]": anyText, "mandate_options[collection_method]": oneOf("", "paper"),
			"networks[requested][]": oneOf("ach", "us_domestic_wire"), "target_date": anyText,
			"transaction_purpose": oneOf("", "goods", "other", "services", "unspecified"),
			"verification_method": oneOf("automatic", "instant", "microdeposits"),
		},
	}
	options := parameters{}
	for _, name := range allTypes {
		if own, ok := checked[name]; ok {
			options = options.with(common.with(own).under(name))
		} else {
			options[name+"[*]"] = anyText
		}
	}
	return options.under("payment_method_options")
}
