package cluster

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"fmt"
	"net"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// These tests are for Linux because Go ignores SSL_CERT_FILE on macOS.

// certificate is for 127.0.0.1, from a private authority. All three are PEM.
type certificate struct{ authority, cert, key string }

func newCertificate(t *testing.T) certificate {
	encode := func(kind string, der []byte, err error) string {
		require.NoError(t, err)
		return string(pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: der}))
	}
	newKey := func() *ecdsa.PrivateKey {
		key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
		require.NoError(t, err)
		return key
	}
	authorityKey, key, until := newKey(), newKey(), time.Now().Add(time.Hour)
	authority := &x509.Certificate{
		Subject: pkix.Name{CommonName: "test authority"}, NotAfter: until,
		IsCA: true, BasicConstraintsValid: true, KeyUsage: x509.KeyUsageCertSign,
	}
	issue := func(subject *x509.Certificate, key *ecdsa.PrivateKey) string {
		der, err := x509.CreateCertificate(rand.Reader, subject, authority, key.Public(), authorityKey)
		return encode("CERTIFICATE", der, err)
	}
	der, err := x509.MarshalPKCS8PrivateKey(key)
	return certificate{
		authority: issue(authority, authorityKey),
		cert:      issue(&x509.Certificate{Subject: pkix.Name{CommonName: "store"}, NotAfter: until, IPAddresses: []net.IP{{127, 0, 0, 1}}}, key),
		key:       encode("PRIVATE KEY", der, err),
	}
}

// enableTLS puts the certificate where PostgreSQL looks for it, under its account.
func (s *site) enableTLS(data string, c certificate) {
	var owner syscall.Stat_t
	require.NoError(s.t, syscall.Stat(data, &owner))
	for name, text := range map[string]string{"server.crt": c.cert, "server.key": c.key} {
		require.NoError(s.t, os.WriteFile(filepath.Join(data, name), []byte(text), 0o600))
		require.NoError(s.t, os.Chown(filepath.Join(data, name), int(owner.Uid), int(owner.Gid)))
	}
	s.alterSystem("ssl", "on")
}

func TestTLSAndCredentials(t *testing.T) {
	t.Parallel()
	dir, c := t.TempDir(), newCertificate(t)
	authority, cert, key := writeFile(t, "ca.pem", c.authority), writeFile(t, "cert.pem", c.cert), writeFile(t, "key.pem", c.key)
	plain := newSiteWithPostgres(t, dir)
	plain.enableTLS(filepath.Join(dir, "data"), c)
	// onsale needs no superuser.
	plain.emptyDatabase()
	plain.Exec(`CREATE ROLE onsale LOGIN PASSWORD '` + password + `'; ALTER SCHEMA public OWNER TO onsale`)
	database, err := url.Parse(plain.URLs.PostgresURL)
	require.NoError(t, err)

	redisAt := freeAddress(t)
	startRedis(t, "redis-server", fmt.Sprintf(
		"tls-port %d\ntls-cert-file %s\ntls-key-file %s\ntls-auth-clients no\n"+
			"user onsale on >%s ~onsale:* +@connection +eval +evalsha +hget +hgetall +hset +expire +unlink", redisAt, cert, key, password))
	nats := startNATS(t, fmt.Sprintf("tls { cert_file: %q, key_file: %q }", cert, key))
	settings := map[string]string{
		"PostgreSQL": fmt.Sprintf("ONSALE_POSTGRES_URL=postgres://onsale:%s@%s/onsale?sslmode=verify-full", password, database.Host),
		"Redis":      fmt.Sprintf("ONSALE_REDIS_URL=rediss://onsale:%s@%s", password, redisAt),
		"NATS":       fmt.Sprintf("ONSALE_NATS_URL=tls://onsale:%s@%s", password, nats.at),
	}
	s := plain.with(t, settings["PostgreSQL"], settings["Redis"], settings["NATS"], "SSL_CERT_FILE="+authority, "ONSALE_LOG_LEVEL=debug")

	gateway := s.gateway()
	s.newCrowd(gateway).arrive().sellOut()
	assert.Zero(t, s.Number(`SELECT count(*) FROM pg_stat_ssl JOIN pg_stat_activity USING (pid) WHERE usename = 'onsale' AND NOT ssl`))
	nats.Kill()
	eventually(t, func(c *assert.CollectT) { assert.Contains(c, gateway.Log(), "lost NATS") })
	nats.start(t)
	gateway.Stop()
	assert.NotContains(t, gateway.Log(), "horse")

	refused := func(name, store, cause string, settings ...string) {
		t.Run(store+" "+name, func(t *testing.T) {
			m := s.with(t, settings...).launch()
			assert.Equal(t, 1, m.ExitCode())
			assert.Regexp(t, "(?si)"+strings.TrimSuffix(store, "QL")+".*"+cause, m.Log())
			assert.NotContains(t, m.Log(), "horse")
		})
	}
	// Each store in turn is the only one that depends on the missing authority.
	others := map[string][]string{
		"PostgreSQL": nil,
		"NATS":       {settings["PostgreSQL"] + "&sslrootcert=" + authority},
		"Redis":      {settings["PostgreSQL"] + "&sslrootcert=" + authority, "ONSALE_NATS_URL=" + plain.URLs.NATSURL},
	}
	for store, setting := range settings {
		refused("with a wrong password", store, "(authentication failed|refused the credentials)", strings.Replace(setting, "correct", "wrong", 1))
		refused("with an untrusted certificate", store, "unknown authority", append(others[store], "SSL_CERT_FILE=")...)
		refused("with a slash in the password", store, "percent-encode", strings.Replace(setting, "correct", "horse/", 1))
	}
}
