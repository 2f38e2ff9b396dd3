package main

import (
	"net/http"
	"os"
	"time"

	"github.com/payonce/payonce/api/console"
	"github.com/payonce/payonce/internal/store"
)

func (p *process) console(st *store.Store) http.Handler {
	return console.New(st, console.Config{KeyWindow: p.keyWindow(), Logger: p.log})
}

// keyWindow is the workers' key window. A process without a worker has no flag
// for it, and unless the environment says otherwise assumes the longest, which
// can only delay a verdict.
func (p *process) keyWindow() time.Duration {
	if p.worker != nil {
		return p.worker.ProviderKeyWindow
	}
	if window, err := time.ParseDuration(os.Getenv("PAYONCE_PROVIDER_KEY_WINDOW")); err == nil && window > 0 {
		return window
	}
	return maxKeyWindow
}
