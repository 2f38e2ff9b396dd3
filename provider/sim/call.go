package sim

import (
	"crypto/sha256"
	"encoding/binary"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"unique"

	"github.com/bojanz/currency"
)

const (
	maxBody      = 1 << 20
	maxKeyLength = 255
)

// call is a request to the API. Its getters note the first bad parameter in
// err, so that an operation can read them all before anything is checked.
type call struct {
	*http.Request
	endpoint Endpoint
	// account is the connected account that the call acts as, or empty.
	account string
	// key is the idempotency key of a POST; zero if there is none.
	key keyID
	err *apiError
}

func (s *Server) newCall(endpoint Endpoint, r *http.Request, known parameters) *call {
	c := &call{Request: r, endpoint: endpoint, account: s.sellerID(r.Header.Get("Stripe-Account"))}
	if err := r.ParseForm(); err != nil {
		c.reject(invalid("", "", "The request is not a valid form: %v.", err))
	}
	for name, values := range r.Form {
		for _, value := range values {
			c.reject(known.check(name, value))
		}
	}
	if key := r.Header.Get("Idempotency-Key"); key != "" && r.Method == http.MethodPost {
		c.key = newKeyID(c.account, key)
		if len(key) > maxKeyLength {
			c.reject(invalid("", "", "An idempotency key has at most %d characters.", maxKeyLength))
		}
	}
	return c
}

func (c *call) reject(err *apiError) {
	if c.err == nil {
		c.err = err
	}
}

// fingerprint identifies the path and the parameters, in whatever order.
func (c *call) fingerprint() uint64 {
	sum := sha256.Sum256([]byte(c.URL.Path + "?" + c.Form.Encode()))
	return binary.BigEndian.Uint64(sum[:])
}

// has reports whether the call gives a parameter, or anything nested in it.
func (c *call) has(name string) bool {
	for given, values := range c.Form {
		if isWithin(given, name) && values[0] != "" {
			return true
		}
	}
	return false
}

func isWithin(name, parent string) bool {
	rest, ok := strings.CutPrefix(name, parent)
	return ok && (rest == "" || rest[0] == '[')
}

func (c *call) require(names ...string) {
	for _, name := range names {
		if !c.has(name) {
			c.reject(invalid("parameter_missing", name, "The parameter %s is required.", name))
		}
	}
}

// requireWith requires parameters of a call that gives the hash.
func (c *call) requireWith(hash string, names ...string) {
	if c.has(hash) {
		c.require(names...)
	}
}

// exclude refuses a parameter beside any of the others.
func (c *call) exclude(name string, others ...string) {
	if i := slices.IndexFunc(others, c.has); i >= 0 && c.has(name) {
		c.reject(invalid("", name, "You may only specify one of these parameters: %s, %s.", others[i], name))
	}
}

// plainParameters are those of a plain charge. Each has a field of its own in
// an object, and keeping it as text too would double the memory.
var plainParameters = []string{"amount", "currency", "metadata", "automatic_payment_methods", "payment_method"}

// paramsOver adds the call's parameters, other than the plain ones, to earlier ones.
func (c *call) paramsOver(params url.Values) url.Values {
	for name, values := range c.Form {
		if !slices.ContainsFunc(plainParameters, func(plain string) bool { return isWithin(name, plain) }) {
			params[name] = values
		}
	}
	return params
}

func (c *call) params() string { return c.paramsOver(url.Values{}).Encode() }

// listOf returns the items of a list parameter, in any order.
func listOf(params url.Values, list string) (items []string) {
	for name, values := range params {
		if isWithin(name, list) {
			items = append(items, values...)
		}
	}
	return items
}

// text returns a copy, which unlike a substring does not keep the body alive.
func (c *call) text(name string) string { return strings.Clone(c.Form.Get(name)) }

func (c *call) is(name, value string) bool { return c.Form.Get(name) == value }

// integer returns a parameter, or otherwise if it is absent.
func (c *call) integer(name string, otherwise int64) int64 {
	n, err := strconv.ParseInt(c.Form.Get(name), 10, 64)
	if err != nil {
		return otherwise
	}
	return n
}

// share returns an amount that may be 0, or nil if it is absent.
func (c *call) share(name string) *int64 {
	if !c.has(name) {
		return nil
	}
	return new(c.integer(name, 0))
}

// amount returns a positive amount, or 0 if it is absent.
func (c *call) amount(name string) int64 {
	n := c.integer(name, 0)
	switch {
	case n > maxAmount:
		c.reject(invalid("amount_too_large", name, "The amount can be at most %d.", int64(maxAmount)))
	case n < 1 && c.Form.Has(name):
		c.reject(invalid("parameter_invalid_integer", name, "The amount must be at least 1."))
	}
	return n
}

// draft reads the parameters that intents, payouts and transfers share.
func (c *call) draft(kind Kind) object {
	c.require("amount", "currency")
	o := object{
		Kind: kind, Amount: c.amount("amount"), Metadata: c.metadata(),
		Currency: unique.Make(strings.ToLower(c.Form.Get("currency"))).Value(),
	}
	if !isCurrency(o.Currency) {
		c.reject(invalid("", "currency", "Invalid currency: %s.", o.Currency))
	}
	c.reject(checkStep(kind, o.Amount, o.Currency))
	return o
}

func isCurrency(code string) bool { return code != "" && currency.IsValid(strings.ToUpper(code)) }

func (c *call) metadata() metadata {
	m, err := c.metadataOver(map[string]string{})
	c.reject(err)
	return m
}

// metadataOver merges the call's metadata into entries. An empty value removes its key.
func (c *call) metadataOver(entries map[string]string) (metadata, *apiError) {
	for name, values := range c.Form {
		switch key, ok := metadataKey(name); {
		case ok && values[0] == "":
			delete(entries, key)
		case ok:
			entries[key] = values[0]
		}
	}
	if len(entries) > maxMetadataKeys {
		return noMetadata, invalid("", "metadata", "Metadata has at most %d keys.", maxMetadataKeys)
	}
	return newMetadata(entries), nil
}
