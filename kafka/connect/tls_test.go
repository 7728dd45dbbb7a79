package connect

import (
	"crypto/tls"
	"crypto/x509"
	"errors"
	"io"
	"maps"
	"strings"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kfake"
	"software.sslmate.com/src/go-pkcs12"
)

// continued writes PEM as a Java file does, where the line breaks get lost.
func continued(pem string) string {
	return strings.ReplaceAll(strings.TrimSpace(pem), "\n", " \\\n   ") + "\n"
}

func TestTrustStores(t *testing.T) {
	t.Parallel()
	broker := startBroker(t, kfake.TLS(brokerCert.serverTLS()))
	const store, password = "security.protocol=SSL\nssl.truststore.location=ca\n", "ssl.truststore.password=" + storePassword
	for name, user := range map[string]setup{
		"flag":                    trusting(""),
		"variable":                {env: texts{"PARTISCOPE_CA": "{dir}/ca"}, files: texts{"ca": rootCA.certPEM()}},
		"PEM bundle":              {config: store + "ssl.truststore.type=PEM", files: texts{"ca": otherCA.certPEM() + "a comment\n" + rootCA.certPEM()}},
		"PEM from Windows":        {config: store, files: texts{"ca": "\ufeff" + strings.ReplaceAll(rootCA.certPEM(), "\n", "\r\n")}},
		"DER":                     {config: store, files: texts{"ca": string(rootCA.cert.Raw)}},
		"JKS":                     {config: store + password, files: texts{"ca": rootCA.trustStoreJKS()}},
		"JKS without password":    {config: store, files: texts{"ca": rootCA.trustStoreJKS()}},
		"JKS with a locked key":   {config: store + password, files: texts{"ca": clientCert.keyStoreJKS(keyPassword)}},
		"PKCS12 of unsaid type":   {config: store + password, files: texts{"ca": rootCA.trustStoreP12()}},
		"PKCS12 said to be JKS":   {config: store + "ssl.truststore.type=JKS\n" + password, files: texts{"ca": rootCA.trustStoreP12()}},
		"inline for Java":         {config: "security.protocol=SSL\nssl.truststore.certificates=" + continued(otherCA.certPEM()+rootCA.certPEM())},
		"inline for kcat":         {config: "security.protocol=ssl\nssl.ca.pem=" + strings.ReplaceAll(rootCA.certPEM(), "\n", `\n`)},
		"directory":               {config: "ssl.ca.location=certs", files: texts{"certs/root.pem": rootCA.certPEM(), "certs/README": "hello"}},
		"flag over a stale store": {config: store, files: texts{"ca.pem": rootCA.certPEM()}, args: "--ca {dir}/ca.pem"},
		"verification off":        {config: "security.protocol=ssl\nenable.ssl.certificate.verification=false"},
	} {
		t.Run(name, func(t *testing.T) { allConnect(t, user.settings(t, broker)) })
	}
}

func TestKeyStores(t *testing.T) {
	t.Parallel()
	broker := startBroker(t, kfake.TLS(mutualTLS(tls.VersionTLS13)))
	const (
		store    = "ssl.keystore.location=store\nssl.keystore.password=" + storePassword + "\n"
		pair     = "ssl.certificate.location=cert\nssl.key.location=key\n"
		password = "ssl.key.password=" + keyPassword + "\n"
	)
	with := func(key string) texts { return texts{"cert": clientCert.chainPEM(), "key": key} }
	for name, user := range map[string]setup{
		"flags":                 {args: "--cert {dir}/cert --key {dir}/key", files: with(clientCert.keyPEM())},
		"one PEM file":          {config: "ssl.keystore.type=PEM\nssl.keystore.location=store", files: texts{"store": clientCert.keyPEM() + clientCert.chainPEM()}},
		"PKCS12":                {config: store, files: texts{"store": clientCert.keyStoreP12(pkcs12.Modern2023, storePassword)}},
		"old PKCS12":            {config: store, files: texts{"store": clientCert.keyStoreP12(pkcs12.LegacyDES, storePassword)}},
		"JKS":                   {config: store, files: texts{"store": clientCert.keyStoreJKS(storePassword)}},
		"JKS with key password": {config: store + password, files: texts{"store": clientCert.keyStoreJKS(keyPassword)}},
		"PBES2 with AES":        {config: pair + password, files: with(clientCert.encryptedKeyPEM(pkcs12.Modern2023))},
		"PBES2 with 3DES":       {config: pair + password, files: with(clientCert.tripleDESKeyPEM(2048))},
		"PBE-SHA1-3DES":         {config: pair + password, files: with(clientCert.encryptedKeyPEM(pkcs12.LegacyDES))},
		"traditional OpenSSL":   {config: pair, files: with(clientCert.traditionalKeyPEM()), env: texts{"PARTISCOPE_SSL_KEY_PASSWORD": keyPassword}},
		"inline for Java": {config: password + "ssl.keystore.certificate.chain=" + continued(clientCert.chainPEM()) +
			"ssl.keystore.key=" + continued(clientCert.encryptedKeyPEM(pkcs12.Modern2023))},
		"inline for librdkafka": {env: texts{"PARTISCOPE_SSL_CERTIFICATE_PEM": clientCert.chainPEM(), "PARTISCOPE_SSL_KEY_PEM": clientCert.keyPEM()}},
	} {
		t.Run(name, func(t *testing.T) {
			ca := trusting(user.args)
			maps.Copy(ca.files, user.files)
			user.args, user.files = ca.args, ca.files
			allConnect(t, user.settings(t, broker))
		})
	}
}

func TestBadStores(t *testing.T) {
	t.Parallel()
	const ca, cert, pair = "--ca {dir}/a ", "--cert {dir}/a ", "--cert {dir}/a --key {dir}/b "
	const wrongKey = "-X ssl.key.password=wrong-" + hush
	chain := clientCert.chainPEM()
	for _, c := range []struct{ args, a, b, want string }{
		{"--ca {dir}/missing", "", "", "missing (--ca): " + noFile},
		{ca, "", "", "holds no certificate"},
		{ca, "password=" + hush, "", "not a PEM, JKS or PKCS12 store"},
		{ca, strings.Repeat("x", maxFileSize+1), "", "limit of 1 MiB"},
		{ca, clientCert.keyPEM(), "", "holds no certificate"},
		{ca, "\xce\xce\xce\xce....", "", "JCEKS is not supported"},
		{ca, rootCA.trustStoreJKS()[:60], "", "damaged or cut short"},
		{ca, rootCA.trustStoreP12(), "", "needs a password: set ssl.truststore.password"},
		{ca + "-X ssl.truststore.password=" + hush, rootCA.trustStoreP12(), "", "wrong password: check ssl.truststore.password"},
		{ca + "-X ssl.truststore.password=" + hush, rootCA.trustStoreJKS(), "", "wrong password: check ssl.truststore.password"},
		{cert + "-X ssl.keystore.password=" + hush, clientCert.keyStoreP12(pkcs12.Modern2023, storePassword), "", "wrong password: check ssl.keystore.password"},
		{cert + "-X ssl.keystore.password=" + storePassword, clientCert.keyStoreJKS(keyPassword), "", "check ssl.key.password"},
		{cert, chain, "", "no private key: pass --key"},
		{"--key {dir}/b", "", clientCert.keyPEM(), "needs its certificate"},
		{pair, chain, chain, "b (--key): it holds no private key"},
		{pair, chain, brokerCert.keyPEM(), "does not belong to the certificate"},
		{pair, chain, clientCert.traditionalKeyPEM(), "encrypted: set ssl.key.password"},
		{pair + wrongKey, chain, clientCert.traditionalKeyPEM(), "wrong password for the private key"},
		{pair + wrongKey, chain, clientCert.encryptedKeyPEM(pkcs12.Modern2023), "wrong password for the private key"},
		{pair + wrongKey, chain, clientCert.tripleDESKeyPEM(maxIterations + 1), "encryption is not supported"},
		{pair + wrongKey, chain, pemText("ENCRYPTED PRIVATE KEY", []byte("noise")), "damaged"},
	} {
		_, err := setup{args: "-b 127.0.0.1 " + c.args, files: texts{"a": c.a, "b": c.b}}.load(t)
		wantMessage(t, err, c.want)
	}
	_, err := setup{}.load(t, "-b", "127.0.0.1", "--cert", pemStart+" PRIVATE KEY-----"+hush)
	wantMessage(t, err, "--cert takes the path of a file")
}

func TestBrokerCertificates(t *testing.T) {
	t.Parallel()
	elsewhere := func(c *x509.Certificate) { c.IPAddresses, c.DNSNames = nil, []string{"kafka.example"} }
	expired := func(c *x509.Certificate) {
		c.NotBefore, c.NotAfter = time.Date(2019, 1, 1, 0, 0, 0, 0, time.UTC), time.Date(2020, 1, 2, 0, 0, 0, 0, time.UTC)
	}
	early := func(c *x509.Certificate) { c.NotBefore = time.Now().Add(30 * time.Minute) }
	const hostCheck = "-X ssl.endpoint.identification.algorithm="
	for name, c := range map[string]struct {
		cert *party
		args string
		want []string
	}{
		"unknown CA":               {issue(otherCA), "", []string{"unknown CA (CN=other)", "--ca"}},
		"hostile CA name":          {issue(issue(nil, asCA("a\x1b[2J\nb"))), "", []string{"unknown CA"}},
		"wrong host":               {issue(rootCA, elsewhere), "", []string{"wrong host name", "kafka.example", "not 127.0.0.1"}},
		"expired":                  {issue(rootCA, expired), "", []string{"expired on 2020-01-02"}},
		"not yet valid":            {issue(rootCA, early), "", []string{"not valid until", "clock"}},
		"empty algorithm":          {issue(rootCA, elsewhere), hostCheck, nil},
		"no algorithm":             {issue(rootCA, elsewhere), hostCheck + "None", nil},
		"chain is checked even so": {issue(otherCA, elsewhere), hostCheck, []string{"unknown CA"}},
	} {
		t.Run(name, func(t *testing.T) {
			s := trusting(c.args).settings(t, startBroker(t, kfake.TLS(c.cert.serverTLS())))
			if c.want == nil {
				allConnect(t, s)
			} else {
				allFail(t, s, c.want...)
			}
		})
	}
}

func TestCommonNameCountsOnlyWithoutDNSNames(t *testing.T) {
	t.Parallel()
	s := trusting("").settings(t, "127.0.0.1")
	named := func(dnsNames ...string) []*x509.Certificate {
		return []*x509.Certificate{issue(rootCA, func(c *x509.Certificate) { c.Subject.CommonName, c.DNSNames = "kafka.example", dnsNames }).cert}
	}
	if err := s.tls.verify("kafka.example", named()); err != nil {
		t.Error(err)
	}
	wantMessage(t, s.Explain("x", s.tls.verify("other.example", named())), "wrong host name")
	wantMessage(t, s.Explain("x", s.tls.verify("kafka.example", named("other.example"))), "wrong host name")
}

func TestClientCertificateRefused(t *testing.T) {
	t.Parallel()
	stranger, user := issue(otherCA), trusting("--cert {dir}/cert")
	user.files["cert"] = stranger.certPEM() + stranger.keyPEM()
	for _, version := range []uint16{tls.VersionTLS12, tls.VersionTLS13} {
		broker := startBroker(t, kfake.TLS(mutualTLS(version)))
		allFail(t, trusting("").settings(t, broker), "requires a client certificate", "--cert")
		allFail(t, user.settings(t, broker), "rejected the client certificate")
	}
}

func TestSeverCutsTLS(t *testing.T) {
	t.Parallel()
	s := trusting("").settings(t, startBroker(t, kfake.TLS(brokerCert.serverTLS())))
	dialer := NewDialer(t.Context())
	dial := s.Sarama("test", dialer).Net.Proxy.Dialer.Dial
	conn := must(dial("tcp", s.Brokers[0]))
	dialer.Sever()
	if _, err := conn.Write([]byte("goodbye")); !errors.Is(err, ErrSevered) {
		t.Errorf("write after Sever: %v", err)
	}
	if _, err := io.ReadAll(conn); err == nil {
		t.Error("a read after Sever ended cleanly")
	}
	if _, err := dial("tcp", s.Brokers[0]); !errors.Is(err, ErrSevered) {
		t.Errorf("dial after Sever: %v", err)
	}
}
