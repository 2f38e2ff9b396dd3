package main

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/payonce/payonce/internal/payment"
	"github.com/payonce/payonce/internal/store"
)

type accountCommand struct {
	Create accountCreateCommand `cmd:"" help:"Make an account, and print its first API key."`
}

type accountCreateCommand struct {
	Name     string           `arg:"" help:"The application's name."`
	Scopes   []string         `default:"charges,refunds" help:"Any of charges, refunds, payouts and transfers."`
	Database databaseSettings `embed:""`
}

var validName = regexp.MustCompile(`^[\pL\pN][\pL\pM\pN ._@-]{0,63}$`)

func checkName(name string) error {
	if !validName.MatchString(name) {
		return errors.New("a name is up to 64 letters, digits, spaces and . _ @ -, and starts with a letter or digit")
	}
	return nil
}

func (c *accountCreateCommand) Run(ctx context.Context, term terminal) error {
	if err := checkName(c.Name); err != nil {
		return err
	}
	if len(c.Scopes) == 0 {
		return fmt.Errorf("--scopes needs at least one of %v", payment.Scopes())
	}
	var scopes []payment.Scope
	for _, given := range c.Scopes {
		scope := payment.Scope(strings.ToLower(strings.TrimSpace(given)))
		if !slices.Contains(payment.Scopes(), scope) {
			return fmt.Errorf("--scopes: %q is not one of %v", given, payment.Scopes())
		}
		scopes = append(scopes, scope)
	}
	return c.Database.withStore(ctx, func(st *store.Store) error {
		key, err := st.CreateAccount(ctx, c.Name, scopes)
		if errors.Is(err, store.ErrAccountExists) {
			return fmt.Errorf("%w; `payonce key create` gives it another key", err)
		}
		return printSecret(term, key, err)
	})
}

// printSecret writes a new secret, alone, to standard output.
func printSecret(term terminal, secret string, err error) error {
	if err == nil {
		_, err = fmt.Fprintln(term.out, secret)
	}
	return err
}

type keyCommand struct {
	Create keyCreateCommand `cmd:"" help:"Add a key to an account, and print it."`
	List   keyListCommand   `cmd:"" help:"List keys by their ids."`
	Revoke keyRevokeCommand `cmd:"" help:"End a key, on every process within 5 seconds."`
}

type keyCreateCommand struct {
	Account  string           `arg:"" help:"The account's name."`
	Database databaseSettings `embed:""`
}

func (c *keyCreateCommand) Run(ctx context.Context, term terminal) error {
	return c.Database.withStore(ctx, func(st *store.Store) error {
		key, err := st.CreateAPIKey(ctx, c.Account)
		return printSecret(term, key, err)
	})
}

type keyListCommand struct {
	Account  string           `arg:"" optional:"" help:"Only this account's keys."`
	Database databaseSettings `embed:""`
}

func (c *keyListCommand) Run(ctx context.Context, term terminal) error {
	return c.Database.withStore(ctx, func(st *store.Store) error {
		keys, err := st.APIKeys(ctx, c.Account)
		if err != nil {
			return err
		}
		if len(keys) == 0 && c.Account != "" {
			return fmt.Errorf("account %q: %w", c.Account, store.ErrNotFound)
		}
		table := tabwriter.NewWriter(term.out, 0, 0, 2, ' ', 0)
		fmt.Fprintln(table, "ID\tACCOUNT\tCREATED\tREVOKED")
		for _, key := range keys {
			fmt.Fprintf(table, "%s\t%s\t%s\t%s\n", key.ID, key.Account, formatTime(key.CreatedAt), formatTime(key.RevokedAt))
		}
		return table.Flush()
	})
}

func formatTime(t time.Time) string {
	if t.IsZero() {
		return "-"
	}
	return t.UTC().Format(time.RFC3339)
}

type keyRevokeCommand struct {
	ID       string           `arg:"" help:"The key's id from 'key list', or the key itself."`
	Database databaseSettings `embed:""`
}

func (c *keyRevokeCommand) Run(ctx context.Context, term terminal) error {
	return c.Database.withStore(ctx, func(st *store.Store) error {
		err := st.RevokeAPIKey(ctx, strings.TrimSpace(c.ID))
		if errors.Is(err, store.ErrNotFound) {
			return errors.New("no key has that id; `payonce key list` shows them")
		}
		if err == nil {
			fmt.Fprintln(term.err, "Revoked.")
		}
		return err
	})
}
