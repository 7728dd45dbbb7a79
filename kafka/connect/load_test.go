package connect

import (
	"crypto/x509"
	"fmt"
	"os"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

// summary is the settings in a line, with the secret.
func summary(s Settings) string {
	text := strings.Join(s.Brokers, ",")
	if s.tls != nil {
		text += " TLS"
	}
	if s.login != nil && s.login.password == nil {
		text += " " + s.login.mechanism
	} else if s.login != nil {
		text += fmt.Sprintf(" %s %s:%s", s.login.mechanism, s.login.username, s.login.password())
	}
	return text + " as " + s.ClientID()
}

const javaFile = `# Staging
! An old comment
bootstrap.servers = SASL_SSL://one:9093, SASL_SSL://two:9093
security.protocol = SASL_SSL
sasl.mechanism: SCRAM-SHA-512
sasl.jaas.config = org.apache.kafka.common.security.scram.ScramLoginModule required \
    username="reader" \
    password='a;b=${c}\\\\\u00e4';
client.id=dashboard
acks = all
`

const kcatFile = `# Staging
metadata.broker.list=one:9093,two:9093
security.protocol=sasl_ssl
sasl.mechanisms=SCRAM-SHA-512
sasl.username=reader
sasl.password=a;b=${c}\ä
client.id=dashboard
topic.auto.offset.reset=C:\users\
`

func TestFilesAsPeopleSaveThem(t *testing.T) {
	t.Parallel()
	replace := func(pairs ...string) func(string) string { return strings.NewReplacer(pairs...).Replace }
	for name, save := range map[string]func(string) string{
		"clean":           replace(),
		"CRLF":            replace("\n", "\r\n"),
		"CR":              replace("\n", "\r"),
		"trailing blanks": replace("\n", " \t\u00a0\n"),
		"indented":        replace("\n", "\n\t "),
		"blank lines":     replace("\ns", "\n\n \ns"),
		"letter case":     replace("security.protocol", "Security.Protocol", "sasl.", "SASL.", "SCRAM-SHA", "scram-sha", "username", "userName"),
		"no last newline": strings.TrimSpace,
		"BOM":             func(s string) string { return "\ufeff" + s },
		"Latin-1 comment": func(s string) string { return "# caf\xe9\n" + s },
		"key set twice":   func(s string) string { return "client.id=old\n" + s },
		"blank twin": func(s string) string {
			return s + "metadata.broker.list=x\nbootstrap.servers=one:9093,two:9093\nmetadata.broker.list=\n"
		},
		"UTF-16": func(s string) string {
			return must(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(s))
		},
	} {
		for _, file := range []string{javaFile, kcatFile} {
			s, err := setup{config: save(file)}.load(t)
			if got, want := summary(s), `one:9093,two:9093 TLS SCRAM-SHA-512 reader:a;b=${c}\ä as dashboard`; err != nil || got != want {
				t.Errorf("%s: got %q, %v; want %q from\n%s", name, got, err, want, file)
			}
		}
	}
}

func TestLoad(t *testing.T) {
	t.Parallel()
	const base = "bootstrap.servers=file\nsecurity.protocol=PLAINTEXT\nclient.id=file\n"
	env := texts{"PARTISCOPE_BOOTSTRAP_SERVER": "env", "PARTISCOPE_CLIENT_ID": "env"}
	password := texts{"PARTISCOPE_PASSWORD": "p"}
	for _, c := range []struct {
		user setup
		want string
	}{
		{setup{args: "-b a,b:1, -b a:9092 -b [::1] -b ::2 -b [::3]:4"}, "a:9092,b:1,[::1]:9092,[::2]:9092,[::3]:4 as partiscope"},
		{setup{args: "-b ssl://a:1"}, "a:1 TLS as partiscope"},
		{setup{args: "-b INTERNAL://a:1"}, "a:1 as partiscope"},
		{setup{config: base}, "file:9092 as file"},
		{setup{config: base, env: env}, "env:9092 as env"},
		{setup{config: base, env: env, args: "-X bootstrap.servers=x -X client.id=x"}, "x:9092 as x"},
		{setup{config: base, env: env, args: "-b flag -X bootstrap.servers=x -X client.id="}, "flag:9092 as partiscope"},
		{setup{files: texts{"f": base}, env: texts{"PARTISCOPE_COMMAND_CONFIG": "{dir}/f"}}, "file:9092 as file"},
		{setup{files: texts{"kcat.conf": `client.id=a\tb`}, args: "-b a -F {dir}/kcat.conf"}, `a:9092 as a\tb`},
		{setup{config: base, args: "--tls"}, "file:9092 TLS as file"},
		{setup{config: base, env: texts{"PARTISCOPE_TLS": "1"}}, "file:9092 TLS as file"},
		{setup{config: base, env: password}, "file:9092 as file"},
		{setup{config: base, env: password, args: "--username u"}, "file:9092 PLAIN u:p as file"},
		{setup{config: base + "sasl.mechanism=GSSAPI\nssl.truststore.location=unused"}, "file:9092 as file"},
		{setup{config: javaFile, env: password, args: "-b a"}, "a:9092 TLS SCRAM-SHA-512 reader:p as dashboard"},
		{setup{config: javaFile, args: "-b a -X security.protocol=ssl"}, "a:9092 TLS as dashboard"},
		{setup{config: "ssl.ca.location=probe", args: "-b a"}, "a:9092 TLS as partiscope"},
	} {
		if s, err := c.user.load(t); err != nil || summary(s) != c.want {
			t.Errorf("%+v: got %q, %v; want %q", c.user, summary(s), err, c.want)
		}
	}
}

func TestLoadErrors(t *testing.T) {
	t.Parallel()
	const sasl = "bootstrap.servers=a\nsecurity.protocol=SASL_SSL\n"
	const oauth = sasl + "sasl.mechanism=OAUTHBEARER\n"
	const tokenURL = "sasl.oauthbearer.token.endpoint.url="
	for _, c := range []struct {
		user setup
		want string
	}{
		{setup{}, "pass -b"},
		{setup{config: "acks=all"}, "pass -b"},
		{setup{args: "-b a:0"}, `"a:0"`},
		{setup{args: "-b a:99999"}, "1 to 65535"},
		{setup{args: "-b :9092"}, "HOST:PORT"},
		{setup{args: "-b a:1;b:2"}, "HOST:PORT"},
		{setup{args: "-b a\x1b[2J"}, "HOST:PORT"},
		{setup{args: "-b user:hush@a:1"}, "malformed"},
		{setup{args: "-b SSL://a,PLAINTEXT://b"}, "mixes the listeners"},
		{setup{args: "-X hush"}, "KEY=VALUE"},
		{setup{args: "-X sasl.pasword=hush"}, `"sasl.pasword" is not a connection key`},
		{setup{args: "-F {dir}/none"}, "none: " + noFile},
		{setup{args: "-F {dir}"}, isFolder},
		{setup{args: "-b a", env: texts{"PARTISCOPE_TLS": "maybe"}}, `PARTISCOPE_TLS is "maybe"`},
		{setup{config: strings.Repeat("#", maxFileSize+1)}, "limit of 1 MiB"},
		{setup{config: rootCA.trustStoreJKS()}, "not a file of key=value lines"},
		{setup{config: "sasl.username=u\nhush"}, "line 2 is not key=value"},
		{setup{config: "acks=all\n=hush"}, "line 2 is not key=value"},
		{setup{config: "acks=all\nssl.key.password=hush\\user"}, "line 2"},
		{setup{config: "sasl.password=hush\xe4"}, "not valid UTF-8: save the file as UTF-8"},
		{setup{config: "ssl.key.password=hush\xe4"}, `such as \u00e4 for ä, which Java reads too`},
		{setup{config: "bootstrap.servers=a,\\\nssl.key.password=hush"}, "malformed"},
		{setup{config: "bootstrap.servers=a:1 # staging"}, "no comment after it"},
		{setup{config: `security.protocol="SSL"`}, "with no quotes"},
		{setup{config: "security.protocol=TLS"}, `is "TLS": use PLAINTEXT, SSL`},
		{setup{config: "security.protocol=SSL ssl.key.password=hush"}, "malformed"},
		{setup{config: "security.protocol=SSL\nssl.endpoint.identification.algorithm=off"}, "use https, none"},
		{setup{config: "ssl.ca.location=none.pem"}, "beside the config file or in the working directory"},
		{setup{config: sasl}, "no mechanism or user name means Kerberos"},
		{setup{config: sasl + "sasl.mechanism=SCRAM-SHA-1"}, `"SCRAM-SHA-1"`},
		{setup{config: sasl + "sasl.jaas.config=ScramLoginModule required username=u password=hush;"}, "needs sasl.mechanism"},
		{setup{config: sasl + "sasl.jaas.config=PlainLoginModule required\nusername=u\npassword=hush;"}, `breaks off at line 3, and line 4 goes on with it: end each of its lines but the last with \`},
		{setup{config: sasl + "sasl.jaas.config=PlainLoginModule required;"}, "needs a user name"},
		{setup{config: sasl + "sasl.jaas.config=PlainLoginModule required password='hush"}, "client.properties: a quote is not closed"},
		{setup{args: "-b a --username u"}, "PARTISCOPE_PASSWORD"},
		{setup{config: oauth}, "needs sasl.oauthbearer.token.endpoint.url"},
		{setup{config: oauth + tokenURL + "file:///hush"}, "must be an https://"},
		{setup{config: oauth + tokenURL + "https://127.0.0.1"}, "client id and secret"},
	} {
		_, err := c.user.load(t)
		wantMessage(t, err, c.want)
	}
}

func TestRelativeStorePaths(t *testing.T) {
	t.Chdir(t.TempDir())
	mustDo(os.WriteFile("ca.pem", []byte(otherCA.certPEM()), 0o600))
	for want, user := range map[*party]setup{
		rootCA:  {config: "ssl.ca.location=ca.pem", files: texts{"ca.pem": rootCA.certPEM()}},
		otherCA: {config: "ssl.ca.location=ca.pem"},
	} {
		if err := user.settings(t, "a").tls.verify("127.0.0.1", []*x509.Certificate{issue(want).cert}); err != nil {
			t.Errorf("want the CA %s: %v", want.cert.Subject, err)
		}
	}
}

func TestGiven(t *testing.T) {
	t.Parallel()
	if o := parseFlags(t); o.Given() {
		t.Error("given with no flags")
	}
	if o := parseFlags(t, "--debug-log=f", "--request-timeout=1s"); o.Given() {
		t.Error("flags that name no cluster count")
	}
	for _, arg := range strings.Fields("-ba -b= -Ff -Xa=b --tls --ca=f --cert=f --key=f --sasl-mechanism=PLAIN --username=u --keytab=f --aws-profile=p --proxy=p --map-address=a=b") {
		if o := parseFlags(t, arg); !o.Given() {
			t.Errorf("%s does not count", arg)
		}
	}
}

func TestPrintingShowsNoSecret(t *testing.T) {
	t.Parallel()
	o := parseFlags(t, "-b", "a", "--username", "u", "-X", "sasl.password="+hush, "-X", "ssl.certificate.pem="+clientCert.chainPEM()+clientCert.keyPEM())
	s := must(Load(o, func(string) string { return "" }))
	withToken := kcatOAuth("https://user:"+hush+"@127.0.0.1/?"+hush, "").settings(t, "a")
	// fmt calls no method on an unexported field, and follows pointers under a wrong verb.
	nested := struct{ o, s, withToken any }{o, s, withToken}
	for _, verb := range []string{"%v", "%+v", "%#v", "%s", "%q"} {
		for _, v := range []any{o, &o, s, &s, *s.tls, withToken, *withToken.login, nested} {
			if text := fmt.Sprintf(verb, v); strings.Contains(text, hush) || strings.Contains(text, "PRIVATE") || strings.Contains(text, "ecdsa") {
				t.Errorf("%s of %T shows a secret: %s", verb, v, text)
			}
		}
	}
}
