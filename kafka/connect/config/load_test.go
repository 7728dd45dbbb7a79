package config_test

import (
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"partiscope/kafka/connect/config/configtest"
)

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
			s, err := setup{Config: save(file)}.Load(t)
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
		{setup{Args: "-b a,b:1, -b a:9092 -b [::1] -b ::2 -b [::3]:4"}, "a:9092,b:1,[::1]:9092,[::2]:9092,[::3]:4 as partiscope"},
		{setup{Args: "-b ssl://a:1"}, "a:1 TLS as partiscope"},
		{setup{Args: "-b INTERNAL://a:1"}, "a:1 as partiscope"},
		{setup{Config: "security.protocol=PLAINTEXT", Args: "-b SSL://a:1"}, "a:1 TLS as partiscope"},
		{setup{Config: "security.protocol=PLAINTEXT\nbootstrap.servers=SSL://a:1"}, "a:1 as partiscope"},
		{setup{Config: "bootstrap.servers=SASL_SSL://a:1\nsasl.username=u", Env: password, Args: "-b b"}, "b:9092 TLS PLAIN u:p as partiscope"},
		{setup{Config: "bootstrap.servers=SSL://a:1", Args: "-b PLAINTEXT://b"}, "b:9092 as partiscope"},
		{setup{Config: base}, "file:9092 as file"},
		{setup{Config: base, Env: env}, "env:9092 as env"},
		{setup{Config: base, Env: env, Args: "-X bootstrap.servers=x -X client.id=x"}, "x:9092 as x"},
		{setup{Config: base, Env: env, Args: "-b flag -X bootstrap.servers=x -X client.id="}, "flag:9092 as partiscope"},
		{setup{Files: texts{"f": base}, Env: texts{"PARTISCOPE_COMMAND_CONFIG": "{dir}/f"}}, "file:9092 as file"},
		{setup{Files: texts{"kcat.conf": `client.id=a\tb`}, Args: "-b a -F {dir}/kcat.conf"}, `a:9092 as a\tb`},
		{setup{Config: base, Args: "--tls"}, "file:9092 TLS as file"},
		{setup{Config: base, Env: texts{"PARTISCOPE_TLS": "1"}}, "file:9092 TLS as file"},
		{setup{Config: base, Env: password}, "file:9092 as file"},
		{setup{Config: base, Env: password, Args: "--username u"}, "file:9092 PLAIN u:p as file"},
		{setup{Config: base + "sasl.mechanism=GSSAPI\nssl.truststore.location=unused"}, "file:9092 as file"},
		{setup{Config: javaFile, Env: password, Args: "-b a"}, "a:9092 TLS SCRAM-SHA-512 reader:p as dashboard"},
		{setup{Config: javaFile, Args: "-b a -X security.protocol=ssl"}, "a:9092 TLS as dashboard"},
		{setup{Config: "ssl.ca.location=probe", Args: "-b a"}, "a:9092 TLS as partiscope"},
	} {
		if s, err := c.user.Load(t); err != nil || summary(s) != c.want {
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
		{setup{Config: "acks=all"}, "pass -b"},
		{setup{Args: "-b a:0"}, `"a:0"`},
		{setup{Args: "-b a:99999"}, "1 to 65535"},
		{setup{Args: "-b :9092"}, "HOST:PORT"},
		{setup{Args: "-b a:1;b:2"}, "HOST:PORT"},
		{setup{Args: "-b a\x1b[2J"}, "HOST:PORT"},
		{setup{Args: "-b user:hush@a:1"}, "malformed"},
		{setup{Args: "-b SSL://a,PLAINTEXT://b"}, "mixes the listeners"},
		{setup{Args: "-X hush"}, "KEY=VALUE"},
		{setup{Args: "-X sasl.pasword=hush"}, `"sasl.pasword" is not a connection key`},
		{setup{Args: "-F {dir}/none"}, "none: " + noFile},
		{setup{Args: "-F {dir}"}, configtest.WhyUnreadable(".")},
		{setup{Args: "-b a", Env: texts{"PARTISCOPE_TLS": "maybe"}}, `PARTISCOPE_TLS is "maybe"`},
		{setup{Config: strings.Repeat("#", 1<<20+1)}, "limit of 1 MiB"},
		{setup{Config: "\xfe\xed\xfe\xed\x00\x00\x00\x02"}, "not a file of key=value lines"},
		{setup{Config: "sasl.username=u\nhush"}, "line 2 is not key=value"},
		{setup{Config: "acks=all\n=hush"}, "line 2 is not key=value"},
		{setup{Config: "acks=all\nssl.key.password=hush\\user"}, "line 2"},
		{setup{Config: "sasl.username=u\nsasl.password=hush\xe4"}, "not valid UTF-8: save the file as UTF-8"},
		{setup{Config: "security.protocol=SSL\nssl.key.password=hush\xe4"}, `such as \u00e4 for ä, which Java reads too`},
		{setup{Config: "bootstrap.servers=a,\\\nssl.key.password=hush"}, "malformed"},
		{setup{Config: "bootstrap.servers=a:1 # staging"}, "no comment after it"},
		{setup{Config: `security.protocol="SSL"`}, "with no quotes"},
		{setup{Config: "security.protocol=TLS"}, `is "TLS": use PLAINTEXT, SSL`},
		{setup{Config: "security.protocol=SSL ssl.key.password=hush"}, "malformed"},
		{setup{Config: "security.protocol=SSL\nssl.endpoint.identification.algorithm=off"}, "use https, none"},
		{setup{Config: "ssl.ca.location=none.pem"}, "beside the config file or in the working directory"},
		{setup{Config: sasl}, "no mechanism or user name means Kerberos"},
		{setup{Config: sasl + "sasl.mechanism=SCRAM-SHA-1"}, `"SCRAM-SHA-1"`},
		{setup{Config: sasl + "sasl.jaas.config=ScramLoginModule required username=u password=hush;"}, "needs sasl.mechanism"},
		{setup{Config: sasl + "sasl.jaas.config=PlainLoginModule required\nusername=u\npassword=hush;"}, `breaks off at line 3, and line 4 goes on with it: end each of its lines but the last with \`},
		{setup{Config: sasl + "sasl.jaas.config=PlainLoginModule required;"}, "needs a user name"},
		{setup{Config: sasl + "sasl.jaas.config=PlainLoginModule required password='hush"}, "client.properties: a quote is not closed"},
		{setup{Args: "-b a --username u"}, "PARTISCOPE_PASSWORD"},
		{setup{Config: oauth}, "needs sasl.oauthbearer.token.endpoint.url"},
		{setup{Config: oauth + tokenURL + "file:///hush"}, "must be an https://"},
		{setup{Config: oauth + tokenURL + "https://127.0.0.1"}, "client id and secret"},
	} {
		_, err := c.user.Load(t)
		wantMessage(t, err, c.want)
	}
}

func TestGiven(t *testing.T) {
	t.Parallel()
	if o := configtest.ParseFlags(t); o.Given() {
		t.Error("given with no flags")
	}
	if o := configtest.ParseFlags(t, "--debug-log=f", "--request-timeout=1s"); o.Given() {
		t.Error("flags that name no cluster count")
	}
	for _, arg := range strings.Fields("-ba -b= -Ff -Xa=b --tls --ca=f --cert=f --key=f --sasl-mechanism=PLAIN --username=u --keytab=f --aws-profile=p --proxy=p --map-address=a=b") {
		if o := configtest.ParseFlags(t, arg); !o.Given() {
			t.Errorf("%s does not count", arg)
		}
	}
}
