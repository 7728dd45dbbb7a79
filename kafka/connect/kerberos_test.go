package connect_test

import (
	"encoding/binary"
	"io"
	"net"
	"os"
	"path/filepath"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jcmturner/gokrb5/v8/iana/errorcode"
	"github.com/jcmturner/gokrb5/v8/iana/etypeID"
	"github.com/jcmturner/gokrb5/v8/keytab"
	"github.com/jcmturner/gokrb5/v8/messages"
	"github.com/jcmturner/gokrb5/v8/types"

	"partiscope/kafka/connect"
	"partiscope/kafka/testwait"
)

// The tests with a real KDC are in secure_test.go.

func krb5ConfFor(kdc string) string {
	return "[libdefaults]\ndefault_realm = A.TEST\ndns_lookup_kdc = false\n[realms]\nA.TEST = {\nkdc = " + kdc + "\n}\n"
}

// readerKeytab is a keytab for reader@A.TEST.
func readerKeytab(password string) string {
	table := keytab.New()
	mustDo(table.AddEntry("reader", "A.TEST", password, time.Now(), 1, etypeID.AES256_CTS_HMAC_SHA1_96))
	return string(must(table.Marshal()))
}

func TestKerberosMistakes(t *testing.T) {
	testwait.Parallel(t)
	conf, table := krb5ConfFor("127.0.0.1:1"), readerKeytab(hush)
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
	user := setup{Args: "--keytab {dir}/keytab", Files: texts{"krb5.conf": krb5ConfFor(deadAddress(t)), "keytab": readerKeytab(hush)}}
	allFail(t, user.Settings(t, startBroker(t, behindGate("GSSAPI", nil))), "no KDC answers")
}

// refusingKDC answers every request with an error, and counts them.
func refusingKDC(t *testing.T, code int32) (address string, requests *atomic.Int32) {
	t.Helper()
	requests = &atomic.Int32{}
	return serve(t, func(conn net.Conn) {
		var size int32
		if binary.Read(conn, binary.BigEndian, &size) != nil {
			return
		}
		_, _ = io.CopyN(io.Discard, conn, int64(size))
		requests.Add(1)
		refusal := messages.NewKRBError(types.NewPrincipalName(2, "krbtgt/A.TEST"), "A.TEST", code, "")
		reply := must(refusal.Marshal())
		_, _ = conn.Write(append(binary.BigEndian.AppendUint32(nil, uint32(len(reply))), reply...))
	}), requests
}

func TestRefusedKeytabIsTriedAgainOnlyWhenItChanges(t *testing.T) {
	testwait.Parallel(t)
	broker := startBroker(t, behindGate("GSSAPI", nil))
	for code, want := range map[int32]string{
		errorcode.KDC_ERR_CLIENT_REVOKED: "locked, disabled or expired (KDC_ERR_CLIENT_REVOKED)",
		errorcode.KDC_ERR_NAME_EXP:       "locked, disabled or expired (KDC_ERR_NAME_EXP)",
		errorcode.KDC_ERR_KEY_EXPIRED:    "the password of reader@A.TEST has expired",
	} {
		kdc, requests := refusingKDC(t, code)
		path := filepath.Join(t.TempDir(), "keytab")
		save := func(text string) { mustDo(os.WriteFile(path, []byte(text), 0o600)) }
		save(readerKeytab(hush))
		s := setup{Args: "--keytab " + path, Files: texts{"krb5.conf": krb5ConfFor(kdc)}}.Settings(t, broker)
		wantRequests := func(n int32) {
			t.Helper()
			allFail(t, s, want)
			if got := requests.Load(); got != n {
				t.Errorf("%s: the KDC was asked %d times, want %d", want, got, n)
			}
			connect.EndKerberosPause(s.Login)
		}
		wantRequests(1)
		wantRequests(1)
		save("half written")
		wantRequests(1)
		save(readerKeytab("new-" + hush))
		wantRequests(2)
	}
}

func TestPassingKDCRefusalIsTriedAgain(t *testing.T) {
	testwait.Parallel(t)
	kdc, requests := refusingKDC(t, errorcode.KDC_ERR_SVC_UNAVAILABLE)
	user := setup{Args: "--keytab {dir}/keytab", Files: texts{"krb5.conf": krb5ConfFor(kdc), "keytab": readerKeytab(hush)}}
	s := user.Settings(t, startBroker(t, behindGate("GSSAPI", nil)))
	for want := range int32(2) {
		if wantMessage(t, s.Check(t.Context()), "KDC_ERR_SVC_UNAVAILABLE"); requests.Load() != want+1 {
			t.Errorf("the KDC was asked %d times, want %d", requests.Load(), want+1)
		}
		connect.EndKerberosPause(s.Login)
	}
}
