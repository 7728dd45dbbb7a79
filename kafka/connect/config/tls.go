package config

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"partiscope/kafka/connect"
)

func newTLS(vs values) (*connect.TLS, error) {
	if err := vs.check(field.isForTLS); err != nil {
		return nil, err
	}
	t := &connect.TLS{}
	switch v := vs[fieldHostCheck]; {
	case v.source == notGiven || strings.EqualFold(v.text, "https"):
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
	if engine := vs[fieldTLSEngine]; engine.isSet() && t.Roots == nil && !strings.HasSuffix(engine.text, ".DefaultSslEngineFactory") {
		return nil, fmt.Errorf("%s leaves it to a Java class which CAs to trust: name them with --ca, or take the system's with -X ssl.engine.factory.class=", engine.name)
	}
	if t.RevocationLists, err = loadRevocationLists(vs[fieldRevocationList]); err != nil {
		return nil, err
	}
	t.CipherSuites = tls12CipherSuites(vs[fieldCipherSuites])
	versions := strings.ToUpper(vs[fieldTLSVersions].text)
	listsOnlyTLS13 := strings.Contains(versions, "TLSV1.3") && !strings.Contains(versions, "TLSV1.2")
	t.RequireTLS13 = listsOnlyTLS13 || vs[fieldCipherSuites].isSet() && len(t.CipherSuites) == 0
	certificates, err := loadClientCertificates(vs)
	t.Certificates = func() []tls.Certificate { return certificates }
	return t, err
}

// cipherFiller is all that differs between Java's name for a cipher suite and OpenSSL's.
var cipherFiller = strings.NewReplacer("TLS_", "", "WITH_", "", "CBC_", "", "POLY1305_SHA256", "POLY1305", "_", "", "-", "")

// tls12CipherSuites returns the listed suites that Go has for TLS 1.2. Those of TLS 1.3
// cannot be chosen, and none of them is weak.
func tls12CipherSuites(v value) []uint16 {
	names := strings.FieldsFunc(cipherFiller.Replace(strings.ToUpper(v.text)), func(r rune) bool { return strings.ContainsRune(",: ", r) })
	var ids []uint16
	for _, suite := range tls.CipherSuites() {
		if slices.Contains(suite.SupportedVersions, tls.VersionTLS12) && slices.Contains(names, cipherFiller.Replace(suite.Name)) {
			ids = append(ids, suite.ID)
		}
	}
	return ids
}

// loadRevocationLists reads PEM, as librdkafka does.
//
//nolint:staticcheck // x509.ParseRevocationList refuses version 1, which openssl ca writes by default
func loadRevocationLists(v value) ([]*pkix.CertificateList, error) {
	if !v.isSet() {
		return nil, nil
	}
	text, err := readText(v.path())
	if err != nil {
		return nil, v.wrapError(err)
	}
	var lists []*pkix.CertificateList
	for block, rest := pem.Decode([]byte(text)); block != nil; block, rest = pem.Decode(rest) {
		if list, err := x509.ParseDERCRL(block.Bytes); err == nil {
			lists = append(lists, list)
		}
	}
	if len(lists) == 0 {
		return nil, v.wrapError(errors.New("it holds no revocation list in PEM"))
	}
	return lists, nil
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

// loadClientCertificates returns a certificate for each key in the store, or none.
func loadClientCertificates(vs values) ([]tls.Certificate, error) {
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
	if key.isSet() && (len(s.keys) == 0 || key.source >= cert.source) {
		separate, err := key.open(p)
		if err != nil {
			return nil, err
		}
		if s.keys = separate.keys; len(s.keys) == 0 {
			return nil, key.wrapError(errors.New("it holds no private key"))
		}
	}
	if len(s.keys) == 0 {
		return nil, cert.wrapError(errors.New("it holds no private key: pass --key, or set ssl.key.location"))
	}
	var certificates []tls.Certificate
	for _, private := range s.keys {
		chain := s.chain(private)
		if chain == nil {
			return nil, cert.wrapError(errors.New("the private key does not belong to the certificate"))
		}
		certificates = append(certificates, tls.Certificate{Certificate: chain, PrivateKey: private})
	}
	return certificates, nil
}
