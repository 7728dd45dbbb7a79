package config

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"partiscope/kafka/connect"
)

const (
	mechanismPlain    = "PLAIN"
	mechanismSCRAM256 = "SCRAM-SHA-256"
	mechanismSCRAM512 = "SCRAM-SHA-512"
	mechanismOAuth    = "OAUTHBEARER"
	mechanismKerberos = "GSSAPI"
	mechanismAWS      = "AWS_MSK_IAM"

	supportedMechanisms = "PLAIN, SCRAM-SHA-256, SCRAM-SHA-512, OAUTHBEARER, GSSAPI or AWS_MSK_IAM"
)

func newLogin(vs values, brokers []string, env environment) (connect.Login, error) {
	if err := vs.check(field.isForSASL); err != nil {
		return nil, err
	}
	module, err := vs.expandJAAS()
	if err != nil {
		return nil, err
	}
	mechanism, err := chooseMechanism(vs, module.module)
	switch {
	case err != nil:
		return nil, err
	case mechanism == mechanismOAuth:
		return newOAuthLogin(vs, module)
	case mechanism == mechanismAWS:
		return newAWSLogin(vs, module, brokers)
	case mechanism == mechanismKerberos:
		return newKerberosLogin(vs, module, env)
	case mechanism == "":
		l, err := newKerberosLogin(vs, module, env)
		if err != nil {
			return nil, fmt.Errorf("SASL with no mechanism or user name means Kerberos (GSSAPI): %w", err)
		}
		return l, nil
	case !vs[fieldUsername].isSet():
		return nil, fmt.Errorf("SASL %s needs a user name: pass --username, or set it in sasl.jaas.config or sasl.username", mechanism)
	case !vs[fieldPassword].isSet():
		return nil, fmt.Errorf("SASL %s needs a password: set %s, or set it in sasl.jaas.config or sasl.password",
			mechanism, envName("password"))
	}
	login := connect.PasswordLogin{
		Mechanism: mechanism, Username: vs[fieldUsername].text, Password: connect.Hide(vs[fieldPassword].text),
		DelegationToken: strings.EqualFold(module.option("tokenauth"), "true"),
	}
	if password := vs[fieldPassword]; password.source == fromFile && providerReference().MatchString(password.text) {
		login.Advice = "a ${…} in the password is sent as it stands, unless config.providers lists its provider"
	}
	return login, nil
}

// expandJAAS adds the options of sasl.jaas.config as if each were a key from
// the same source, so that a variable can replace the password alone.
func (vs values) expandJAAS() (jaas, error) {
	v := vs[fieldJAAS]
	if !v.isSet() {
		return jaas{}, nil
	}
	module, err := parseJAAS(v.text)
	if err != nil {
		return jaas{}, fmt.Errorf("%s: %w", v.name, err)
	}
	for _, name := range slices.Sorted(maps.Keys(module.options)) {
		if k, known := jaasKeys[strings.ToLower(name)]; known {
			vs.set(k, value{text: module.options[name], name: name + " of " + v.name, source: v.source, dir: v.dir})
		}
	}
	return module, nil
}

// chooseMechanism returns "" if nothing points to one.
func chooseMechanism(vs values, module string) (string, error) {
	v := vs[fieldMechanism]
	name := strings.ToUpper(v.text)
	// MSK's OAUTHBEARER is IAM too, which only the login handler tells.
	iamHandler := strings.Contains(vs[fieldLoginHandler].text, ".msk.auth.iam.") && vs[fieldLoginHandler].source >= v.source
	iamOption := vs[fieldAWSProfile].isSet() || vs[fieldAWSRole].isSet()
	switch {
	case name == "KERBEROS":
		return mechanismKerberos, nil
	case name == mechanismOAuth && (iamHandler || iamOption && !vs[fieldTokenURL].isSet()):
		return mechanismAWS, nil
	case name == mechanismPlain, name == mechanismSCRAM256, name == mechanismSCRAM512,
		name == mechanismOAuth, name == mechanismKerberos, name == mechanismAWS:
		return name, nil
	case name != "":
		return "", v.invalid(supportedMechanisms)
	case iamHandler || iamOption || strings.HasSuffix(module, "IAMLoginModule"):
		return mechanismAWS, nil
	case vs[fieldKeytab].isSet() || vs[fieldPrincipal].isSet() || strings.HasSuffix(module, "Krb5LoginModule"):
		return mechanismKerberos, nil
	case strings.HasSuffix(module, "ScramLoginModule"):
		return "", errors.New("ScramLoginModule needs sasl.mechanism or --sasl-mechanism: set it to SCRAM-SHA-256 or SCRAM-SHA-512")
	case vs[fieldTokenURL].isSet() || strings.HasSuffix(module, "OAuthBearerLoginModule"):
		return mechanismOAuth, nil
	case vs[fieldUsername].isSet() || strings.HasSuffix(module, "PlainLoginModule"):
		return mechanismPlain, nil
	}
	return "", nil
}

var awsRegion = lazyRegexp(`^[a-z0-9-]+$`)

// mskHost finds the region in a name such as b-1.x.c2.kafka.eu-west-1.amazonaws.com.
var mskHost = lazyRegexp(`\.kafka(?:-serverless)?\.([a-z]{2,4}(?:-[a-z]+)+-\d+)\.`)

// newAWSLogin follows the options of AWS's Java login module.
func newAWSLogin(vs values, module jaas, brokers []string) (connect.Login, error) {
	stated := vs[fieldAWSRegion]
	region := strings.ToLower(stated.text)
	if stated.isSet() && !awsRegion().MatchString(region) {
		return nil, stated.invalid("a region such as eu-west-1")
	}
	if match := mskHost().FindStringSubmatch(strings.ToLower(strings.Join(brokers, " "))); match != nil {
		region = cmp.Or(region, match[1])
	}
	return connect.NewAWSLogin(region, vs[fieldAWSProfile].text, connect.AWSRole{
		ARN:             vs[fieldAWSRole].text,
		SessionName:     module.option("awsRoleSessionName"),
		ExternalID:      module.option("awsRoleExternalId"),
		STSRegion:       module.option("awsStsRegion"),
		AccessKeyID:     module.option("awsRoleAccessKeyId"),
		SecretAccessKey: module.option("awsRoleSecretAccessKey"),
		SessionToken:    module.option("awsRoleSessionToken"),
	})
}
