package settings

import (
	"net/url"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestURLsThatPass(t *testing.T) {
	for _, stores := range []Stores{
		{PostgresURL: "postgres://u:p@a:5432,b:5432/db?target_session_attrs=read-write", RedisURL: "unix:///run/redis.sock", NATSURL: "nats://a, tls://u:p@b:4222"},
		{PostgresURL: "postgresql:///db?host=/run/postgresql", RedisURL: "redis+sentinel://a?master_name=m&password=p%40ss", NATSURL: "nats://token@[::1]:4222"},
	} {
		assert.NoError(t, stores.checkURLs())
	}
	assert.ErrorContains(t, Stores{RedisURL: "redis://a"}.checkURLs(), "set ONSALE_POSTGRES_URL, ONSALE_NATS_URL")
}

// A password must never be taken for a part of the URL that errors quote.
func FuzzPasswordStaysOutOfTheAddress(f *testing.F) {
	for _, password := range []string{"plain", "a/b", "1/b", "a@b", "a@b/c", "1?b", "1#b", "a%zz", "a%40b", "a:b", "a b"} {
		f.Add(password)
	}
	f.Fuzz(func(t *testing.T, password string) {
		assert.True(t, wellFormed("redis://"+url.UserPassword("user", password).String()+"@host:1/2"))
		if raw := "redis://user:" + password + "@host:1/2"; wellFormed(raw) {
			u, err := url.Parse(raw)
			assert.NoError(t, err)
			assert.Equal(t, "host:1/2", u.Host+u.Path+u.RawQuery+u.Fragment)
		}
	})
}
