package connect_test

import (
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"partiscope/kafka/connect/connecttest"
	"partiscope/kafka/testwait"
)

// inRealm is user on the secure broker's machine. {kafka} stands for its folder.
func inRealm(kafka connecttest.Secure, user setup) setup {
	fill := strings.NewReplacer("{kafka}", string(kafka), "{password}", connecttest.Password).Replace
	env := texts{"KRB5_CONFIG": kafka.File("krb5.conf")}
	for name, text := range user.Env {
		env[name] = fill(text)
	}
	return setup{Config: fill(user.Config), Args: fill(user.Args), Env: env, Files: maps.Clone(user.Files)}
}

func withPassword(password, args string) setup {
	return setup{Args: args, Env: texts{"PARTISCOPE_PASSWORD": password}}
}

const krb5Module = "sasl.jaas.config=com.sun.security.auth.module.Krb5LoginModule required "

func TestSecureLogins(t *testing.T) {
	kafka, read := connecttest.SecureKafka(t), startDebugLog(t)
	hidden := kafka.Address(t, "hidden")
	proxy := connecttest.Proxy(t, "", texts{connecttest.Hidden: hidden})
	for name, user := range map[string]setup{
		"PLAIN":                 withPassword("{password}", "--username reader"),
		"SCRAM-SHA-256":         withPassword("{password}", "--username reader --sasl-mechanism SCRAM-SHA-256"),
		"SCRAM-SHA-512":         {Config: "sasl.mechanism=SCRAM-SHA-512\nsasl.jaas.config=ScramLoginModule required username=reader password='{password}';"},
		"Kerberos password":     withPassword("{password}", "--username reader --sasl-mechanism GSSAPI"),
		"keytab of AES-SHA2":    {Args: "--keytab {kafka}/robot.keytab"},
		"keytab for Java":       {Config: krb5Module + `useKeyTab=true storeKey=true keyTab="{kafka}/reader.keytab" principal="reader@PARTISCOPE.TEST";`},
		"keytab for kcat":       {Config: "sasl.mechanisms=GSSAPI\nsasl.kerberos.keytab={kafka}/reader.keytab\nsasl.kerberos.principal=reader"},
		"ticket cache":          {Args: "--sasl-mechanism GSSAPI", Env: texts{"KRB5CCNAME": "FILE:{kafka}/tickets"}},
		"ticket cache for Java": {Config: krb5Module + `useTicketCache=true ticketCache="{kafka}/tickets" serviceName="kafka";`},
	} {
		t.Run(name, func(t *testing.T) {
			allConnect(t, inRealm(kafka, user).Settings(t, kafka.Address(t, "login")))
			for _, way := range []string{"--proxy socks5://" + proxy, "--map-address " + connecttest.Hidden + "=" + hidden} {
				tunnelled := user
				tunnelled.Args += " --ca {kafka}/ca.jks " + way
				allConnect(t, inRealm(kafka, tunnelled).Settings(t, connecttest.Hidden))
			}
		})
	}
	if strings.Contains(read(), connecttest.Password) {
		t.Error("the debug log has the password")
	}
}

func TestSecureClientCertificates(t *testing.T) {
	testwait.Parallel(t)
	kafka := connecttest.SecureKafka(t)
	for _, user := range []setup{
		{Args: "--ca {kafka}/ca.pem --cert {kafka}/client.pem --key {kafka}/client.key"},
		{Args: "--ca {kafka}/ca.pem --cert {kafka}/client.pem --key {kafka}/client-locked.key -X ssl.key.password={password}"},
		{Config: "ssl.truststore.location={kafka}/ca.jks\nssl.keystore.location={kafka}/client.p12\nssl.keystore.password={password}"},
	} {
		allConnect(t, inRealm(kafka, user).Settings(t, kafka.Address(t, "mutual")))
	}
}

func TestSecureFailures(t *testing.T) {
	testwait.Parallel(t)
	kafka := connecttest.SecureKafka(t)
	login, mutual := kafka.Address(t, "login"), kafka.Address(t, "mutual")
	const keytab = "--keytab {kafka}/reader.keytab "
	for want, user := range map[string]setup{
		"wrong user name or password":                        withPassword(hush, "--username reader --sasl-mechanism SCRAM-SHA-512"),
		"wrong Kerberos password for reader@PARTISCOPE.TEST": withPassword(hush, "--username reader --sasl-mechanism GSSAPI"),
		"the KDC does not know Reader@":                      withPassword(hush, "--username Reader --sasl-mechanism GSSAPI"),
		"does not accept the keytab's key":                   {Args: "--keytab {kafka}/stale.keytab"},
		"does not know the service other/localhost":          {Args: keytab + "-X sasl.kerberos.service.name=other"},
	} {
		allFail(t, inRealm(kafka, user).Settings(t, login), want)
	}
	// A ticket for kafka/kafka.invalid, shown to kafka/localhost.
	misled := setup{Args: keytab + "--map-address " + connecttest.Hidden + "=" + login}
	allFail(t, inRealm(kafka, misled).Settings(t, connecttest.Hidden), "rejected the Kerberos ticket")

	for _, c := range []struct{ address, args, want string }{
		{login, "", "requires SASL"},
		{login, "--ca {kafka}/ca.pem", "plaintext, not TLS"},
		{mutual, "", "expects TLS"},
		{mutual, "--tls", "unknown CA"},
		{mutual, "--ca {kafka}/ca.pem", "requires a client certificate"},
	} {
		wantMessage(t, inRealm(kafka, setup{Args: c.args}).Settings(t, c.address).Check(t.Context()), c.want)
	}
}

// asked counts the lines about the user "reader" in the KDC's log that have request.
func asked(kafka connecttest.Secure, request string) (n int) {
	for line := range strings.Lines(string(must(os.ReadFile(kafka.File("kdc.log"))))) {
		if strings.Contains(line, request) && strings.Contains(line, "reader@") {
			n++
		}
	}
	return n
}

// It is not parallel, since it counts what the KDC is asked.
func TestSecureKDCIsSpared(t *testing.T) {
	kafka := connecttest.SecureKafka(t)
	login := kafka.Address(t, "login")
	before := asked(kafka, "TGS_REQ")
	allConnect(t, inRealm(kafka, setup{Args: "--keytab {kafka}/reader.keytab"}).Settings(t, login))
	if n := asked(kafka, "TGS_REQ") - before; n != 1 {
		t.Errorf("three clients asked for %d tickets, want one", n)
	}
	before = asked(kafka, "PREAUTH_FAILED")
	allFail(t, inRealm(kafka, withPassword(hush, "--username reader --sasl-mechanism GSSAPI")).Settings(t, login), "wrong Kerberos password")
	if n := asked(kafka, "PREAUTH_FAILED") - before; n != 1 {
		t.Errorf("three clients tried a wrong password %d times, want once", n)
	}
}

func TestSecureTicketExpiresAndIsReplaced(t *testing.T) {
	kafka := connecttest.SecureKafka(t)
	cache := filepath.Join(t.TempDir(), "tickets")
	kinit := func(lifetime string) {
		if out, err := exec.Command("kinit", "-c", cache, "-l", lifetime, "-kt", kafka.File("reader.keytab"), "reader").CombinedOutput(); err != nil {
			t.Fatalf("%v: %s", err, out)
		}
	}
	kinit("1h")
	s := inRealm(kafka, setup{Args: "--sasl-mechanism GSSAPI", Env: texts{"KRB5CCNAME": cache}}).Settings(t, kafka.Address(t, "login"))
	kinit("5s")
	err := s.Check(t.Context())
	for deadline := time.Now().Add(time.Minute); err == nil && time.Now().Before(deadline); err = s.Check(t.Context()) {
		time.Sleep(200 * time.Millisecond)
	}
	wantMessage(t, s.Check(t.Context()), "it expired at", "run kinit")
	kinit("1h")
	allConnect(t, s)
}

func TestSecureRotatedKeytab(t *testing.T) {
	testwait.Parallel(t)
	kafka := connecttest.SecureKafka(t)
	path := filepath.Join(t.TempDir(), "keytab")
	install := func(name string) { mustDo(os.WriteFile(path, must(os.ReadFile(kafka.File(name))), 0o600)) }
	install("stale.keytab")
	s := inRealm(kafka, setup{Args: "--keytab " + path}).Settings(t, kafka.Address(t, "login"))
	allFail(t, s, "does not accept the keytab's key")
	install("robot.keytab")
	allConnect(t, s)
}
