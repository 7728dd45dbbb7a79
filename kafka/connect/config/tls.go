package config

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"partiscope/kafka/connect"
)

func newTLS(vs values) (*connect.TLS, error) {
	t := &connect.TLS{}
	switch v := vs[fieldHostCheck]; {
	case v.source == nowhere || strings.EqualFold(v.text, "https"):
	case !v.isSet() || strings.EqualFold(v.text, "none"):
		t.SkipHostCheck = true
	default:
		return nil, v.invalid("https, none or an empty value")
	}
	verify, err := vs[fieldVerify].bool(true)
	if err != nil {
		return nil, err
	}
	t.SkipVerify = !verify
	if t.Roots, err = loadRoots(vs[fieldCA], vs[fieldCAPassword].text); err != nil {
		return nil, err
	}
	certificate, err := loadIdentity(vs)
	t.Certificate = func() *tls.Certificate { return certificate }
	return t, err
}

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
