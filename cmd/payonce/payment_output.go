package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync"
	"text/tabwriter"
	"time"
	"unicode"

	"github.com/payonce/payonce/api/client"
	"github.com/payonce/payonce/internal/payment"
)

// inertText escapes whatever could steer a terminal, fake a line or a column, or
// reorder what is shown. The escapes are JSON's, so it is also safe on compact JSON.
func inertText(s string) string {
	var out strings.Builder
	for _, r := range s {
		if unicode.In(r, unicode.Cc, unicode.Zl, unicode.Zp, unicode.Bidi_Control) {
			fmt.Fprintf(&out, `\u%04x`, r)
		} else {
			out.WriteRune(r)
		}
	}
	return out.String()
}

// inertError does the same for an error, which can quote a caller or the provider.
func inertError(err error) error {
	if err == nil {
		return nil
	}
	return escapedError{err}
}

type escapedError struct{ cause error }

func (e escapedError) Error() string { return inertText(e.cause.Error()) }
func (e escapedError) Unwrap() error { return e.cause }

func printJSONLine[T any](w io.Writer, value T) error {
	line, err := json.Marshal(value)
	if err == nil {
		_, err = fmt.Fprintln(w, inertText(string(line)))
	}
	return err
}

// inertTable aligns columns of untrusted text. Flush reports any error in writing.
type inertTable struct{ *tabwriter.Writer }

func newInertTable(w io.Writer) inertTable {
	return inertTable{tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)}
}

func (t inertTable) row(cells ...string) {
	for i, cell := range cells {
		cells[i] = cmp.Or(inertText(cell), "-")
	}
	fmt.Fprintln(t, strings.Join(cells, "\t"))
}

func (s clientSettings) showPayment(w io.Writer, p *client.Payment) error {
	if s.JSON {
		return printJSONLine(w, p.Raw)
	}
	table := newInertTable(w)
	line := func(label, value string) {
		if value != "" {
			table.row(label, value)
		}
	}
	line("ID", p.ID)
	line("Status", string(p.Status))
	line("Failure", p.Failure.Code)
	line("Decline code", p.Failure.DeclineCode)
	line("Message", p.Failure.Message)
	line("Send payer to", p.NextAction.URL)
	line("Amount", payment.FormatAmount(p.Amount, p.Currency))
	if p.AmountCaptured != 0 && p.AmountCaptured != p.Amount {
		line("Captured", payment.FormatAmount(p.AmountCaptured, p.Currency))
	}
	if p.AmountRefunded != 0 {
		line("Refunded", payment.FormatAmount(p.AmountRefunded, p.Currency))
	}
	line("Token", p.PaymentMethodToken)
	line("Customer", p.Customer)
	line("Charge", p.ChargeID)
	line("Destination", p.Destination)
	line("Reference", p.Reference)
	line("Description", p.Description)
	for _, name := range slices.Sorted(maps.Keys(p.Metadata)) {
		line("Metadata", name+"="+p.Metadata[name])
	}
	line("Key", p.IdempotencyKey)
	line("Provider's id", p.ProviderReference)
	line("Created", formatTime(p.CreatedAt))
	return table.Flush()
}

// paymentTable prints a list. With no payments it prints nothing.
type paymentTable struct {
	json  bool
	out   io.Writer
	table inertTable
	rows  uint
}

func (s clientSettings) newPaymentTable(w io.Writer) *paymentTable {
	return &paymentTable{json: s.JSON, out: w, table: newInertTable(w)}
}

func (t *paymentTable) add(p *client.Payment) error {
	if t.rows++; t.json {
		return printJSONLine(t.out, p.Raw)
	}
	if t.rows == 1 {
		t.table.row("ID", "STATUS", "AMOUNT", "CREATED", "KEY", "REFERENCE")
	}
	t.table.row(p.ID, string(p.Status), payment.FormatAmount(p.Amount, p.Currency), formatTime(p.CreatedAt), p.IdempotencyKey, p.Reference)
	return nil
}

func (t *paymentTable) flush() error { return t.table.Flush() }

func (s clientSettings) showEvents(w io.Writer, events []client.Event) error {
	if s.JSON {
		for _, event := range events {
			if err := printJSONLine(w, event); err != nil {
				return err
			}
		}
		return nil
	}
	table := newInertTable(w)
	table.row("#", "TIME", "EVENT", "STATUS", "PROVIDER REQUEST", "DETAIL")
	for _, e := range events {
		table.row(strconv.Itoa(e.Sequence), formatTime(e.CreatedAt), e.Type, string(e.Status), e.ProviderRequestID, e.Detail)
	}
	return table.Flush()
}

// signOfLife reports on a call that takes more than a second.
type signOfLife struct {
	mu sync.Mutex
	// trouble is why the latest retry was needed, until it has been reported.
	trouble error
	stop    func()
}

func startSignOfLife(w io.Writer) *signOfLife {
	began, done := time.Now(), make(chan struct{})
	var reporter sync.WaitGroup
	life := &signOfLife{stop: func() { close(done); reporter.Wait() }}
	reporter.Go(func() {
		for gap := time.Second; ; gap = 5 * time.Second {
			select {
			case <-done:
				return
			case <-time.After(gap):
				fmt.Fprintf(w, "%s (%s)\n", life.news(), time.Since(began).Round(time.Second))
			}
		}
	})
	return life
}

func (l *signOfLife) retrying(cause error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.trouble = cause
}

func (l *signOfLife) news() string {
	l.mu.Lock()
	defer l.mu.Unlock()
	trouble := l.trouble
	if l.trouble = nil; trouble != nil {
		return "Retrying: " + inertText(trouble.Error())
	}
	return "Waiting; Ctrl-C is safe"
}
