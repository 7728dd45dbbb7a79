package connecttest

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// What compose/secure.sh sets up.
const (
	// Password is that of the user "reader", and of each store.
	Password = "throw-away"
	// Hidden is what the listener "hidden" advertises. It never resolves.
	Hidden = "kafka.invalid:9092"
)

// Secure is the folder of the broker that compose/kafka.sh secure runs.
type Secure string

// SecureKafka skips the test if there is no such broker.
func SecureKafka(t *testing.T) Secure {
	t.Helper()
	dir := os.Getenv("PARTISCOPE_TEST_SECURE")
	if dir == "" {
		t.Skip("needs Apache Kafka and a KDC: run make test-logins")
	}
	return Secure(dir)
}

// File is the path of a store, a keytab or another of its files.
func (s Secure) File(name string) string { return filepath.Join(string(s), name) }

// Address is where the listener "mutual", "login" or "hidden" really listens.
func (s Secure) Address(t *testing.T, listener string) string {
	t.Helper()
	address, err := os.ReadFile(s.File(listener + ".address"))
	if err != nil {
		t.Fatal(err)
	}
	return strings.TrimSpace(string(address))
}
