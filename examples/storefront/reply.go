package main

import (
	"encoding/json"
	"errors"
	"log"
	"net/http"
)

// refusal is an error whose text is meant for the caller.
type refusal struct {
	status int
	text   string
}

func (r refusal) Error() string { return r.text }

// handler shows a refusal, and keeps any other error for the log.
type handler func(http.ResponseWriter, *http.Request) error

func (h handler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	err := h(w, r)
	if refused, ok := errors.AsType[refusal](err); ok {
		http.Error(w, refused.text, refused.status)
	} else if err != nil {
		log.Printf("%s: %v", r.Pattern, err)
		http.Error(w, "That did not go through. It is safe to try again.", http.StatusBadGateway)
	}
}

func reply[T any](w http.ResponseWriter, body T) error {
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("Cache-Control", "no-store")
	return json.NewEncoder(w).Encode(body)
}
