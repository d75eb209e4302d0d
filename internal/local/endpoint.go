package local

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	mathrand "math/rand/v2"
	"net"
	"os"
	"path/filepath"
	"strconv"
	"time"
)

const loopback = "127.0.0.1"

// An endpoint is where a server listens and the secret that keeps other local
// users out.
type endpoint struct {
	Port   int    `json:"port"`
	Secret string `json:"secret"`
}

func (e endpoint) addr() string { return net.JoinHostPort(loopback, strconv.Itoa(e.Port)) }

// claimEndpoint returns the endpoint remembered in dir. It makes one up on the
// first start, and moves it when another program has taken its port.
func claimEndpoint(ctx context.Context, dir string) (endpoint, error) {
	path := filepath.Join(dir, "endpoint.json")
	e := endpoint{Secret: rand.Text()}
	switch saved, err := os.ReadFile(path); {
	case errors.Is(err, fs.ErrNotExist):
	case err != nil:
		return e, err
	default:
		if err := json.Unmarshal(saved, &e); err != nil {
			return e, fmt.Errorf("read %s: %w", path, err)
		}
		// A predecessor that was just killed may hold the port a moment longer.
		if poll(ctx, time.Second, func() error { return checkPort(e.Port) }) == nil {
			return e, nil
		}
		if err := ctx.Err(); err != nil {
			return e, err
		}
	}

	var err error
	if e.Port, err = FreePort(); err != nil {
		return e, err
	}
	return e, e.save(path)
}

// save is atomic and durable: PostgreSQL's data is of no use without its password.
func (e endpoint) save(path string) error {
	f, err := os.CreateTemp(filepath.Dir(path), "endpoint-*")
	if err != nil {
		return err
	}
	if err := errors.Join(json.NewEncoder(f).Encode(e), f.Sync(), f.Close()); err != nil {
		return err
	}
	return os.Rename(f.Name(), path)
}

// FreePort returns an unused loopback port. It lies below the range that the
// kernel hands to outgoing connections, so none of those takes it while its
// server is down.
func FreePort() (port int, err error) {
	const first, last = 10000, 32767
	for range 100 {
		port = first + mathrand.IntN(last-first)
		if err = checkPort(port); err == nil {
			return port, nil
		}
	}
	return 0, fmt.Errorf("find a free port: %w", err)
}

func checkPort(port int) error {
	l, err := net.Listen("tcp", endpoint{Port: port}.addr())
	if err != nil {
		return err
	}
	return l.Close()
}
