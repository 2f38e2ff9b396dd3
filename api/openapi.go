package api

import "github.com/labstack/echo/v4"

func serveOpenAPI(echo.Context) error { return errNotFound }
