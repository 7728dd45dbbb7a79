package config_test

import (
	"cmp"
	"fmt"
	"maps"
	"strings"
	"testing"
)

// springCase is an application, and what -F on one of its files gives.
type springCase struct {
	name string
	// yml is application.yml, which is the file for -F unless file names another.
	yml   string
	files texts
	file  string
	env   string // NAME=value, with spaces between them
	args  string
	// want is the summary without the client id, unless refusal has words of the error.
	want, refusal string
}

func (c springCase) user() setup {
	user := setup{Files: texts{}, Env: texts{}, Args: "-F {dir}/" + cmp.Or(c.file, "application.yml") + " " + c.args}
	maps.Copy(user.Files, c.files)
	if c.yml != "" {
		user.Files["application.yml"] = c.yml
	}
	for variable := range strings.FieldsSeq(c.env) {
		name, text, _ := strings.Cut(variable, "=")
		user.Env[name] = text
	}
	return user
}

func checkSpring(t *testing.T, cases []springCase) {
	t.Helper()
	t.Parallel()
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			s, err := c.user().Load(t)
			got := strings.ReplaceAll(strings.TrimSuffix(summary(s), " as partiscope"), ":9092", "")
			if c.refusal != "" {
				wantMessage(t, err, strings.Split(c.refusal, "…")...)
			} else if err != nil || got != c.want {
				t.Errorf("got %q, %v; want %q", got, err, c.want)
			}
		})
	}
}

func brokers(list string) string { return "spring.kafka.bootstrap-servers: " + list + "\n" }

// onProfile is a further document, with brokers for a profile expression.
func onProfile(expression, list string) string {
	return "---\nspring.config.activate.on-profile: " + expression + "\n" + brokers(list)
}

const (
	active    = "SPRING_PROFILES_ACTIVE="
	plainJAAS = `sasl.jaas.config: PlainLoginModule required username="u" password="p";` + "\n"
)

var threeProfiles = brokers("base") + onProfile("dev", "dev") + onProfile("prod", "prod")

func TestSpringProfileExpressions(t *testing.T) {
	var cases []springCase
	for _, c := range []struct {
		expression, profiles string
		matches              bool
	}{
		{`"!dev & !test"`, "dev", false},
		{`"!dev & !test"`, "prod", true},
		{`"prod & us"`, "prod,eu", false},
		{`"prod&eu"`, "prod,eu", true},
		{`"dev | test"`, "test", true},
		{`"prod & (eu | us)"`, "us,prod", true},
		{`"prod & (eu | us)"`, "us", false},
		{`"!(dev | test) & eu"`, "eu,test", false},
		{`"!!dev"`, "dev", true},
		{`dev, test`, "test", true},
		{`[dev, "eu & prod"]`, "eu", false},
		{`[dev, "eu & prod"]`, "eu,prod", true},
		{`Prod`, "prod", false},
		{`default`, "", true},
		{`default`, "dev", false},
		{`${REGION:eu}`, "eu", true},
	} {
		want := map[bool]string{false: "base", true: "other"}[c.matches]
		cases = append(cases, springCase{name: c.expression, yml: brokers("base") + onProfile(c.expression, "other"), env: active + c.profiles, want: want})
	}
	for _, malformed := range []string{`"a & b | c"`, `"(a"`, `"a &"`, `"a b"`, `"` + strings.Repeat("!", 500) + `a"`} {
		cases = append(cases, springCase{name: "malformed", yml: brokers("base") + onProfile(malformed, "other"), refusal: "on-profile in…not a profile expression"})
	}
	checkSpring(t, append(cases,
		springCase{name: "two regions", yml: onProfile(`"prod & eu"`, "eu") + onProfile(`"prod & us"`, "us"), env: active + "prod,eu", want: "eu"},
		springCase{name: "unquoted negation", yml: brokers("base") + onProfile("!dev", "other"), refusal: "YAML"},
		springCase{name: "malformed, with no Kafka key", yml: brokers("base") + "---\nspring.config.activate.on-profile: a & b | c\nserver.port: 1", want: "base"},
	))
}

func TestSpringChoosesProfiles(t *testing.T) {
	const legacy = "---\nspring.profiles: dev\nspring.kafka.bootstrap-servers: dev\n---\nspring.profiles: prod\nspring.kafka.bootstrap-servers: prod\n"
	const platform = "---\nspring.config.activate.on-cloud-platform: kubernetes\nspring.kafka.bootstrap-servers: pod\n"
	const lateInclude = "---\nspring.config.activate.on-profile: eu\nspring.profiles.include: prod\n"
	checkSpring(t, []springCase{
		{name: "placeholder's default", yml: "spring.profiles.active: ${APP_ENV:prod}\n" + threeProfiles, want: "prod"},
		{name: "placeholder's variable", yml: "spring.profiles.active: ${APP_ENV:prod}\n" + threeProfiles, env: "APP_ENV=dev", want: "dev"},
		{name: "placeholder unset", yml: "spring.profiles.active: ${APP_ENV}\n" + threeProfiles, refusal: `"APP_ENV" is not set…SPRING_PROFILES_ACTIVE`},
		{name: "placeholder unset, and no profile matters", yml: "spring.profiles.active: ${APP_ENV}\n" + brokers("base"), want: "base"},
		{name: "Maven's token", yml: "spring.profiles.active: @env@\n" + threeProfiles, refusal: "spring.profiles.active in…SPRING_PROFILES_ACTIVE"},
		{name: "Maven's token overridden", yml: "spring.profiles.active: @env@\n" + threeProfiles, env: active + "dev", want: "dev"},
		{name: "named in a later document", yml: threeProfiles + "---\nspring.profiles.active: dev\n", want: "dev"},
		{name: "an empty variable overrides", yml: "spring.profiles.active: prod\n" + threeProfiles, env: active, want: "base"},
		{name: "default", yml: "spring.profiles.default: dev\n" + threeProfiles, want: "dev"},
		{name: "default gives way", yml: "spring.profiles.default: prod\n" + threeProfiles, env: active + "eu", want: "base"},
		{name: "include", yml: "spring.profiles.include: [prod]\n" + threeProfiles, env: active + "eu", want: "prod"},
		{name: "include in a variable", yml: "spring.profiles.include: eu\n" + threeProfiles, env: "SPRING_PROFILES_INCLUDE=dev", want: "dev"},
		{name: "groups", yml: "spring.profiles.group:\n  live: [eu]\n  eu: prod, live\n" + threeProfiles, env: active + "live", want: "prod"},
		{name: "include inside a profile", yml: threeProfiles + lateInclude, env: active + "eu", refusal: "spring.profiles.include in…list them all"},
		{name: "include inside a profile, all listed", yml: threeProfiles + lateInclude, env: active + "eu,prod", want: "prod"},
		{name: "active inside an inactive profile", yml: threeProfiles + "spring.profiles.active: [prod]", refusal: "inside a conditional document"},
		{name: "fewer inside an inactive profile", yml: "spring.profiles.active: dev,eu\n" + threeProfiles + "spring.profiles.active: eu", refusal: "inside a conditional document"},
		{name: "spring.profiles", yml: brokers("base") + legacy, env: active + "dev", want: "dev"},
		{name: "spring.profiles in the same order", yml: legacy, env: active + "dev,prod", want: "prod"},
		{name: "spring.profiles in another order", yml: legacy, env: active + "prod,dev", refusal: "spring.profiles…version of Spring Boot"},
		{name: "another platform", yml: brokers("base") + platform, want: "base"},
		{name: "this platform", yml: brokers("base") + platform, env: "KUBERNETES_SERVICE_HOST=a KUBERNETES_SERVICE_PORT=1", want: "pod"},
		{name: "a stated platform", yml: brokers("base") + platform, env: "SPRING_MAIN_CLOUD_PLATFORM=KUBERNETES", want: "pod"},
		{name: "brokers only in an inactive profile", yml: onProfile("prod", "prod"), refusal: `no broker named…the profile "prod", which is not active`},
		{name: "an empty document", yml: brokers("base") + "---\n# nothing\n" + onProfile("prod", "prod"), env: active + "prod", want: "prod"},
	})
}

func TestSpringPropertiesDocuments(t *testing.T) {
	var cases []springCase
	for separator, splits := range map[string]bool{
		"#---": true, "!---": true, "# a comment\n\n#---\n": true, "! a comment\n#---": true, "#---\n#---": true,
		" #---": false, "#----": false, "# a comment\n#---": false, "#---\n\n# a comment": false,
	} {
		text := "spring.kafka.bootstrap-servers=base\n" + separator + "\nspring.config.activate.on-profile=prod\nspring.kafka.bootstrap-servers=prod\n"
		c := springCase{name: separator, file: "application.properties", files: texts{"application.properties": text}, want: "base"}
		if !splits {
			c.refusal = "no broker named" // the whole file is for prod
		}
		cases = append(cases, c)
	}
	checkSpring(t, cases)
}

func TestSpringOtherFiles(t *testing.T) {
	const resources = "src/main/resources/"
	profiles := texts{"application-dev.yml": brokers("dev"), "application-prod.properties": "spring.kafka.bootstrap-servers=prod"}
	secured := "spring.profiles.active: dev\nspring.kafka.security.protocol: SSL\n"
	subfolders := texts{"config/prod/application.yml": brokers("prod")}
	checkSpring(t, []springCase{
		{name: "a profile's file", yml: brokers("base"), files: profiles, env: active + "prod", want: "prod"},
		{name: "no profile", yml: brokers("base"), files: profiles, want: "base"},
		{name: "the last profile wins", yml: brokers("base"), files: profiles, env: active + "prod,dev", want: "dev"},
		{name: "a file beats a document", yml: onProfile("dev", "document"), files: profiles, env: active + "dev", want: "dev"},
		{name: "no Spring key in the named file", yml: "server:\n  port: 1\n", files: texts{"application-default.yaml": brokers("a")}, want: "a"},
		{name: "a profile's file is named", yml: secured, files: profiles, file: "application-prod.properties", want: "prod TLS"},
		{name: "it contradicts the variable", files: profiles, file: "application-dev.yml", env: active + "prod", refusal: `"dev", which SPRING_PROFILES_ACTIVE leaves out`},
		{name: "properties beat YAML", yml: brokers("yml"), files: texts{"application.properties": "spring.kafka.bootstrap-servers=properties"}, want: "properties"},
		{name: "config", yml: brokers("base"), files: texts{"config/application.yml": brokers("config")}, want: "config"},
		{name: "named inside config", yml: secured, files: texts{"config/application.yml": brokers("config")}, file: "config/application.yml", want: "config TLS"},
		{name: "another name", file: "kafka.yml", files: texts{"kafka.yml": brokers("a"), "kafka-eu.yml": brokers("eu"), "application-eu.yml": brokers("b")}, env: active + "eu", want: "eu"},
		{name: "broken and inactive", yml: brokers("base"), files: texts{"application-dev.yml": `a: "hush`}, want: "base"},
		{name: "broken and active", yml: brokers("base"), files: texts{"application-dev.yml": `a: "hush`}, env: active + "dev", refusal: "application-dev.yml: line 1 is not YAML"},
		{name: "XML", yml: brokers("base"), files: texts{"application.xml": `<properties><entry key="a"/></properties>`}, refusal: "application.xml"},

		{name: "a subfolder of config", yml: brokers("base"), files: subfolders, refusal: "prod…SPRING_CONFIG_LOCATION"},
		{name: "the file alone", yml: brokers("base"), files: subfolders, env: "SPRING_CONFIG_LOCATION=file:{dir}/application.yml", want: "base"},
		{name: "the folder alone", yml: brokers("base"), files: profiles, env: active + "prod SPRING_CONFIG_LOCATION={dir}/", want: "prod"},
		{name: "the module's config", file: resources + "application.yml", files: texts{resources + "application.yml": brokers("a"), "config/application.yml": brokers("b")}, refusal: "SPRING_CONFIG_LOCATION"},
		{name: "the module's config, with no Kafka key", file: resources + "application.yml", files: texts{resources + "application.yml": brokers("a"), "config/application.yml": "a: b"}, want: "a"},
		{name: "a packaged file that is overridden", yml: brokers("a"), files: texts{resources + "application-default.yml": brokers("b")}, want: "a"},
		{name: "a packaged file that is not", yml: brokers("a"), files: texts{resources + "application.yml": "spring.kafka.consumer.bootstrap-servers: b"}, refusal: "SPRING_CONFIG_LOCATION"},
		{name: "another location", yml: brokers("base"), env: "SPRING_CONFIG_LOCATION={dir}/other/", refusal: "SPRING_CONFIG_LOCATION…unset it"},
		{name: "another config name", yml: brokers("base"), env: "SPRING_CONFIG_NAME=other", refusal: "SPRING_CONFIG_NAME…unset it"},
		{name: "an additional location", yml: brokers("base"), files: subfolders, env: "SPRING_CONFIG_ADDITIONAL_LOCATION={dir}/config/prod/", refusal: "SPRING_CONFIG_ADDITIONAL_LOCATION"},
		{name: "a location in the file does nothing", yml: brokers("base") + "spring.config.location: other/", want: "base"},
		{name: "bootstrap.yml", yml: brokers("base"), files: texts{"bootstrap.yml": "spring.cloud.config.uri: http://a:hush@b"}, refusal: "spring.cloud.config.uri in…bootstrap.yml…-b"},
		{name: "a harmless bootstrap.yml", yml: brokers("base"), files: texts{"bootstrap.yml": "spring.application.name: a\nspring.cloud.config.enabled: false"}, want: "base"},
	})
}

func TestSpringImports(t *testing.T) {
	importing := func(location string) string {
		return brokers("${BROKERS:base}") + "spring.config.import: " + location + "\n"
	}
	files := texts{
		"kafka.yml": brokers("other"), "web.yml": "server.port: 1", "web-eu.yml": brokers("eu"), ".env": "BROKERS=other", "secrets/a": "b",
		"all.yml": "spring.config.import: [all.yml, kafka.yml]", "login.yml": "spring.kafka.security.protocol: SSL",
	}
	const notFollowed = "spring.config.import in…imports are not followed"
	checkSpring(t, []springCase{
		{name: "with brokers", yml: importing("classpath:kafka.yml"), files: files, refusal: "kafka.yml…" + notFollowed},
		{name: "with brokers that -b replaces", yml: importing("kafka.yml"), files: files, args: "-b flag", want: "flag"},
		{name: "with brokers that a profile replaces", yml: importing("kafka.yml") + onProfile("dev", "dev"), files: files, env: active + "dev", want: "dev"},
		{name: "with TLS", yml: importing("login.yml"), files: files, args: "-b flag", refusal: notFollowed},
		{name: "with a placeholder's value", yml: importing("optional:file:.env[.properties]"), files: files, refusal: "BROKERS in…" + notFollowed},
		{name: "with a value that a variable replaces", yml: importing("optional:file:.env[.properties]"), files: files, env: "BROKERS=env", want: "env"},
		{name: "nested", yml: importing("all.yml"), files: files, refusal: notFollowed},
		{name: "with no Kafka key", yml: importing("web.yml"), files: files, want: "base"},
		{name: "with a profile's file", yml: importing("web.yml"), files: files, env: active + "eu", refusal: "web-eu.yml"},
		{name: "in a variable", yml: brokers("base"), files: files, env: "SPRING_CONFIG_IMPORT=file:{dir}/kafka.yml", refusal: "SPRING_CONFIG_IMPORT"},
		{name: "optional and absent", yml: importing("optional:none.yml,optional:configtree:none/"), want: "base"},
		{name: "absent", yml: importing("none.yml"), refusal: `"none.yml", which is not here`},
		{name: "a tree", yml: importing("optional:configtree:secrets/"), files: files, refusal: "configtree:"},
		{name: "a server", yml: importing("optional:configserver:http://a:hush@b"), refusal: "spring.config.import in…configserver:…-b"},
		{name: "a server, and -b", yml: importing(`"configserver:"`), args: "-b flag", want: "flag"},
		{name: "a server in an inactive profile", yml: brokers("base") + onProfile("prod", "prod") + `spring.config.import: "vault://"`, want: "base"},
	})
}

func TestSpringVariablesAndPlaceholders(t *testing.T) {
	list, mode := brokers("[a, b, c]"), brokers("a")+"spring.kafka.security.protocol: ${kafka.security-mode:PLAINTEXT}\n"
	checkSpring(t, []springCase{
		{name: "with underscores", yml: list, env: "SPRING_KAFKA_BOOTSTRAP_SERVERS=env", want: "env"},
		{name: "without", yml: list, env: "SPRING_KAFKA_BOOTSTRAPSERVERS=env", want: "env"},
		{name: "with dots", yml: list, env: "spring.kafka.bootstrap-servers=env", want: "env"},
		{name: "a list replaces a list", yml: list, env: "SPRING_KAFKA_BOOTSTRAPSERVERS_0=d SPRING_KAFKA_BOOTSTRAPSERVERS_1=e", want: "d,e"},
		{name: "so does a document's", yml: list + onProfile("default", "[d]"), want: "d"},
		{name: "the consumer's key still wins", yml: "spring.kafka.consumer.bootstrap-servers: own", env: "SPRING_KAFKA_BOOTSTRAP_SERVERS=env", want: "own"},
		{name: "partiscope's own variable wins", yml: list, env: "SPRING_KAFKA_BOOTSTRAP_SERVERS=env PARTISCOPE_BOOTSTRAP_SERVER=own", want: "own"},
		{name: "properties", yml: brokers("a") + "spring.kafka.properties." + plainJAAS, env: "SPRING_KAFKA_PROPERTIES_SASL_MECHANISM=SCRAM-SHA-256", want: "a SCRAM-SHA-256 u:p"},
		{name: "JSON", yml: list, env: `SPRING_KAFKA_BOOTSTRAP_SERVERS=env SPRING_APPLICATION_JSON={"spring":{"kafka.bootstrap-servers":["d"]}}`, want: "d"},
		{name: "JVM option for the brokers", yml: list, env: "JDK_JAVA_OPTIONS=-Dspring.kafka.bootstrap-servers=e", refusal: "JDK_JAVA_OPTIONS"},
		{name: "JVM option for a profile", yml: brokers("a") + onProfile("prod", "b"), env: "JAVA_TOOL_OPTIONS=-Dspring.profiles.active=prod", refusal: "JAVA_TOOL_OPTIONS"},
		{name: "JVM option for a placeholder", yml: brokers("${kafka.host:a}"), env: "JAVA_OPTS=-Dkafka.host=b", refusal: "JAVA_OPTS"},
		{name: "JVM option for the files", yml: brokers("a"), env: "JAVA_OPTS=-Dspring.config.location=/etc/app/", refusal: "spring.config.location"},
		{name: "JVM option for something else", yml: brokers("a"), env: "JAVA_TOOL_OPTIONS=-Dfile.encoding=UTF-8", want: "a"},
		{name: "broken JSON", yml: list, env: `SPRING_APPLICATION_JSON={hush`, refusal: "SPRING_APPLICATION_JSON is not a JSON object"},
		{name: "a relaxed placeholder", yml: mode, env: "KAFKA_SECURITYMODE=SSL", want: "a TLS"},
		{name: "one with underscores", yml: mode, env: "KAFKA_SECURITY_MODE=SSL", want: "a TLS"},
		{name: "one in the file", yml: mode + "kafka.securityMode: SSL", want: "a TLS"},
		{name: "a nested name", yml: brokers("${hosts.${STAGE:dev}:none}") + "hosts: {dev: a, prod: b}", env: "STAGE=prod", want: "b"},
		{name: "not from an inactive profile", yml: brokers("${hosts:base}") + "---\nspring.config.activate.on-profile: prod\nhosts: prod", want: "base"},
		{name: "an empty variable is set", yml: brokers("${BROKERS:prod}"), env: "BROKERS=", refusal: "no broker named"},
		{name: "a password that looks like one", yml: brokers("a") + "spring.kafka.jaas.options: {username: u, password: '${SECRET}'}", env: `SECRET=${x}"`, want: `a PLAIN u:${x}"`},
		{name: "unset, and replaced by a flag", yml: brokers("${BROKERS}"), args: "-b flag", want: "flag"},
		{name: "unset, and not needed", yml: brokers("a") + "spring.kafka:\n  client-id: a-${random.uuid}\n  ssl.key-password: ${KEY}", want: "a"},
		{name: "an alias", yml: "hosts: &hosts [a, b]\n" + brokers("*hosts"), want: "a,b"},
		{name: "a merge key", yml: "x: &x {bootstrap-servers: a, security.protocol: SSL}\nspring:\n  kafka:\n    bootstrap-servers: b\n    <<: *x", want: "b TLS"},
		{name: "aliases that explode", yml: explodingYAML(), refusal: "expands to more than"},
		{name: "a forgotten separator", yml: brokers("a") + brokers("b"), refusal: "set twice"},
	})
}

func explodingYAML() string {
	text := "spring:\n  a0: &a0 x\n"
	for i := range 40 {
		text += fmt.Sprintf("  a%d: &a%[1]d [*a%d, *a%[2]d]\n", i+1, i)
	}
	return text
}

func TestSpringClients(t *testing.T) {
	const kafka = "spring.kafka."
	const options = kafka + "jaas.options: {username: other, password: other}\n"
	checkSpring(t, []springCase{
		{name: "the admin's login", yml: brokers("a") + kafka + "admin.properties." + plainJAAS, want: "a PLAIN u:p"},
		{name: "the admin's login for another cluster", yml: brokers("a") + kafka + "consumer.bootstrap-servers: b\n" + kafka + "admin.properties." + plainJAAS, want: "b"},
		{name: "the producer's login for another cluster", yml: brokers("a") + kafka + "producer.bootstrap-servers: b\n" + kafka + "producer.properties." + plainJAAS, want: "a"},
		{name: "only a producer", yml: kafka + "producer.bootstrap-servers: b", want: "b"},
		{name: "a consumer with no brokers", yml: kafka + "producer.bootstrap-servers: b\n" + kafka + "consumer.group-id: g", refusal: "no broker named…producer.bootstrap-servers"},
		{name: "Kafka Streams", yml: brokers("a") + kafka + "streams.bootstrap-servers: b", want: "b"},
		{name: "brokers under properties", yml: kafka + "properties.bootstrap.servers: b", want: "b"},
		{name: "brokers in both places", yml: brokers("a") + kafka + "properties.bootstrap.servers: b", refusal: "version of Spring Boot…-b"},
		{name: "the same in both places", yml: brokers("[a, b]") + kafka + "properties.bootstrap.servers: b,a", want: "b,a"},
		{name: "protocols in both places", yml: brokers("a") + kafka + "security.protocol: SSL\n" + kafka + "properties.security.protocol: PLAINTEXT", refusal: "-X security.protocol"},
		{name: "JAAS turned off", yml: brokers("a") + options + kafka + "jaas.enabled: false", want: "a"},
		{name: "a JAAS line beats options", yml: brokers("a") + options + kafka + "properties." + plainJAAS, want: "a PLAIN u:p"},
		{name: "a binder's brokers", yml: brokers("a") + "spring.cloud.stream.kafka.binder.brokers: [b, c]", refusal: "spring.cloud.stream.kafka.binder.brokers in…-b"},
		{name: "a binder with the same", yml: brokers("a,b") + "spring.cloud.stream.kafka.binder.brokers: [a, b]", want: "a,b"},
	})
}
