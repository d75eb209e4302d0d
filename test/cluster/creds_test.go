package cluster

import (
	"fmt"
	"testing"

	"github.com/nats-io/jwt/v2"
	"github.com/nats-io/nkeys"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestNATSCredentialsFile(t *testing.T) {
	t.Parallel()
	newKey := func(kind nkeys.PrefixByte) (nkeys.KeyPair, string) {
		pair, err := nkeys.CreatePair(kind)
		require.NoError(t, err)
		public, err := pair.PublicKey()
		require.NoError(t, err)
		return pair, public
	}
	sign := func(claims jwt.Claims, issuer nkeys.KeyPair) string {
		signed, err := claims.Encode(issuer)
		require.NoError(t, err)
		return signed
	}
	credentialsFrom := func(account nkeys.KeyPair) string {
		user, id := newKey(nkeys.PrefixByteUser)
		seed, err := user.Seed()
		require.NoError(t, err)
		text, err := jwt.FormatUserConfig(sign(jwt.NewUserClaims(id), account), seed)
		require.NoError(t, err)
		return "ONSALE_NATS_CREDENTIALS=" + writeFile(t, "user.creds", string(text))
	}
	operator, operatorID := newKey(nkeys.PrefixByteOperator)
	_, systemID := newKey(nkeys.PrefixByteAccount)
	account, accountID := newKey(nkeys.PrefixByteAccount)
	claims := jwt.NewAccountClaims(accountID)
	claims.Limits.DiskStorage = 1 << 30
	nats := startNATSWith(t, fmt.Sprintf("operator: %q\nsystem_account: %s\nresolver: MEMORY\nresolver_preload { %[2]s: %q, %s: %q }",
		sign(jwt.NewOperatorClaims(operatorID), operator), systemID, sign(jwt.NewAccountClaims(systemID), operator), accountID, sign(claims, operator)))

	s := newSite(t, "ONSALE_NATS_URL=nats://"+nats.at.String(), credentialsFrom(account))
	s.newCrowd(s.gateway()).arrive().sellOut()

	stranger, _ := newKey(nkeys.PrefixByteAccount)
	for setting, cause := range map[string]string{
		credentialsFrom(stranger):               "NATS refused the credentials",
		"ONSALE_NATS_CREDENTIALS=missing.creds": "missing.creds: no such file",
	} {
		m := s.with(t, setting).launch()
		assert.Equal(t, 1, m.ExitCode())
		assert.Contains(t, m.Log(), cause)
	}
}
