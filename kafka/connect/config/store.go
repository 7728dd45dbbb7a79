package config

import (
	"bytes"
	"cmp"
	"crypto"
	"crypto/x509"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pavlo-v-chernykh/keystore-go/v4"
	"software.sslmate.com/src/go-pkcs12"
)

// store is what a PEM, JKS or PKCS12 file holds.
type store struct {
	certificates []*x509.Certificate
	keys         []crypto.PrivateKey // only JKS can have several
}

// passwords says how to open a store.
type passwords struct {
	store            string
	storeKey         string // the config key to name when store is wrong
	key              string
	certificatesOnly bool // leave any private key locked
}

func (p passwords) wrongForStore() error {
	if p.store == "" {
		return fmt.Errorf("it needs a password: set %s", p.storeKey)
	}
	return fmt.Errorf("wrong password: check %s", p.storeKey)
}

var (
	errKeyPassword = errors.New("wrong password for the private key: check ssl.key.password")

	jksMagic   = []byte{0xfe, 0xed, 0xfe, 0xed}
	jceksMagic = []byte{0xce, 0xce, 0xce, 0xce}
)

// parseStore goes by content, not by the declared type: keytool has long
// written PKCS12 into files called .jks, and Java reads those.
func parseStore(data []byte, p passwords) (store, error) {
	if bytes.HasPrefix(data, jksMagic) {
		return parseJKS(data, p)
	}
	if bytes.HasPrefix(data, jceksMagic) {
		return store{}, errors.New("JCEKS is not supported: convert it with keytool -importkeystore -deststoretype PKCS12")
	}
	if text := decodeText(data); strings.Contains(text, pemStart) {
		return parsePEM(text, p)
	}
	if certificates, err := x509.ParseCertificates(data); err == nil {
		return store{certificates: certificates}, nil
	}
	return parsePKCS12(data, p)
}

func parsePKCS12(data []byte, p passwords) (store, error) {
	certificates, err := pkcs12.DecodeTrustStore(data, p.store)
	if err == nil {
		return store{certificates: certificates}, nil
	}
	key, leaf, others, err := pkcs12.DecodeChain(data, p.store)
	switch {
	case err == nil:
		return store{certificates: append(others, leaf), keys: []crypto.PrivateKey{key}}, nil
	case errors.Is(err, pkcs12.ErrIncorrectPassword):
		return store{}, p.wrongForStore()
	case strings.Contains(err.Error(), "error reading P12 data"):
		return store{}, errors.New("not a PEM, JKS or PKCS12 store")
	case strings.Contains(err.Error(), "private key missing"):
		return store{}, errors.New("it holds no key, and no certificate marked as trusted: " +
			"use the PEM file, or import it with keytool -importcert")
	}
	return store{}, fmt.Errorf("%w: convert the store to PEM", err)
}

func parseJKS(data []byte, p passwords) (store, error) {
	jks := keystore.New(keystore.WithOrderedAliases(), keystore.WithCaseExactAliases())
	if err := jks.Load(bytes.NewReader(data), []byte(p.store)); err != nil {
		// The digest is checked after every entry is read. Like Java, do
		// without it when there is no password.
		if !strings.Contains(err.Error(), "invalid digest") {
			return store{}, errors.New("the JKS store is damaged or cut short")
		}
		if p.store != "" {
			return store{}, p.wrongForStore()
		}
	}
	var s store
	var keyErr error
	for _, alias := range jks.Aliases() {
		encoded, err := jks.GetPrivateKeyEntryCertificateChain(alias)
		if trusted, notTrusted := jks.GetTrustedCertificateEntry(alias); notTrusted == nil {
			encoded = []keystore.Certificate{trusted.Certificate}
		} else if err == nil && !p.certificatesOnly {
			if key, err := openJKSKey(jks, alias, p.key); err == nil {
				s.keys = append(s.keys, key)
			} else {
				keyErr = cmp.Or(keyErr, err)
			}
		}
		for _, certificate := range encoded {
			s.add(certificate.Content)
		}
	}
	if len(s.keys) == 0 {
		return s, keyErr
	}
	return s, nil // a key under another password is some other client's
}

func openJKSKey(jks keystore.KeyStore, alias, password string) (crypto.PrivateKey, error) {
	entry, err := jks.GetPrivateKeyEntry(alias, []byte(password))
	if err != nil {
		return nil, errKeyPassword
	}
	return parseKey(entry.PrivateKey)
}

// add skips what Go cannot parse, so that one odd CA does not spoil a bundle.
func (s *store) add(der []byte) {
	if certificate, err := x509.ParseCertificate(der); err == nil {
		s.certificates = append(s.certificates, certificate)
	}
}

func parseKey(der []byte) (crypto.PrivateKey, error) {
	if key, err := x509.ParsePKCS8PrivateKey(der); err == nil {
		return key, nil
	}
	if key, err := x509.ParsePKCS1PrivateKey(der); err == nil {
		return key, nil
	}
	if key, err := x509.ParseECPrivateKey(der); err == nil {
		return key, nil
	}
	return nil, errors.New("the private key is damaged, or is not RSA, ECDSA or Ed25519")
}

// chain returns the key's certificate followed by its issuers. A key store
// often holds other certificates too, in any order.
func (s store) chain(key crypto.PrivateKey) [][]byte {
	signer, ok := key.(crypto.Signer)
	if !ok {
		return nil
	}
	rest := slices.Clone(s.certificates)
	i := slices.IndexFunc(rest, func(c *x509.Certificate) bool {
		public, ok := c.PublicKey.(interface{ Equal(crypto.PublicKey) bool })
		return ok && public.Equal(signer.Public())
	})
	var chain [][]byte
	for i >= 0 {
		last := rest[i]
		chain = append(chain, last.Raw)
		rest = slices.DeleteFunc(rest, last.Equal)
		i = slices.IndexFunc(rest, func(c *x509.Certificate) bool { return bytes.Equal(c.RawSubject, last.RawIssuer) })
	}
	return chain
}

// open reads the store that v names or holds.
func (v value) open(p passwords) (store, error) {
	data := []byte(v.text)
	if !v.inline {
		if strings.Contains(v.text, pemStart) {
			return store{}, fmt.Errorf("%s takes the path of a file, not PEM text", v.name)
		}
		var err error
		if data, err = readFile(v.path()); err != nil {
			if errors.Is(err, fs.ErrNotExist) && v.dir != "" && !filepath.IsAbs(v.path()) {
				err = errors.New("no such file beside the config file or in the working directory")
			}
			return store{}, v.wrapError(err)
		}
	}
	s, err := parseStore(data, p)
	if err != nil {
		return store{}, v.wrapError(err)
	}
	return s, nil
}
