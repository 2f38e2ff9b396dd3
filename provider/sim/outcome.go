package sim

import (
	"fmt"
	"net/http"
	"strconv"
)

// outcome is what a call's work decided: the answer, and the change to commit.
type outcome struct {
	// object is the answer, or the intent that err is about.
	object *object
	err    *apiError
	// body renders an answer that is not one object, outside the lock.
	body     func() []byte
	changed  bool
	moved    bool
	replayed bool
	// fault is one that a magic token asks for.
	fault Fault
}

func refuse(err *apiError) outcome { return outcome{err: err} }

// become stores a version without moving money.
func become(o object, status Status) outcome {
	o.Status = status
	return outcome{object: &o, changed: true}
}

// pay completes an object and moves amount.
func pay(o object, amount int64) outcome {
	o.Status, o.Received = o.Kind.done(), amount
	return outcome{object: &o, changed: true, moved: true}
}

func (out outcome) write(w http.ResponseWriter) {
	status := http.StatusOK
	var body []byte
	switch {
	case out.err != nil:
		status, body = out.err.Status, renderError(out.err, out.object)
	case out.body != nil:
		body = out.body()
	default:
		body = render(out.object)
	}
	if out.replayed {
		w.Header().Set("Idempotent-Replayed", "true")
	}
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("Content-Length", strconv.Itoa(len(body)))
	w.WriteHeader(status)
	_, _ = w.Write(body) // The caller may have gone.
}

type apiError struct {
	Status      int    `json:"status"`
	Type        string `json:"type"`
	Code        string `json:"code,omitzero"`
	DeclineCode string `json:"declineCode,omitzero"`
	Param       string `json:"param,omitzero"`
	Message     string `json:"message"`
}

func (e *apiError) withStatus(status int) *apiError {
	e.Status = status
	return e
}

func invalid(code, param, format string, args ...any) *apiError {
	return &apiError{Status: http.StatusBadRequest, Type: "invalid_request_error", Code: code, Param: param, Message: fmt.Sprintf(format, args...)}
}

// missing is for an id in a parameter, and notFound for one in the path.
func missing(param, id string) *apiError {
	return invalid("resource_missing", param, "No such %s: '%s'", param, id)
}

func notFound(kind Kind, id string) *apiError {
	return invalid("resource_missing", "id", "No such %s: '%s'", kind, id).withStatus(http.StatusNotFound)
}

func cardError(code, declineCode, message string) *apiError {
	return &apiError{Status: http.StatusPaymentRequired, Type: "card_error", Code: code, DeclineCode: declineCode, Message: message}
}

func keyInUse() *apiError {
	return invalid("idempotency_key_in_use", "", "Another request with this key is in progress.").withStatus(http.StatusConflict)
}

func serverError(message string) *apiError {
	return &apiError{Status: http.StatusInternalServerError, Type: "api_error", Message: message}
}
