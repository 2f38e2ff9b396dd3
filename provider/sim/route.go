package sim

import (
	"net/http"
	"slices"
)

// Endpoint is one operation of Stripe's API.
type Endpoint string

// The endpoints.
const (
	ReadAccount    Endpoint = "GET /v1/account"
	CreateIntent   Endpoint = "POST /v1/payment_intents"
	ConfirmIntent  Endpoint = "POST /v1/payment_intents/{id}/confirm"
	CaptureIntent  Endpoint = "POST /v1/payment_intents/{id}/capture"
	CancelIntent   Endpoint = "POST /v1/payment_intents/{id}/cancel"
	ReadIntent     Endpoint = "GET /v1/payment_intents/{id}"
	ListIntents    Endpoint = "GET /v1/payment_intents"
	CreateRefund   Endpoint = "POST /v1/refunds"
	ReadRefund     Endpoint = "GET /v1/refunds/{id}"
	ListRefunds    Endpoint = "GET /v1/refunds"
	CreatePayout   Endpoint = "POST /v1/payouts"
	ReadPayout     Endpoint = "GET /v1/payouts/{id}"
	ListPayouts    Endpoint = "GET /v1/payouts"
	CreateTransfer Endpoint = "POST /v1/transfers"
	ReadTransfer   Endpoint = "GET /v1/transfers/{id}"
	ListTransfers  Endpoint = "GET /v1/transfers"
	ListDisputes   Endpoint = "GET /v1/disputes"
)

// operation validates a call's parameters and returns the work that they ask
// for. The work runs under the server's lock, and changes nothing itself.
type operation func(c *call) (work func() outcome)

func (s *Server) route() {
	paging := []string{"limit", "starting_after", "created[gte]", "created[lte]", "created[gt]", "created[lt]"}

	s.handle(ReadAccount, s.readAccount)
	s.handle(CreateIntent, s.createIntent, "amount", "currency", "metadata", "description", "customer", "capture_method",
		"setup_future_usage", "statement_descriptor_suffix", "automatic_payment_methods[enabled]", "automatic_payment_methods[allow_redirects]")
	s.handle(ConfirmIntent, s.confirmIntent, "payment_method", "off_session", "return_url", "error_on_requires_action")
	s.handle(CaptureIntent, s.captureIntent, "amount_to_capture")
	s.handle(CancelIntent, s.cancelIntent, "cancellation_reason")
	s.handle(ReadIntent, s.read(Intent))
	s.handle(ListIntents, s.list(Intent), paging...)
	s.handle(CreateRefund, s.createRefund, "payment_intent", "amount", "metadata")
	s.handle(ReadRefund, s.read(Refund))
	s.handle(ListRefunds, s.list(Refund), slices.Concat(paging, []string{"payment_intent"})...)
	s.handle(CreatePayout, s.createPayout, "amount", "currency", "metadata", "description", "destination")
	s.handle(ReadPayout, s.read(Payout))
	s.handle(ListPayouts, s.list(Payout), paging...)
	s.handle(CreateTransfer, s.createTransfer, "amount", "currency", "metadata", "description", "destination", "source_transaction")
	s.handle(ReadTransfer, s.read(Transfer))
	s.handle(ListTransfers, s.list(Transfer), paging...)
	s.handle(ListDisputes, s.list(Dispute), paging...)

	s.mux.HandleFunc("GET /sim/movements", s.serveMovements)
	s.mux.HandleFunc("GET "+challengePath+"{id}", s.showChallenge)
	s.mux.HandleFunc("POST "+challengePath+"{id}", s.answerChallenge)
	s.mux.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusOK) })
	s.mux.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) {
		refuse(invalid("", "", "The simulator has no %s %s.", r.Method, r.URL.Path).withStatus(http.StatusNotFound)).write(w)
	})
}

// handle serves an endpoint that knows the given parameters and no others.
func (s *Server) handle(endpoint Endpoint, op operation, known ...string) {
	s.counts[endpoint] = &Counts{}
	s.mux.HandleFunc(string(endpoint), func(w http.ResponseWriter, r *http.Request) {
		r.Body = http.MaxBytesReader(w, r.Body, maxBody)
		s.serve(w, newCall(endpoint, r, known), op)
	})
}
