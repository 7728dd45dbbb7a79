package connect_test

import (
	"crypto/tls"
	"crypto/x509"
	"errors"
	"io"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/pavlo-v-chernykh/keystore-go/v4"
	"github.com/twmb/franz-go/pkg/kfake"
	"software.sslmate.com/src/go-pkcs12"

	"partiscope/kafka/connect"
	"partiscope/kafka/testwait"
)

// continued writes PEM as a Java file does, where the line breaks get lost.
func continued(pem string) string {
	return strings.ReplaceAll(strings.TrimSpace(pem), "\n", " \\\n   ") + "\n"
}

func TestTrustStores(t *testing.T) {
	testwait.Parallel(t)
	broker := startBroker(t, kfake.TLS(brokerCert.serverTLS()))
	const store, password = "security.protocol=SSL\nssl.truststore.location=ca\n", "ssl.truststore.password=" + storePassword
	for name, user := range map[string]setup{
		"flag":                    trusting(""),
		"variable":                {Env: texts{"PARTISCOPE_CA": "{dir}/ca"}, Files: texts{"ca": rootCA.certPEM()}},
		"PEM bundle":              {Config: store + "ssl.truststore.type=PEM", Files: texts{"ca": otherCA.certPEM() + "a comment\n" + rootCA.certPEM()}},
		"PEM from Windows":        {Config: store, Files: texts{"ca": "\ufeff" + strings.ReplaceAll(rootCA.certPEM(), "\n", "\r\n")}},
		"DER":                     {Config: store, Files: texts{"ca": string(rootCA.cert.Raw)}},
		"JKS":                     {Config: store + password, Files: texts{"ca": rootCA.trustStoreJKS()}},
		"JKS without password":    {Config: store, Files: texts{"ca": rootCA.trustStoreJKS()}},
		"JKS with a locked key":   {Config: store + password, Files: texts{"ca": clientCert.keyStoreJKS(keyPassword)}},
		"PKCS12 of unsaid type":   {Config: store + password, Files: texts{"ca": rootCA.trustStoreP12()}},
		"PKCS12 said to be JKS":   {Config: store + "ssl.truststore.type=JKS\n" + password, Files: texts{"ca": rootCA.trustStoreP12()}},
		"inline for Java":         {Config: "security.protocol=SSL\nssl.truststore.certificates=" + continued(otherCA.certPEM()+rootCA.certPEM())},
		"inline for kcat":         {Config: "security.protocol=ssl\nssl.ca.pem=" + strings.ReplaceAll(rootCA.certPEM(), "\n", `\n`)},
		"directory":               {Config: "ssl.ca.location=certs", Files: texts{"certs/root.pem": rootCA.certPEM(), "certs/README": "hello"}},
		"flag over a stale store": {Config: store, Files: texts{"ca.pem": rootCA.certPEM()}, Args: "--ca {dir}/ca.pem"},
		"verification off":        {Config: "security.protocol=ssl\nenable.ssl.certificate.verification=false"},
	} {
		t.Run(name, func(t *testing.T) { allConnect(t, user.Settings(t, broker)) })
	}
}

func TestKeyStores(t *testing.T) {
	testwait.Parallel(t)
	broker := startBroker(t, kfake.TLS(mutualTLS(tls.VersionTLS13)))
	const (
		store    = "ssl.keystore.location=store\nssl.keystore.password=" + storePassword + "\n"
		pair     = "ssl.certificate.location=cert\nssl.key.location=key\n"
		password = "ssl.key.password=" + keyPassword + "\n"
	)
	with := func(key string) texts { return texts{"cert": clientCert.chainPEM(), "key": key} }
	for name, user := range map[string]setup{
		"flags":                 {Args: "--cert {dir}/cert --key {dir}/key", Files: with(clientCert.keyPEM())},
		"one PEM file":          {Config: "ssl.keystore.type=PEM\nssl.keystore.location=store", Files: texts{"store": clientCert.keyPEM() + clientCert.chainPEM()}},
		"PKCS12":                {Config: store, Files: texts{"store": clientCert.keyStoreP12(pkcs12.Modern2023, storePassword)}},
		"old PKCS12":            {Config: store, Files: texts{"store": clientCert.keyStoreP12(pkcs12.LegacyDES, storePassword)}},
		"JKS":                   {Config: store, Files: texts{"store": clientCert.keyStoreJKS(storePassword)}},
		"JKS with key password": {Config: store + password, Files: texts{"store": clientCert.keyStoreJKS(keyPassword)}},
		"PBES2 with AES":        {Config: pair + password, Files: with(clientCert.encryptedKeyPEM(pkcs12.Modern2023))},
		"PBES2 with 3DES":       {Config: pair + password, Files: with(clientCert.tripleDESKeyPEM(2048))},
		"PBE-SHA1-3DES":         {Config: pair + password, Files: with(clientCert.encryptedKeyPEM(pkcs12.LegacyDES))},
		"traditional OpenSSL":   {Config: pair, Files: with(clientCert.traditionalKeyPEM()), Env: texts{"PARTISCOPE_SSL_KEY_PASSWORD": keyPassword}},
		"inline for Java": {Config: password + "ssl.keystore.certificate.chain=" + continued(clientCert.chainPEM()) +
			"ssl.keystore.key=" + continued(clientCert.encryptedKeyPEM(pkcs12.Modern2023))},
		"inline for librdkafka": {Env: texts{"PARTISCOPE_SSL_CERTIFICATE_PEM": clientCert.chainPEM(), "PARTISCOPE_SSL_KEY_PEM": clientCert.keyPEM()}},
	} {
		t.Run(name, func(t *testing.T) {
			ca := trusting(user.Args)
			maps.Copy(ca.Files, user.Files)
			user.Args, user.Files = ca.Args, ca.Files
			allConnect(t, user.Settings(t, broker))
		})
	}
}

func TestBadStores(t *testing.T) {
	testwait.Parallel(t)
	const ca, cert, pair = "--ca {dir}/a ", "--cert {dir}/a ", "--cert {dir}/a --key {dir}/b "
	const wrongKey = "-X ssl.key.password=wrong-" + hush
	chain := clientCert.chainPEM()
	for _, c := range []struct{ args, a, b, want string }{
		{"--ca {dir}/missing", "", "", "missing (--ca): " + noFile},
		{ca, "", "", "holds no certificate"},
		{ca, "password=" + hush, "", "not a PEM, JKS or PKCS12 store"},
		{ca, strings.Repeat("x", 1<<20+1), "", "limit of 1 MiB"},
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
		{pair + wrongKey, chain, clientCert.tripleDESKeyPEM(5_000_001), "encryption is not supported"},
		{pair + wrongKey, chain, pemText("ENCRYPTED PRIVATE KEY", []byte("noise")), "damaged"},
	} {
		_, err := setup{Args: "-b 127.0.0.1 " + c.args, Files: texts{"a": c.a, "b": c.b}}.Load(t)
		wantMessage(t, err, c.want)
	}
	_, err := setup{}.Load(t, "-b", "127.0.0.1", "--cert", "-----BEGIN PRIVATE KEY-----"+hush)
	wantMessage(t, err, "--cert takes the path of a file")
}

func TestBrokerCertificates(t *testing.T) {
	testwait.Parallel(t)
	elsewhere := func(c *x509.Certificate) { c.IPAddresses, c.DNSNames = nil, []string{"kafka.example"} }
	expired := func(c *x509.Certificate) {
		c.NotBefore, c.NotAfter = time.Date(2019, 1, 1, 0, 0, 0, 0, time.UTC), time.Date(2020, 1, 2, 0, 0, 0, 0, time.UTC)
	}
	early := func(c *x509.Certificate) { c.NotBefore = time.Now().Add(30 * time.Minute) }
	const hostCheck = "-X ssl.endpoint.identification.algorithm="
	for name, c := range map[string]struct {
		cert *identity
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
			s := trusting(c.args).Settings(t, startBroker(t, kfake.TLS(c.cert.serverTLS())))
			if c.want == nil {
				allConnect(t, s)
			} else {
				allFail(t, s, c.want...)
			}
		})
	}
}

func TestCommonNameCountsOnlyWithoutDNSNames(t *testing.T) {
	testwait.Parallel(t)
	s := trusting("").Settings(t, "127.0.0.1")
	named := func(dnsNames ...string) []*x509.Certificate {
		return []*x509.Certificate{issue(rootCA, func(c *x509.Certificate) { c.Subject.CommonName, c.DNSNames = "kafka.example", dnsNames }).cert}
	}
	if err := s.TLS.Verify("kafka.example", named()); err != nil {
		t.Error(err)
	}
	wantMessage(t, s.Explain("x", s.TLS.Verify("other.example", named())), "wrong host name")
	wantMessage(t, s.Explain("x", s.TLS.Verify("kafka.example", named("other.example"))), "wrong host name")
}

func TestClientCertificateRefused(t *testing.T) {
	testwait.Parallel(t)
	stranger, user := issue(otherCA), trusting("--cert {dir}/cert")
	user.Files["cert"] = stranger.certPEM() + stranger.keyPEM()
	for _, version := range []uint16{tls.VersionTLS12, tls.VersionTLS13} {
		broker := startBroker(t, kfake.TLS(mutualTLS(version)))
		allFail(t, trusting("").Settings(t, broker), "requires a client certificate", "--cert")
		allFail(t, user.Settings(t, broker), "rejected the client certificate")
	}
}

func TestSeverCutsTLS(t *testing.T) {
	testwait.Parallel(t)
	s := trusting("").Settings(t, startBroker(t, kfake.TLS(brokerCert.serverTLS())))
	dialer := connect.NewDialer(t.Context())
	dial := s.Sarama("test", dialer).Net.Proxy.Dialer.Dial
	conn := must(dial("tcp", s.Brokers[0]))
	dialer.Sever()
	if _, err := conn.Write([]byte("goodbye")); !errors.Is(err, connect.ErrSevered) {
		t.Errorf("write after Sever: %v", err)
	}
	if _, err := io.ReadAll(conn); err == nil {
		t.Error("a read after Sever ended cleanly")
	}
	if _, err := dial("tcp", s.Brokers[0]); !errors.Is(err, connect.ErrSevered) {
		t.Errorf("dial after Sever: %v", err)
	}
}

func TestRelativeStorePaths(t *testing.T) {
	t.Chdir(t.TempDir())
	mustDo(os.WriteFile("ca.pem", []byte(otherCA.certPEM()), 0o600))
	for want, user := range map[*identity]setup{
		rootCA:  {Config: "ssl.ca.location=ca.pem", Files: texts{"ca.pem": rootCA.certPEM()}},
		otherCA: {Config: "ssl.ca.location=ca.pem"},
	} {
		if err := user.Settings(t, "a").TLS.Verify("127.0.0.1", []*x509.Certificate{issue(want).cert}); err != nil {
			t.Errorf("want the CA %s: %v", want.cert.Subject, err)
		}
	}
}

func TestPathsMayStartAtHome(t *testing.T) {
	home := t.TempDir()
	t.Setenv("HOME", home)
	t.Setenv("USERPROFILE", home)
	mustDo(os.WriteFile(filepath.Join(home, "ca.pem"), []byte(rootCA.certPEM()), 0o600))
	mustDo(os.WriteFile(filepath.Join(home, "kcat.conf"), []byte("ssl.ca.location=~/ca.pem"), 0o600))
	allConnect(t, setup{Args: "--command-config=~/kcat.conf"}.Settings(t, startBroker(t, kfake.TLS(brokerCert.serverTLS()))))
}

func TestKeyIsChosenByTheBrokersCAs(t *testing.T) {
	testwait.Parallel(t)
	jks := keystore.New()
	for alias, p := range map[string]*identity{"a": issue(otherCA), "b": issue(otherCA), "c": clientCert} {
		password := map[bool]string{true: keyPassword, false: storePassword}[alias == "a"]
		entry := keystore.PrivateKeyEntry{PrivateKey: p.keyDER(), CertificateChain: []keystore.Certificate{p.jksCert(), p.issuer.jksCert()}}
		mustDo(jks.SetPrivateKeyEntry(alias, entry, []byte(password)))
	}
	user := trusting("--cert {dir}/store -X ssl.keystore.password=" + storePassword)
	user.Files["store"] = jksText(jks)
	allConnect(t, user.Settings(t, startBroker(t, kfake.TLS(mutualTLS(tls.VersionTLS13)))))
}

func TestRevocationLists(t *testing.T) {
	testwait.Parallel(t)
	broker := startBroker(t, kfake.TLS(brokerCert.serverTLS()))
	with := func(lists string) connect.Settings {
		user := trusting("")
		user.Config, user.Files["crl.pem"] = "ssl.crl.location=crl.pem", lists
		return user.Settings(t, broker)
	}
	allConnect(t, with(otherCA.revocationListPEM(time.Hour, brokerCert)+rootCA.revocationListPEM(time.Hour, clientCert)))
	allFail(t, with(rootCA.revocationListPEM(time.Hour, brokerCert)), "its certificate is revoked")
	allFail(t, with(rootCA.revocationListPEM(-time.Minute, clientCert)), "no current revocation list")
	allFail(t, with(otherCA.revocationListPEM(time.Hour, clientCert)), "no current revocation list")
}

func TestVersionsAndCipherSuites(t *testing.T) {
	testwait.Parallel(t)
	config := brokerCert.serverTLS()
	config.MaxVersion, config.CipherSuites = tls.VersionTLS12, []uint16{tls.TLS_ECDHE_ECDSA_WITH_AES_128_GCM_SHA256}
	old, current := startBroker(t, kfake.TLS(config)), startBroker(t, kfake.TLS(brokerCert.serverTLS()))
	for line, allowsOld := range map[string]bool{
		"ssl.enabled.protocols=TLSv1.2,TLSv1.3":                                            true,
		"ssl.enabled.protocols=TLSv1.3":                                                    false,
		"ssl.cipher.suites=TLS_AES_256_GCM_SHA384,TLS_ECDHE_ECDSA_WITH_AES_128_GCM_SHA256": true,
		"ssl.cipher.suites=ECDHE-ECDSA-AES128-GCM-SHA256:!aNULL":                           true,
		"ssl.cipher.suites=TLS_ECDHE_ECDSA_WITH_AES_256_GCM_SHA384":                        false,
		"ssl.cipher.suites=HIGH":                                                           false,
	} {
		user := trusting("")
		user.Config = line
		allConnect(t, user.Settings(t, current))
		if allowsOld {
			allConnect(t, user.Settings(t, old))
		} else {
			allFail(t, user.Settings(t, old), "ssl.cipher.suites", "ssl.enabled.protocols")
		}
	}
}

func TestSystemCAsDoNotStandInForAJavaClass(t *testing.T) {
	testwait.Parallel(t)
	const config = "security.protocol=SSL\nssl.engine.factory.class=com.example.Pinned"
	_, err := setup{Config: config}.Load(t, "-b", "127.0.0.1")
	wantMessage(t, err, "ssl.engine.factory.class", "--ca")
	user := trusting("")
	user.Config = config
	user.Settings(t, "127.0.0.1")
}
