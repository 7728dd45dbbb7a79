package config

import (
	"crypto"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"strings"
)

const pemStart = "-----BEGIN"

var pemBoundary = lazyRegexp(`\s*(-----(?:BEGIN|END) [A-Z0-9 ]+-----)\s*`)

func parsePEM(text string, p passwords) (store, error) {
	// PEM inside a config file has lost its line breaks, or has them as \n.
	rest := []byte(pemBoundary().ReplaceAllString(strings.ReplaceAll(text, `\n`, "\n"), "\n$1\n"))
	var s store
	for {
		var block *pem.Block
		block, rest = pem.Decode(rest)
		if block == nil {
			return s, nil
		}
		if block.Type == "CERTIFICATE" {
			s.add(block.Bytes)
		} else if strings.HasSuffix(block.Type, "PRIVATE KEY") && !p.certificatesOnly && len(s.keys) == 0 {
			key, err := parsePEMKey(block, p.key)
			if err != nil {
				return store{}, err
			}
			s.keys = append(s.keys, key)
		}
	}
}

func parsePEMKey(block *pem.Block, password string) (crypto.PrivateKey, error) {
	_, traditional := block.Headers["DEK-Info"]
	switch {
	case !traditional && block.Type != "ENCRYPTED PRIVATE KEY":
		return parseKey(block.Bytes)
	case password == "":
		return nil, errors.New("the private key is encrypted: set ssl.key.password")
	}
	var der []byte
	var err error
	if traditional {
		// A wrong password leaves der empty or noise, which parseKey finds.
		der, _ = x509.DecryptPEMBlock(block, []byte(password)) //nolint:staticcheck // weak, but OpenSSL wrote such keys for decades
	} else if der, err = decryptPKCS8(block.Bytes, password); err != nil {
		return nil, err
	}
	key, err := parseKey(der)
	if err != nil {
		return nil, errKeyPassword
	}
	return key, nil
}
