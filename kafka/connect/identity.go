package connect

import (
	"bytes"
	"cmp"
	"crypto"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// loadRoots returns the CAs that v names, or nil for the system's.
func loadRoots(v value, password string) (*x509.CertPool, error) {
	// "probe" is librdkafka's word for the system's CAs.
	if !v.isSet() || v.text == "probe" {
		return nil, nil
	}
	var certificates []*x509.Certificate
	if entries, err := os.ReadDir(v.path()); err == nil {
		for _, entry := range entries {
			// As for OpenSSL, files that are not certificates may lie among them.
			file := value{text: filepath.Join(v.path(), entry.Name())}
			if info, err := os.Stat(file.text); err == nil && info.Mode().IsRegular() {
				s, _ := file.open(passwords{certificatesOnly: true})
				certificates = append(certificates, s.certificates...)
			}
		}
	} else {
		s, err := v.open(passwords{store: password, storeKey: "ssl.truststore.password", certificatesOnly: true})
		if err != nil {
			return nil, err
		}
		certificates = s.certificates
	}
	if len(certificates) == 0 {
		return nil, v.wrapError(errors.New("it holds no certificate"))
	}
	roots := x509.NewCertPool()
	for _, certificate := range certificates {
		roots.AddCert(certificate)
	}
	return roots, nil
}

// loadIdentity returns the client's certificate, or nil if it has none.
func loadIdentity(vs values) (*tls.Certificate, error) {
	cert, key := vs[fieldCert], vs[fieldKey]
	if !cert.isSet() {
		if key.isSet() {
			return nil, fmt.Errorf("%s needs its certificate: pass --cert, or set ssl.certificate.location", key.name)
		}
		return nil, nil
	}
	forStore, forKey := vs[fieldCertPassword].text, vs[fieldKeyPassword].text
	p := passwords{store: cmp.Or(forStore, forKey), storeKey: "ssl.keystore.password", key: cmp.Or(forKey, forStore)}
	s, err := cert.open(p)
	if err != nil {
		return nil, err
	}
	if len(s.certificates) == 0 {
		return nil, cert.wrapError(errors.New("it holds no certificate"))
	}
	if key.isSet() && (s.key == nil || key.source >= cert.source) {
		separate, err := key.open(p)
		if err != nil {
			return nil, err
		}
		s.key = separate.key
		if s.key == nil {
			return nil, key.wrapError(errors.New("it holds no private key"))
		}
	}
	if s.key == nil {
		return nil, cert.wrapError(errors.New("it holds no private key: pass --key, or set ssl.key.location"))
	}
	chain := s.chain()
	if chain == nil {
		return nil, cert.wrapError(errors.New("the private key does not belong to the certificate"))
	}
	return &tls.Certificate{Certificate: chain, PrivateKey: s.key}, nil
}

// chain returns the key's certificate followed by its issuers. A key store
// often holds other certificates too, in any order.
func (s store) chain() [][]byte {
	signer, ok := s.key.(crypto.Signer)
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

// path looks beside the config file first, so that a folder of settings works
// from anywhere, and then in the working directory, as Kafka's tools do.
func (v value) path() string {
	// No shell sees a path in a file, or after --flag=.
	if rest, found := strings.CutPrefix(filepath.ToSlash(v.text), "~/"); found {
		if home, err := os.UserHomeDir(); err == nil {
			return filepath.Join(home, rest)
		}
	}
	if v.dir != "" && !filepath.IsAbs(v.text) {
		beside := filepath.Join(v.dir, v.text)
		if _, err := os.Stat(beside); !errors.Is(err, fs.ErrNotExist) {
			return beside
		}
	}
	return v.text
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

// wrapError says which store err is about.
func (v value) wrapError(err error) error {
	// Past this length it is more likely an encoded store than its path.
	if v.inline || len(v.text) > 255 {
		return fmt.Errorf("%s: %w", v.name, err)
	}
	return fmt.Errorf("%s (%s): %w", v.text, v.name, err)
}
