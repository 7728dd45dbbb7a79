package config

import (
	"errors"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"partiscope/kafka/connect"
)

// Options holds the connection flags of a command. The zero value is no flags.
type Options struct {
	brokers    []string
	file       string
	properties propertyList
	tls        bool
	ca         string
	cert       string
	key        string
	mechanism  string
	keytab     string
	awsProfile string
	awsRegion  string
	awsRole    string
	username   string

	proxy          secretList
	mappings       []string
	requestTimeout string
	debugLog       string
}

// AddFlags registers the connection flags. None is for a password, which would
// show in the process list.
func (o *Options) AddFlags(flags *pflag.FlagSet) {
	flags.StringArrayVarP(&o.brokers, "bootstrap-server", "b", nil, "brokers as `HOST[:PORT]`, comma-separated or repeated")
	flags.StringVarP(&o.file, "command-config", "F", "", "Java client.properties, kcat, JAAS or Spring Boot `FILE`")
	flags.VarP(&o.properties, "property", "X", "one `KEY=VALUE` of such a file; repeatable")
	flags.BoolVar(&o.tls, "tls", false, "connect with TLS")
	flags.StringVar(&o.ca, "ca", "", "CA certificates to trust: a PEM, JKS or PKCS12 `FILE`")
	flags.StringVar(&o.cert, "cert", "", "client certificate: a PEM, JKS or PKCS12 `FILE`")
	flags.StringVar(&o.key, "key", "", "PEM `FILE` with the key for --cert")
	flags.StringVar(&o.mechanism, "sasl-mechanism", "", "`NAME`: "+supportedMechanisms)
	flags.StringVar(&o.username, "username", "", "SASL user or Kerberos principal `NAME`; the password comes from $PARTISCOPE_PASSWORD")
	flags.StringVar(&o.keytab, "keytab", "", "log in with Kerberos and this keytab `FILE`")
	flags.StringVar(&o.awsProfile, "aws-profile", "", "log in to MSK with IAM and the AWS profile `NAME`")
	flags.StringVar(&o.awsRole, "aws-role-arn", "", "log in to MSK with IAM, assuming the role `ARN`")
	flags.StringVar(&o.awsRegion, "aws-region", "", "MSK's `REGION`, if the broker's name does not have it")
	flags.Var(&o.proxy, "proxy", "reach brokers through `socks5://HOST:PORT`, as served by ssh -D")
	flags.StringArrayVar(&o.mappings, "map-address", nil, "dial another address for a broker's, as `FROM=TO`; repeatable")
	flags.StringVar(&o.requestTimeout, "request-timeout", "", "`DURATION` that a broker may take over a request (default 30s)")
	flags.StringVar(&o.debugLog, "debug-log", "", "add the client libraries' logs and each request's time to `FILE`")
}

// Given reports whether any flag about a cluster was used. The environment does not
// count: it must not send the playground's writes to a real cluster.
func (o *Options) Given() bool {
	return o.file != "" || len(o.properties.secretList) > 0 || len(o.brokers) > 0 ||
		slices.ContainsFunc(o.namedFlags(), func(s namedFlag) bool { return s.text != "" && s.field != fieldRequestTimeout })
}

// OpenDebugLog starts the log that --debug-log or its variable names, if any.
func (o *Options) OpenDebugLog(environ []string) error {
	v := value{text: o.debugLog, name: "--debug-log"}
	if !v.isSet() {
		v = value{text: newEnvironment(environ).get(envName("debug-log")), name: envName("debug-log")}
	}
	if !v.isSet() {
		return nil
	}
	if err := connect.OpenDebugLog(v.path()); err != nil {
		return printable(v.wrapError(withoutPath(err)))
	}
	return nil
}

// secretList is a repeatable flag. Set accepts anything, because pflag quotes
// the argument when it fails.
type secretList []connect.Secret

func (l *secretList) Set(text string) error {
	*l = append(*l, connect.Hide(text))
	return nil
}

// propertyList is the -X flags.
type propertyList struct{ secretList }

// CheckForm fails if one is not KEY=VALUE. With a space in place of the =, the value, which
// may be a password, has become the next argument, and an error about that would show it.
func (l propertyList) CheckForm() error {
	if slices.ContainsFunc(l.secretList, func(property connect.Secret) bool { return !strings.Contains(property(), "=") }) {
		return errPropertyForm
	}
	return nil
}

var errPropertyForm = errors.New("-X takes KEY=VALUE, such as -X security.protocol=SSL")

func (l secretList) last() string {
	if len(l) == 0 {
		return ""
	}
	return l[len(l)-1]()
}

func (*secretList) String() string { return "" }
func (*secretList) Type() string   { return "stringArray" }
