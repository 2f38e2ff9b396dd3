package main

import (
	"net/http"

	"github.com/payonce/payonce/internal/store"
)

func (p *process) console(*store.Store) http.Handler { return http.NotFoundHandler() }
