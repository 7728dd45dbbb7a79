package config

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/des"
	"crypto/pbkdf2"
	"crypto/sha1"
	"crypto/sha256"
	"crypto/sha512"
	"crypto/x509/pkix"
	"encoding/asn1"
	"errors"
	"hash"
	"slices"

	"golang.org/x/text/encoding/unicode"
)

// The standard library cannot open an ENCRYPTED PRIVATE KEY. These are the two
// schemes in use: PBES2 is OpenSSL's default, and Java clients long took only
// the triple DES of PKCS12.
const (
	oidPBES2     = "1.2.840.113549.1.5.13"
	oidPBKDF2    = "1.2.840.113549.1.5.12"
	oidPKCS12DES = "1.2.840.113549.1.12.1.3"

	// maxIterations keeps a damaged key from stalling the start.
	maxIterations = 5_000_000
)

var pbkdf2Hashes = map[string]func() hash.Hash{
	"":                    sha1.New,
	"1.2.840.113549.2.7":  sha1.New,
	"1.2.840.113549.2.9":  sha256.New,
	"1.2.840.113549.2.11": sha512.New,
}

var pbes2Ciphers = map[string]struct {
	keySize int
	create  func([]byte) (cipher.Block, error)
}{
	"1.2.840.113549.3.7":      {24, des.NewTripleDESCipher},
	"2.16.840.1.101.3.4.1.2":  {16, aes.NewCipher},
	"2.16.840.1.101.3.4.1.22": {24, aes.NewCipher},
	"2.16.840.1.101.3.4.1.42": {32, aes.NewCipher},
}

var errKeyScheme = errors.New("the private key is damaged or its encryption is not supported: " +
	"convert it with openssl pkcs8 -topk8 -v2 aes256")

type encryptedKey struct {
	Scheme pkix.AlgorithmIdentifier
	Data   []byte
}

type pbes2Parameters struct{ Derivation, Cipher pkix.AlgorithmIdentifier }

// derivation fits the parameters of both PBKDF2 and PKCS12.
type derivation struct {
	Salt       []byte
	Iterations int
	KeySize    int                      `asn1:"optional"`
	Hash       pkix.AlgorithmIdentifier `asn1:"optional"`
}

func parseDerivation(algorithm pkix.AlgorithmIdentifier) (d derivation, ok bool) {
	ok = unmarshal(algorithm.Parameters.FullBytes, &d)
	return d, ok && len(d.Salt) > 0 && d.Iterations > 0 && d.Iterations <= maxIterations
}

func unmarshal(der []byte, into any) bool {
	_, err := asn1.Unmarshal(der, into)
	return err == nil
}

// decryptPKCS8 returns the key's DER, or noise if the password is wrong.
func decryptPKCS8(der []byte, password string) ([]byte, error) {
	var key encryptedKey
	if !unmarshal(der, &key) {
		return nil, errKeyScheme
	}
	var block cipher.Block
	var iv []byte
	err := errKeyScheme
	switch key.Scheme.Algorithm.String() {
	case oidPBES2:
		block, iv, err = pbes2Cipher(key.Scheme, password)
	case oidPKCS12DES:
		block, iv, err = pkcs12Cipher(key.Scheme, password)
	}
	if err != nil || len(iv) != block.BlockSize() || len(key.Data) == 0 || len(key.Data)%len(iv) != 0 {
		return nil, errKeyScheme
	}
	cipher.NewCBCDecrypter(block, iv).CryptBlocks(key.Data, key.Data)
	padding := int(key.Data[len(key.Data)-1])
	return key.Data[:max(len(key.Data)-padding, 0)], nil
}

func pbes2Cipher(scheme pkix.AlgorithmIdentifier, password string) (block cipher.Block, iv []byte, err error) {
	var parameters pbes2Parameters
	if !unmarshal(scheme.Parameters.FullBytes, &parameters) || parameters.Derivation.Algorithm.String() != oidPBKDF2 {
		return nil, nil, errKeyScheme
	}
	d, ok := parseDerivation(parameters.Derivation)
	newHash, kind := pbkdf2Hashes[d.Hash.Algorithm.String()], pbes2Ciphers[parameters.Cipher.Algorithm.String()]
	if !ok || newHash == nil || kind.create == nil {
		return nil, nil, errKeyScheme
	}
	key, err := pbkdf2.Key(newHash, password, d.Salt, d.Iterations, kind.keySize)
	if err != nil {
		return nil, nil, err
	}
	block, err = kind.create(key)
	return block, parameters.Cipher.Parameters.Bytes, err
}

func pkcs12Cipher(scheme pkix.AlgorithmIdentifier, password string) (block cipher.Block, iv []byte, err error) {
	d, ok := parseDerivation(scheme)
	wide, err := unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM).NewEncoder().Bytes([]byte(password + "\x00"))
	if !ok || err != nil {
		return nil, nil, errKeyScheme
	}
	const forKey, forIV = 1, 2
	block, err = des.NewTripleDESCipher(d.pkcs12(wide, forKey, 24))
	return block, d.pkcs12(wide, forIV, des.BlockSize), err
}

// pkcs12 derives size bytes as in RFC 7292, appendix B.2.
func (d derivation) pkcs12(password []byte, purpose byte, size int) []byte {
	const v = sha1.BlockSize
	fill := func(b []byte) []byte {
		n := (len(b) + v - 1) / v * v
		return slices.Repeat(b, n/len(b)+1)[:n]
	}
	input := slices.Concat(fill(d.Salt), fill(password))
	var derived []byte
	for len(derived) < size {
		sum := sha1.Sum(slices.Concat(fill([]byte{purpose}), input))
		for range d.Iterations - 1 {
			sum = sha1.Sum(sum[:])
		}
		derived = append(derived, sum[:]...)
		addend := fill(sum[:])
		for chunk := range slices.Chunk(input, v) {
			for i, carry := v-1, 1; i >= 0; i-- {
				carry += int(chunk[i]) + int(addend[i])
				chunk[i], carry = byte(carry), carry>>8
			}
		}
	}
	return derived[:size]
}
