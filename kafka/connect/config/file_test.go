package config_test

import (
	"fmt"
	"strings"
	"testing"
)

const springFile = `server.port=8080
app.user=reader
spring.kafka.bootstrap-servers=${KAFKA_BROKERS:one:9093,two:9093}
spring.kafka.producer.client-id=writer
spring.kafka.consumer.clientId=dashboard
spring.kafka.client-id=app
spring.kafka.security.protocol=SASL_SSL
spring.kafka.ssl.trust-store-location=classpath:/ca.pem
spring.kafka.properties[sasl.mechanism]=SCRAM-SHA-512
spring.kafka.properties.sasl.jaas.config=org.apache.kafka.common.security.scram.ScramLoginModule required \
  username="${app.user}" password="${KAFKA_PASSWORD:${UNSET}}";
spring.datasource.password=${NOT_OURS}
#---
spring.config.activate.on-profile=test
spring.kafka.bootstrap-servers=test
`

const springYAMLFile = `info:
  version: @project.version@
spring:
  kafka:
    bootstrap-servers:
      - one:9093
      - two:9093
    consumer:
      client-id: dashboard # a comment
    security.protocol: SASL_SSL
    ssl:
      trust-store-location: file:ca.pem
    properties:
      "[sasl.mechanism]": 'SCRAM-SHA-512'
      sasl:
        jaas:
          Config: >-
            org.apache.kafka.common.security.scram.ScramLoginModule required
            username="reader" password="${KAFKA_PASSWORD}";
---
spring:
  config.activate.on-profile: test
  kafka.bootstrap-servers: test
`

const providersFile = `config.providers=env, secrets,dir
config.providers.env.class=org.apache.kafka.common.config.provider.EnvVarConfigProvider
config.providers.secrets.class=org.apache.kafka.common.config.provider.FileConfigProvider
config.providers.dir.class=org.apache.kafka.common.config.provider.DirectoryConfigProvider
bootstrap.servers=one:9093,two:9093
client.id=${dir:mounted:id}
security.protocol=SASL_SSL
sasl.mechanism=SCRAM-SHA-512
sasl.jaas.config=ScramLoginModule required username="${secrets:secrets.properties:user}" password="${env:KAFKA_PASSWORD}";
group.id=${env:NOT_OURS}
`

const jaasSections = `// Staging
Client { org.apache.zookeeper.server.auth.DigestLoginModule required username="zoo" password="keeper"; };
KafkaClient {
    org.apache.kafka.common.security.scram.ScramLoginModule required
    username="reader"
    password="007";
};
`

func TestOtherProgramsFiles(t *testing.T) {
	t.Parallel()
	for name, user := range map[string]setup{
		"Spring":      {Config: springFile},
		"Spring YAML": {Config: springYAMLFile},
		"providers":   {Config: providersFile},
		"JAAS":        {Config: jaasSections, Args: "-b one:9093,two:9093 --tls --sasl-mechanism SCRAM-SHA-512 -X client.id=dashboard"},
	} {
		user.Files = texts{"ca.pem": caPEM, "secrets.properties": "user = reader\r\n", "mounted/id": "dashboard\n"}
		user.Env = texts{"KAFKA_PASSWORD": "007"}
		for _, config := range []string{user.Config, "\ufeff" + strings.ReplaceAll(user.Config, "\n", " \r\n")} {
			user.Config = config
			s, err := user.Load(t)
			if want := "one:9093,two:9093 TLS SCRAM-SHA-512 reader:007 as dashboard"; err != nil || summary(s) != want {
				t.Errorf("%s: got %q, %v", name, summary(s), err)
			} else if strings.HasPrefix(name, "Spring") && s.TLS.Roots == nil {
				t.Errorf("%s: the trust store is not used", name)
			}
		}
		if user.Env["SPRING_PROFILES_ACTIVE"] = "test"; strings.HasPrefix(name, "Spring") && user.Settings(t).Brokers[0] != "test:9092" {
			t.Errorf("%s: the active profile is not used", name)
		}
	}
}

func TestFilesThatNeedNothingResolved(t *testing.T) {
	t.Parallel()
	for config, want := range map[string]string{
		"# nothing\n":                     "a:9092 as partiscope",
		"group.id=g\nacks=all":            "a:9092 as partiscope",
		"client.id=${env:KAFKA_PASSWORD}": "a:9092 as ${env:KAFKA_PASSWORD}", // as in Java, with no config.providers
	} {
		if got := summary(setup{Config: config, Env: texts{"KAFKA_PASSWORD": hush}}.Settings(t, "a")); got != want {
			t.Errorf("%q gives %q", config, got)
		}
	}
}

func TestFileMistakes(t *testing.T) {
	t.Parallel()
	const providers = "config.providers=env,file,vault\nconfig.providers.vault.class=com.example.VaultProvider\nssl.key.password="
	const jaas = "sasl.jaas.config=PlainLoginModule required"
	var doubling strings.Builder
	for i := range 40 {
		fmt.Fprintf(&doubling, "k%d=${k%d}${k%[2]d}\n", i, i+1)
	}
	for config, want := range map[string]string{
		"kafka.security.protocol=SSL":                `such as security.protocol for "kafka.security.protocol"`,
		"KAFKA_SASL_PASSWORD=hush":                   `such as sasl.password for "KAFKA_SASL_PASSWORD"`,
		`{"brokers": ["a"], "password": "hush"}`:     "none of its keys is understood",
		"spring:\n  datasource:\n    password: hush": "none of its keys is understood",
		"hush": "none of its keys is understood",
		"KafkaServer { M required password=hush; };":                    "no whole KafkaClient section",
		providers + "${env:NOPE}":                                       `the variable "NOPE" is not set`,
		providers + "${file:none:key}":                                  "none: " + noFile,
		providers + "${file:client.properties:key}":                     `has no key "key"`,
		providers + "${vault:a:b}":                                      `provider "vault" (VaultProvider) is not supported`,
		providers + strings.Repeat("${env:SET}", 101):                   "more than 100",
		"spring.kafka.ssl.key-password=${app.name}":                     `the variable "APP_NAME" is not set`,
		doubling.String() + "k40=\nspring.kafka.ssl.key-password=${k0}": "more than 100",
		"spring.kafka.ssl.bundle=b":                                     "SSL bundle",
		"spring.kafka.security.protocol=TLS":                            "spring.kafka.security.protocol in",
		"spring:\n  kafka:\n    ssl.key-password: “hush”":               "line 3 has curly quotes",
		"spring:\n  kafka:\n    ssl.key-password: “a: hush”":            "curly quotes",
		"spring:\n  kafka:\n    client-id: \"hush":                      "line 3 is not YAML",
		"a: &a hush\nspring:\n  kafka:\n    ssl.key-password: *b":       "line 4 has a YAML alias",
		"spring:\n  a: " + strings.Repeat("[", 60000):                   "nested too deeply",
		"spring:\n" + strings.Repeat("#", 64<<10):                       "64 KiB",
		jaas + "\n  username=\"u\"\n  password=\"hush\";":               "breaks off at line 1, and line 2",
		jaas + " \\\n  username=\"u\"\n  password=\"hush\";":            "breaks off at line 2, and line 3",
		jaas + " \\\n\n  password=\"hush\";":                            "no blank line",
		"sasl.jaas.config=\n  a.PlainLoginModule required a=b;":         "breaks off at line 1",
	} {
		_, err := setup{Config: config, Args: "-b 127.0.0.1 --tls", Env: texts{"SET": "x"}}.Load(t)
		wantMessage(t, err, want)
	}
}

func TestSections(t *testing.T) {
	t.Parallel()
	const login = "security.protocol=SASL_SSL\nsasl.mechanisms=PLAIN\nsasl.username=u\nsasl.password=a\\b\n"
	for config, want := range map[string]string{
		"[default]\nbootstrap.servers=a\n" + login + "\n[consumer]\ngroup.id=g\n; a comment\n": "a:9092 TLS PLAIN u:a\\b as partiscope",
		"[consumer]\nbootstrap.servers: b:1\n[DEFAULT] # shared\nbootstrap.servers = a\n":      "b:1 as partiscope",
		"[default]\nbootstrap.servers=a\n[producer]\nbootstrap.servers=b\n" + login:            "a:9092 as partiscope",
		"[app]\nname=x\n[kafka]\nbootstrap.servers=a\n[registry]\nssl.ca.location=none\n":      "a:9092 as partiscope",
	} {
		if s, err := (setup{Config: config}).Load(t); err != nil || summary(s) != want {
			t.Errorf("%q: got %q, %v; want %q", config, summary(s), err, want)
		}
	}
	for config, want := range map[string]string{
		"[dev]\nbootstrap.servers=a\n[prod]\nbootstrap.servers=b":     "more than one section names brokers",
		"[default]\nbootstrap.servers=a\n[prod]\nbootstrap.servers=b": "the section [prod]",
		"[default]\nacks=all\n[consumer]\nhush":                       "line 4 is not key=value",
		"dev:\n  bootstrap.servers: a\nprod:\n  bootstrap.servers: b": "names brokers more than once",
	} {
		_, err := setup{Config: config}.Load(t)
		wantMessage(t, err, want)
	}
}

func TestLoginIsNotSentInTheClearPastAnUnknownKey(t *testing.T) {
	t.Parallel()
	user := setup{Config: "bootstrap.servers=a\nsecurity_protocol=SASL_SSL\nsasl.username=u\nsasl.password=hush"}
	_, err := user.Load(t)
	wantMessage(t, err, "without TLS", "security_protocol", "--tls")
	for _, user.Args = range []string{"--tls", "-X security.protocol=SASL_PLAINTEXT"} {
		user.Settings(t)
	}
	_, err = setup{Config: "bootstrap.servers=a\nsecurity.protocol=SASL_SSL\nsasl.mechanism=PLAIN\nsasl_plain_username=u"}.Load(t)
	wantMessage(t, err, "needs a user name", "sasl_plain_username")
}

func TestOtherOAuthGrantsAreRefused(t *testing.T) {
	t.Parallel()
	file := func(options, more string) setup {
		return setup{Config: "bootstrap.servers=a\nsasl.mechanism=OAUTHBEARER\n" + more + "\nsasl.jaas.config=OAuthBearerLoginModule required " +
			`oauth.token.endpoint.uri="https://127.0.0.1:1" oauth.client.id="a" oauth.client.secret="hush" ` + options + ";"}
	}
	for _, option := range strings.Fields(`oauth.password.grant.username oauth.refresh.token oauth.refresh.token.location
		oauth.access.token.location oauth.client.assertion oauth.client.assertion.location oauth.client.credentials.grant.type`) {
		user := file(option+`="hush"`, "")
		_, err := user.Load(t)
		wantMessage(t, err, option+" of sasl.jaas.config", "not supported")
		user.Args = "-X sasl.oauthbearer.grant.type=client_credentials" // as the message advises
		user.Settings(t)
	}
	const retriever = "sasl.oauthbearer.jwt.retriever.class=org.apache.kafka.common.security.oauthbearer."
	for _, line := range []string{
		"sasl.oauthbearer.grant.type=urn:ietf:params:oauth:grant-type:jwt-bearer", retriever + "JwtBearerJwtRetriever",
		"sasl.oauthbearer.metadata.authentication.type=azure_imds", "sasl.oauthbearer.assertion.file=a\nsasl.oauthbearer.grant.type=client_credentials",
	} {
		_, err := file("", line).Load(t)
		key, _, _ := strings.Cut(line, "=")
		wantMessage(t, err, key, "not supported")
	}
	file("", retriever+"ClientCredentialsJwtRetriever").Settings(t)
	file(`oauth.access.token="hush" oauth.refresh.token="hush"`, "").Settings(t)
}
