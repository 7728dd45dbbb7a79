package connect_test

import (
	"bytes"
	"crypto/cipher"
	"crypto/des"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/pbkdf2"
	"crypto/rand"
	"crypto/sha1"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/asn1"
	"encoding/pem"
	"math/big"
	"net"
	"time"

	"github.com/pavlo-v-chernykh/keystore-go/v4"
	"software.sslmate.com/src/go-pkcs12"
)

const (
	storePassword = "store-" + hush
	keyPassword   = "key-" + hush
)

var (
	rootCA       = issue(nil, asCA("root"))
	otherCA      = issue(nil, asCA("other"))
	intermediate = issue(rootCA, asCA("intermediate"))
	brokerCert   = issue(rootCA)
	// The broker trusts only the root, so a client must send its whole chain.
	clientCert = issue(intermediate)
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func mustDo(err error) { must(0, err) }

type identity struct {
	cert   *x509.Certificate
	key    *ecdsa.PrivateKey
	issuer *identity
}

func asCA(name string) func(*x509.Certificate) {
	return func(c *x509.Certificate) {
		c.Subject.CommonName, c.IsCA, c.BasicConstraintsValid, c.IPAddresses = name, true, true, nil
		c.KeyUsage = x509.KeyUsageCertSign | x509.KeyUsageCRLSign
	}
}

// issue makes a certificate for 127.0.0.1, self-signed if issuer is nil.
func issue(issuer *identity, edits ...func(*x509.Certificate)) *identity {
	template := &x509.Certificate{
		NotBefore:   time.Now().Add(-time.Hour),
		NotAfter:    time.Now().Add(time.Hour),
		IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)},
	}
	for _, edit := range edits {
		edit(template)
	}
	p := &identity{cert: template, key: must(ecdsa.GenerateKey(elliptic.P256(), rand.Reader)), issuer: issuer}
	if issuer == nil {
		issuer = p
	}
	p.cert = must(x509.ParseCertificate(must(x509.CreateCertificate(rand.Reader, template, issuer.cert, p.key.Public(), issuer.key))))
	return p
}

func (p *identity) serverTLS() *tls.Config {
	return &tls.Config{Certificates: []tls.Certificate{{Certificate: [][]byte{p.cert.Raw}, PrivateKey: p.key}}}
}

func mutualTLS(maxVersion uint16) *tls.Config {
	config := brokerCert.serverTLS()
	config.ClientAuth, config.ClientCAs, config.MaxVersion = tls.RequireAndVerifyClientCert, x509.NewCertPool(), maxVersion
	config.ClientCAs.AddCert(rootCA.cert)
	return config
}

func pemText(kind string, der []byte) string {
	return string(pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: der}))
}

func (p *identity) certPEM() string  { return pemText("CERTIFICATE", p.cert.Raw) }
func (p *identity) chainPEM() string { return p.certPEM() + p.issuer.certPEM() }
func (p *identity) keyDER() []byte   { return must(x509.MarshalPKCS8PrivateKey(p.key)) }
func (p *identity) keyPEM() string   { return pemText("PRIVATE KEY", p.keyDER()) }

func (p *identity) keyStoreP12(encoder *pkcs12.Encoder, password string) string {
	return string(must(encoder.Encode(p.key, p.cert, []*x509.Certificate{otherCA.cert, p.issuer.cert}, password)))
}

func (p *identity) trustStoreP12() string {
	return string(must(pkcs12.Modern2023.EncodeTrustStore([]*x509.Certificate{otherCA.cert, p.cert}, storePassword)))
}

func (p *identity) jksCert() keystore.Certificate {
	return keystore.Certificate{Type: "X509", Content: p.cert.Raw}
}

func jksText(jks keystore.KeyStore) string {
	var out bytes.Buffer
	mustDo(jks.Store(&out, []byte(storePassword)))
	return out.String()
}

func (p *identity) trustStoreJKS() string {
	jks := keystore.New()
	mustDo(jks.SetTrustedCertificateEntry("ca", keystore.TrustedCertificateEntry{Certificate: p.jksCert()}))
	return jksText(jks)
}

// keyStoreJKS also holds the root, as Kafka's instructions have it.
func (p *identity) keyStoreJKS(password string) string {
	jks := keystore.New()
	mustDo(jks.SetTrustedCertificateEntry("caroot", keystore.TrustedCertificateEntry{Certificate: rootCA.jksCert()}))
	entry := keystore.PrivateKeyEntry{PrivateKey: p.keyDER(), CertificateChain: []keystore.Certificate{p.jksCert(), p.issuer.jksCert()}}
	mustDo(jks.SetPrivateKeyEntry("me", entry, []byte(password)))
	return jksText(jks)
}

// encryptedKeyPEM cuts the key bag out of a PKCS12 store, so that the
// encryption is another implementation's.
func (p *identity) encryptedKeyPEM(encoder *pkcs12.Encoder) string {
	bagType := must(asn1.Marshal(asn1.ObjectIdentifier{1, 2, 840, 113549, 1, 12, 10, 1, 2}))
	_, rest, _ := bytes.Cut([]byte(p.keyStoreP12(encoder, keyPassword)), bagType)
	var bag asn1.RawValue
	must(asn1.Unmarshal(rest, &bag))
	return pemText("ENCRYPTED PRIVATE KEY", bag.Bytes)
}

// tripleDESKeyPEM is PBES2 as openssl req writes it, with the default hash.
func (p *identity) tripleDESKeyPEM(iterations int) string {
	algorithm := func(parameters any, oid ...int) pkix.AlgorithmIdentifier {
		return pkix.AlgorithmIdentifier{Algorithm: oid, Parameters: asn1.RawValue{FullBytes: must(asn1.Marshal(parameters))}}
	}
	salt, iv, data := []byte("saltsalt"), []byte("12345678"), p.keyDER()
	padding := des.BlockSize - len(data)%des.BlockSize
	data = append(data, bytes.Repeat([]byte{byte(padding)}, padding)...)
	block := must(des.NewTripleDESCipher(must(pbkdf2.Key(sha1.New, keyPassword, salt, min(iterations, 2048), 24))))
	cipher.NewCBCEncrypter(block, iv).CryptBlocks(data, data)
	scheme := algorithm([]any{
		algorithm([]any{salt, iterations}, 1, 2, 840, 113549, 1, 5, 12),
		algorithm(iv, 1, 2, 840, 113549, 3, 7),
	}, 1, 2, 840, 113549, 1, 5, 13)
	return pemText("ENCRYPTED PRIVATE KEY", must(asn1.Marshal([]any{scheme, data})))
}

func (p *identity) traditionalKeyPEM() string {
	//nolint:staticcheck // the format under test
	block := must(x509.EncryptPEMBlock(rand.Reader, "EC PRIVATE KEY", must(x509.MarshalECPrivateKey(p.key)), []byte(keyPassword), x509.PEMCipherAES128))
	return string(pem.EncodeToMemory(block))
}

func forHost(name string) func(*x509.Certificate) {
	return func(c *x509.Certificate) { c.IPAddresses, c.DNSNames = nil, []string{name} }
}

func (p *identity) revocationListPEM(lasts time.Duration, revoked *identity) string {
	list := &x509.RevocationList{
		Number: big.NewInt(1), ThisUpdate: time.Now().Add(-time.Hour), NextUpdate: time.Now().Add(lasts),
		RevokedCertificateEntries: []x509.RevocationListEntry{{SerialNumber: revoked.cert.SerialNumber, RevocationTime: time.Now()}},
	}
	return pemText("X509 CRL", must(x509.CreateRevocationList(rand.Reader, list, p.cert, p.key)))
}
