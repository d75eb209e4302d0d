package main

import (
	"encoding/json"
	"io"
	"log"
	"net/http"
)

// mails says what the buyer is sent for each type of event.
var mails = map[string]string{"order.confirmed": "a receipt", "waitlist.offered": "an offer"}

// receive takes a webhook. Any answer but a 2xx has onsale send it again.
func (s *shop) receive(w http.ResponseWriter, r *http.Request) error {
	// The signature is over the exact bytes, so verify before parsing.
	body, err := io.ReadAll(r.Body)
	if err != nil || s.webhook.Verify(body, r.Header) != nil {
		return refusal{http.StatusUnauthorized, "The signature does not match."}
	}
	var event struct {
		ID   string `json:"id"`
		Type string `json:"type"`
		Data order  `json:"data"`
	}
	if err := json.Unmarshal(body, &event); err != nil {
		return err
	}
	if event.Data.Sale == s.sale {
		// An event can come twice. PRETEND: a real shop stores the id under a
		// unique index, in the same transaction as whatever it does about it.
		if _, again := s.handled.LoadOrStore(event.ID, true); !again {
			log.Printf("pretending to mail %s for order %s", mails[event.Type], event.Data.ID)
		}
	}
	w.WriteHeader(http.StatusNoContent)
	return nil
}
