package config_test

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/x509"
	"encoding/pem"

	"partiscope/kafka/connect/config/configtest"
)

type (
	setup = configtest.User
	texts = map[string]string
)

const hush = configtest.Secret

var (
	wantMessage = configtest.WantMessage
	summary     = configtest.Summary
	noFile      = configtest.WhyUnreadable("absent")
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// caPEM is a certificate that nothing is signed by.
var caPEM = func() string {
	public, private, _ := ed25519.GenerateKey(nil)
	template := &x509.Certificate{}
	return string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: must(x509.CreateCertificate(rand.Reader, template, template, public, private))}))
}()
