package api

import "sync"

// places bounds the requests in flight.
type places chan struct{}

// take claims a place, or refuses at once.
func (p places) take() (leave func(), err error) {
	select {
	case p <- struct{}{}:
		return sync.OnceFunc(func() { <-p }), nil
	default:
		return nil, errOverloaded
	}
}
