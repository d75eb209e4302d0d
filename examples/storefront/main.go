// Command storefront is a small shop on top of onsale, written to be copied. It
// signs buyer tokens, takes a pretend payment, confirms it and verifies
// webhooks. The crowd's own traffic goes from the browser straight to onsale.
package main

import (
	"cmp"
	"context"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"log"
	"net"
	"net/http"
	"os"
	"strings"
	"sync"
	"time"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"
)

//go:embed web
var web embed.FS

type shop struct {
	onsale      onsale
	sale        string
	buyerSecret []byte
	webhook     *standardwebhooks.Webhook
	// handled holds the ids of the events that have been acted on.
	handled sync.Map
}

func main() {
	log.SetPrefix("storefront: ")
	log.SetFlags(0)
	log.Fatal(run(context.Background()))
}

func run(ctx context.Context) error {
	var missing error
	// Of a list of secrets, the first is the current one.
	setting := func(name string) string {
		value, _, _ := strings.Cut(os.Getenv(name), ",")
		if value == "" {
			missing = errors.Join(missing, fmt.Errorf("%s is not set", name))
		}
		return value
	}
	gateway := strings.TrimSuffix(setting("ONSALE_URL"), "/")
	admin := onsale{gateway, setting("ONSALE_ADMIN_KEY")}
	s := &shop{
		onsale:      onsale{gateway, setting("ONSALE_SHOP_KEY")},
		buyerSecret: []byte(setting("ONSALE_BUYER_SECRET")),
		sale:        cmp.Or(os.Getenv("SHOP_SALE"), "night-signals"),
	}
	if missing != nil {
		return missing
	}

	listener, err := net.Listen("tcp", cmp.Or(os.Getenv("SHOP_LISTEN"), "127.0.0.1:8180"))
	if err != nil {
		return fmt.Errorf("%w; choose another address with SHOP_LISTEN", err)
	}
	address := "http://" + listener.Addr().String()
	if s.webhook, err = setUp(ctx, admin, s.sale, address+"/webhooks"); err != nil {
		return err
	}
	fmt.Println("Storefront:", address)
	server := &http.Server{Handler: s.routes(), ReadTimeout: 10 * time.Second, WriteTimeout: time.Minute}
	return server.Serve(listener)
}

func (s *shop) routes() http.Handler {
	files, _ := fs.Sub(web, "web") // The name is valid.
	mux := http.NewServeMux()
	mux.Handle("GET /", http.FileServerFS(files))
	mux.Handle("GET /api/session", handler(s.session))
	mux.Handle("POST /api/sign-in", handler(signIn))
	mux.Handle("POST /api/orders/{id}/pay", handler(s.pay))
	mux.Handle("POST /webhooks", handler(s.receive))

	limited := http.MaxBytesHandler(http.NewCrossOriginProtection().Handler(mux), 64<<10)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Security-Policy", "default-src 'self'; frame-ancestors 'none'; connect-src 'self' "+s.onsale.url)
		limited.ServeHTTP(w, r)
	})
}
