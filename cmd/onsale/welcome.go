package main

import (
	"context"
	"fmt"
	"io"
	"time"

	"github.com/onsale/onsale/internal/client"
	"github.com/onsale/onsale/internal/settings"
	"github.com/onsale/onsale/shared/sale"
	"github.com/onsale/onsale/shared/token"
)

var demo = sale.Definition{
	ID:    "demo",
	Terms: sale.Terms{Name: "Spring concert", Currency: "USD", MaxPerBuyer: new(int64(4))},
	SKUs: []sale.SKUSpec{
		{SKU: "ticket", Name: "Standing ticket", Stock: new(int64(100)), Price: 6000},
		{SKU: "poster", Name: "Signed poster", Stock: new(int64(10)), Price: 1900, MaxPerBuyer: new(int64(1))},
	},
}

// welcome says what to do next. It prints short-lived tokens, never a key.
func (c *devCommand) welcome(ctx context.Context, out io.Writer, dev settings.Dev) error {
	// The listener is open, so this waits for the gateway to start.
	api := client.New(dev.URL, dev.AdminKey[0])
	if _, err := api.Do(ctx, client.Get("/readyz", nil)); err != nil {
		return err
	}
	link, err := token.ConsoleLink(dev.URL, dev.AdminKey[0])
	if err != nil {
		return err
	}
	text := fmt.Sprintf("\nonsale is running at %s\nKeys:    %s\nConsole: %s\n", dev.URL, c.EnvFile(), link)
	if c.Demo {
		if _, err := api.Do(ctx, client.Put("/v1/sales/demo", &demo)); err != nil && sale.CodeOf(err) != sale.VersionRequired {
			return err
		}
		buyer, err := token.NewKeyring(time.Now, dev.BuyerSecret...).Sign("buyer-1", demo.ID, time.Now().Add(24*time.Hour))
		if err != nil {
			return err
		}
		text += fmt.Sprintf("\nBuy two tickets:\n\ncurl %s/v1/sales/demo/orders -H 'Authorization: Bearer %s' -H 'Idempotency-Key: first-order' "+
			`-d '{"items":[{"sku":"ticket","quantity":2}]}'`+"\n", dev.URL, buyer)
	}
	_, err = fmt.Fprintln(out, text)
	return err
}
