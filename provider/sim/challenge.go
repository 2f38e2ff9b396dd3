package sim

import (
	_ "embed"
	"html/template"
	"net/http"
	"net/url"
	"strconv"
	"strings"

	"github.com/bojanz/currency"
)

const challengePath = "/sim/challenge/"

//go:embed challenge.html
var challengeHTML string

var challengePage = template.Must(template.New("challenge").Parse(challengeHTML))

type challengeView struct {
	Intent      string
	Amount      string
	Description string
	Status      Status
	Open        bool
}

func (s *Server) challenged(r *http.Request) *object {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.ledger.find(Intent, r.PathValue("id"))
}

func (s *Server) showChallenge(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.Header().Set("Content-Security-Policy", "default-src 'none'; style-src 'unsafe-inline'")
	w.Header().Set("Cache-Control", "no-store")
	var view challengeView
	if o := s.challenged(r); o != nil {
		view = challengeView{
			Intent: o.id(), Amount: displayAmount(o.Amount, o.Currency), Description: o.details().Description,
			Status: o.Status, Open: o.Status == RequiresAction,
		}
	} else {
		w.WriteHeader(http.StatusNotFound)
	}
	_ = challengePage.Execute(w, view) // The browser may have gone.
}

func (s *Server) answerChallenge(w http.ResponseWriter, r *http.Request) {
	r.Body = http.MaxBytesReader(w, r.Body, maxBody)
	answer := r.PostFormValue("answer")
	if answer != "approve" && answer != "fail" {
		http.Error(w, "Send answer=approve or answer=fail.", http.StatusBadRequest)
		return
	}
	o := s.challenged(r)
	if o == nil || s.CompleteChallenge(o.id(), answer == "approve") != nil {
		s.showChallenge(w, r)
		return
	}
	back, err := url.Parse(o.attempt().ReturnURL)
	if err != nil || back.Scheme == "" {
		s.showChallenge(w, r)
		return
	}
	result := url.Values{"payment_intent": {o.id()}, "payment_intent_client_secret": {o.clientSecret()}, "redirect_status": {"failed"}}
	if answer == "approve" {
		result.Set("redirect_status", "succeeded")
	}
	back.RawQuery = strings.TrimPrefix(back.RawQuery+"&"+result.Encode(), "&")
	http.Redirect(w, r, back.String(), http.StatusSeeOther)
}

// displayAmount writes an amount in Stripe's units for a person.
func displayAmount(amount int64, code string) string {
	code = strings.ToUpper(code)
	switch code {
	case "ISK", "UGX":
		amount /= 100
	case "MGA":
		amount *= 100
	}
	money, err := currency.NewAmountFromInt64(amount, code)
	if err != nil {
		return strconv.FormatInt(amount, 10) + " " + code
	}
	return money.String()
}
