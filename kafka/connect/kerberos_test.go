package connect_test

import (
	"testing"
	"time"

	"github.com/jcmturner/gokrb5/v8/iana/etypeID"
	"github.com/jcmturner/gokrb5/v8/keytab"

	"partiscope/kafka/testwait"
)

// The tests with a KDC are in secure_test.go.

func krb5ConfFor(kdc string) string {
	return "[libdefaults]\ndefault_realm = A.TEST\ndns_lookup_kdc = false\n[realms]\nA.TEST = {\nkdc = " + kdc + "\n}\n"
}

func keytabOf(name string) string {
	table := keytab.New()
	mustDo(table.AddEntry(name, "A.TEST", hush, time.Now(), 1, etypeID.AES256_CTS_HMAC_SHA1_96))
	return string(must(table.Marshal()))
}

func TestKerberosMistakes(t *testing.T) {
	testwait.Parallel(t)
	conf, table := krb5ConfFor("127.0.0.1:1"), keytabOf("reader")
	const cache, keytab = "--sasl-mechanism GSSAPI", "--keytab {dir}/keytab"
	for _, c := range []struct {
		args  string
		files texts
		want  string
	}{
		{cache, nil, "needs a krb5.conf, which KRB5_CONFIG names"},
		{cache, texts{"krb5.conf": "[realms]\nA = { kdc = a }"}, "not a valid krb5.conf"},
		{cache, texts{"krb5.conf": conf}, noFile + "; run kinit"},
		{cache, texts{"krb5.conf": conf, "tickets": "\x05\x04" + hush}, "not a ticket cache"},
		{keytab, texts{"krb5.conf": conf}, "(--keytab): " + noFile},
		{keytab, texts{"krb5.conf": conf, "keytab": table[:20] + hush}, "not a keytab"},
		{keytab + " --username other", texts{"krb5.conf": conf, "keytab": table}, "no usable key for other@A.TEST (its first is for reader@A.TEST)"},
		{keytab + " --username reader", texts{"krb5.conf": "[libdefaults]\ndns_lookup_kdc=false", "keytab": table}, "add @REALM"},
	} {
		_, err := setup{Args: "-b 127.0.0.1 " + c.args, Files: c.files}.Load(t)
		wantMessage(t, err, c.want)
	}
}

func TestDeadKDC(t *testing.T) {
	testwait.Parallel(t)
	user := setup{Args: "--keytab {dir}/keytab", Files: texts{"krb5.conf": krb5ConfFor(deadAddress(t)), "keytab": keytabOf("reader")}}
	allFail(t, user.Settings(t, startBroker(t, behindGate("GSSAPI", nil))), "no KDC answers")
}
