package client

import (
	"context"
	"encoding/json"
	"fmt"
	"iter"
	"net/http"
	"net/url"
	"strconv"
)

// Get returns a payment as it is now, whatever its status.
func (c *Client) Get(ctx context.Context, id string) (*Payment, error) {
	path, err := pathOf(id)
	if err != nil {
		return nil, err
	}
	a, err := c.send(ctx, &call{method: http.MethodGet, path: path})
	if err != nil {
		return nil, err
	}
	if p := a.payment(); p != nil {
		return p, nil
	}
	return nil, a.refusal()
}

// Events returns a payment's history, oldest first.
func (c *Client) Events(ctx context.Context, id string) ([]Event, error) {
	path, err := pathOf(id)
	if err != nil {
		return nil, err
	}
	events, err := readPage[Event](ctx, c, path+"/events")
	return events.Data, err
}

// Filter narrows a list. Its zero value lets everything through.
type Filter struct {
	IdempotencyKey string
	Reference      string
	Status         Status
}

// List yields the payments of one kind, newest first, fetching pages as they are
// needed. An error is the last thing yielded.
func (c *Client) List(ctx context.Context, kind Kind, filter Filter) iter.Seq2[*Payment, error] {
	return func(yield func(*Payment, error) bool) {
		query := url.Values{"limit": {"100"}}
		if filter.IdempotencyKey != "" {
			query.Set("idempotencyKey", strconv.Quote(filter.IdempotencyKey))
		}
		if filter.Reference != "" {
			query.Set("reference", filter.Reference)
		}
		if filter.Status != "" {
			query.Set("status", string(filter.Status))
		}
		for {
			payments, err := readPage[*Payment](ctx, c, kind.path()+"?"+query.Encode())
			if err != nil {
				yield(nil, err)
				return
			}
			for _, p := range payments.Data {
				if !yield(p, nil) {
					return
				}
			}
			if payments.NextCursor == "" {
				return
			}
			query.Set("cursor", payments.NextCursor)
		}
	}
}

type page[T any] struct {
	Data       []T    `json:"data"`
	NextCursor string `json:"nextCursor"`
}

func readPage[T any](ctx context.Context, c *Client, path string) (page[T], error) {
	var result page[T]
	a, err := c.send(ctx, &call{method: http.MethodGet, path: path})
	if err == nil && (a.status != http.StatusOK || json.Unmarshal(a.body, &result) != nil || result.Data == nil) {
		return page[T]{}, a.refusal()
	}
	return result, err
}

func pathOf(id string) (string, error) {
	kind := KindOf(id)
	if kind == "" {
		return "", &RefusedError{Problem: Problem{Code: "invalid_request", Detail: fmt.Sprintf("%.60q is not a payment's id.", id)}}
	}
	return kind.path() + "/" + id, nil
}
