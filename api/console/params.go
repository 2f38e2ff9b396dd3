package console

import (
	"net/http"
	"regexp"
	"strconv"

	"github.com/payonce/payonce/internal/payment"
)

// paymentID reads an id with or without its prefix.
func paymentID(text string) payment.ID {
	if _, id, ok := payment.ParseID(text); ok {
		return id
	}
	if id, ok := payment.ParseBareID(text); ok {
		return id
	}
	return payment.NoSuchID
}

// rowID reads a finding's or an action's id. Other text gives 0, which names none.
func rowID(text string) int64 {
	id, _ := strconv.ParseInt(text, 10, 64)
	return id
}

// ownPage matches the console's addresses, and nothing that leads off the site.
var ownPage = regexp.MustCompile(`^/(\w+(/\w+)?)?(\?[[:graph:]]*)?$`)

// returnPath is the page from which a form was sent.
func returnPath(r *http.Request) string {
	if back := r.FormValue("back"); ownPage.MatchString(back) {
		return back
	}
	return "/"
}

func goBack(w http.ResponseWriter, r *http.Request) {
	http.Redirect(w, r, returnPath(r), http.StatusSeeOther) //nolint:gosec // returnPath allows only our own pages.
}
