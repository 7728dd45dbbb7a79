package config

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func TestKrb5ConfAsRedHatWritesIt(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	for name, text := range map[string]string{
		"main.txt": "includedir " + dir + "\r\n[logging]\r\n default = FILE:/x\r\n[libdefaults]\r\n dns_canonicalize_hostname = fallback\r\n" +
			" default_realm = LATER.TEST\r\n default_ccache_name = KEYRING:persistent:%{uid}\r\n[realms]\r\n B.TEST = {\r\n  kdc = 127.0.0.1:2\r\n }\r\n",
		"realm.conf":   "[libdefaults]\ndefault_realm = A.TEST\ndns_lookup_kdc = false\n[realms]\nA.TEST = {\nkdc = 127.0.0.1:1\n}\n",
		"realm.rpmnew": "[realms]\n}",
	} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	conf, err := loadKrb5Conf(value{text: filepath.Join(dir, "main.txt")}, nil)
	if err != nil {
		t.Fatal(err)
	}
	var kdcs []string
	for _, realm := range conf.Realms {
		kdcs = append(kdcs, realm.KDC...)
	}
	if d := conf.LibDefaults; d.DefaultRealm != "A.TEST" || d.DNSLookupKDC || !slices.Equal(kdcs, []string{"127.0.0.1:1", "127.0.0.1:2"}) {
		t.Errorf("the realm is %s, DNS is %v, and the KDCs are %v", d.DefaultRealm, d.DNSLookupKDC, kdcs)
	}
	if _, err = conf.withTicketCache(value{}, "", nil); !strings.Contains(fmt.Sprint(err), `type "KEYRING" cannot be read: set KRB5CCNAME=FILE:`) {
		t.Errorf("a keyring gives %v", err)
	}
}
