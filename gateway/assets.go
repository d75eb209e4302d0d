package gateway

import (
	"embed"
	"net/http"

	"github.com/labstack/echo/v4"
	"github.com/labstack/echo/v4/middleware"
)

var (
	//go:embed console
	console embed.FS
	//go:embed openapi.yaml
	openAPI []byte
)

func serveOpenAPI(r *request) error { return r.Blob(http.StatusOK, "application/yaml", openAPI) }

// mountConsole serves the console's files, which hold nothing secret.
func mountConsole(e *echo.Echo) {
	secure := middleware.SecureWithConfig(middleware.SecureConfig{
		ContentSecurityPolicy: "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
			"base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'",
		ContentTypeNosniff: "nosniff",
		ReferrerPolicy:     "same-origin",
	})
	toConsole := func(c echo.Context) error { return c.Redirect(http.StatusFound, "/console/") }
	e.GET("/", toConsole)
	e.GET("/console", toConsole)
	e.GET("/console/*", echo.WrapHandler(http.FileServerFS(console)), secure)
}
