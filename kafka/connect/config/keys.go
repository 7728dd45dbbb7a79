package config

import "strings"

// field is one thing that can be configured, however it is spelled.
// Their order matters: the methods below tell their groups apart by it.
type field int

const (
	// These cannot change which cluster is reached, or as whom.
	fieldUnneeded field = iota // accepted, but read off the stores or the other keys
	fieldClientID
	fieldSessionTimeout
	fieldRequestTimeout

	fieldBrokers
	fieldProxy
	fieldMapAddress
	fieldProtocol
	fieldTLS
	fieldListener // what stood before :// in the brokers' addresses

	// These count only with TLS.
	fieldCA
	fieldCAPassword
	fieldCert
	fieldCertPassword
	fieldKey
	fieldKeyPassword
	fieldHostCheck
	fieldVerify
	fieldRevocationList
	fieldTLSVersions
	fieldCipherSuites
	fieldTLSEngine

	// These count only with SASL.
	fieldMechanism
	fieldJAAS
	fieldLoginHandler
	fieldUsername
	fieldPassword
	fieldTokenURL
	fieldTokenCA
	fieldTokenCAPassword
	fieldOAuthID
	fieldOAuthSecret
	fieldOAuthScope
	fieldOAuthExtensions
	fieldOAuthURLEncode
	fieldOtherGrant // asks for a token in some other way than by client id and secret
	fieldAWSProfile
	fieldAWSRegion
	fieldAWSRole
	fieldKerberosService
	fieldPrincipal
	fieldKeytab
	fieldTicketCache
	fieldKrb5Conf
)

func (f field) affectsConnection() bool { return f >= fieldBrokers }
func (f field) isAlwaysNeeded() bool    { return f >= fieldRequestTimeout && f < fieldCA }
func (f field) isForTLS() bool          { return f >= fieldCA && f < fieldMechanism }
func (f field) isForSASL() bool         { return f >= fieldMechanism }

// dialect is the family of clients that knows a key.
type dialect int

const (
	eitherDialect dialect = iota
	java
	librdkafka
)

// key is what one spelling of a setting means.
type key struct {
	field   field
	dialect dialect
	inline  bool // the value is PEM text, not a path
	flag    bool // it stands for a named flag
}

const (
	keyBrokers  = "bootstrap.servers"
	keyProtocol = "security.protocol"
)

func isKnownKey(name string) bool {
	_, known := keys[strings.ToLower(name)]
	return known
}

var keys = map[string]key{
	"bootstrap.servers":    {field: fieldBrokers},
	"metadata.broker.list": {field: fieldBrokers, dialect: librdkafka},
	"client.id":            {field: fieldClientID},
	"security.protocol":    {field: fieldProtocol},
	"request.timeout.ms":   {field: fieldRequestTimeout},
	"session.timeout.ms":   {field: fieldSessionTimeout},
	"socket.timeout.ms":    {field: fieldRequestTimeout},

	"ssl.truststore.location":     {field: fieldCA, dialect: java},
	"ssl.truststore.certificates": {field: fieldCA, dialect: java, inline: true},
	"ssl.truststore.password":     {field: fieldCAPassword, dialect: java},
	"ssl.truststore.type":         {field: fieldUnneeded, dialect: java},
	"ssl.ca.location":             {field: fieldCA, dialect: librdkafka},
	"ssl.ca.pem":                  {field: fieldCA, dialect: librdkafka, inline: true},

	"ssl.keystore.location":          {field: fieldCert},
	"ssl.keystore.password":          {field: fieldCertPassword},
	"ssl.keystore.type":              {field: fieldUnneeded, dialect: java},
	"ssl.keystore.certificate.chain": {field: fieldCert, dialect: java, inline: true},
	"ssl.keystore.key":               {field: fieldKey, dialect: java, inline: true},
	"ssl.certificate.location":       {field: fieldCert, dialect: librdkafka},
	"ssl.certificate.pem":            {field: fieldCert, dialect: librdkafka, inline: true},
	"ssl.key.location":               {field: fieldKey, dialect: librdkafka},
	"ssl.key.pem":                    {field: fieldKey, dialect: librdkafka, inline: true},
	"ssl.key.password":               {field: fieldKeyPassword},

	"ssl.endpoint.identification.algorithm": {field: fieldHostCheck},
	"enable.ssl.certificate.verification":   {field: fieldVerify, dialect: librdkafka},
	"ssl.crl.location":                      {field: fieldRevocationList},
	"ssl.enabled.protocols":                 {field: fieldTLSVersions},
	"ssl.cipher.suites":                     {field: fieldCipherSuites},
	"ssl.engine.factory.class":              {field: fieldTLSEngine},

	"sasl.mechanism":                     {field: fieldMechanism},
	"sasl.mechanisms":                    {field: fieldMechanism, dialect: librdkafka},
	"sasl.jaas.config":                   {field: fieldJAAS, dialect: java},
	"sasl.login.callback.handler.class":  {field: fieldLoginHandler, dialect: java},
	"sasl.client.callback.handler.class": {field: fieldUnneeded, dialect: java},
	"sasl.username":                      {field: fieldUsername, dialect: librdkafka},
	"sasl.password":                      {field: fieldPassword, dialect: librdkafka},

	"sasl.oauthbearer.token.endpoint.url":               {field: fieldTokenURL},
	"sasl.oauthbearer.scope":                            {field: fieldOAuthScope},
	"sasl.oauthbearer.client.credentials.client.id":     {field: fieldOAuthID},
	"sasl.oauthbearer.client.credentials.client.secret": {field: fieldOAuthSecret},
	"sasl.oauthbearer.client.id":                        {field: fieldOAuthID, dialect: librdkafka},
	"sasl.oauthbearer.client.secret":                    {field: fieldOAuthSecret, dialect: librdkafka},
	"sasl.oauthbearer.extensions":                       {field: fieldOAuthExtensions, dialect: librdkafka},
	"sasl.oauthbearer.header.urlencode":                 {field: fieldOAuthURLEncode, dialect: java},
	"sasl.oauthbearer.method":                           {field: fieldUnneeded, dialect: librdkafka},
	"https.ca.location":                                 {field: fieldTokenCA, dialect: librdkafka},
	"https.ca.pem":                                      {field: fieldTokenCA, dialect: librdkafka, inline: true},

	"sasl.oauthbearer.grant.type":                   {field: fieldOtherGrant},
	"sasl.oauthbearer.jwt.retriever.class":          {field: fieldOtherGrant},
	"sasl.oauthbearer.metadata.authentication.type": {field: fieldOtherGrant},
	"sasl.oauthbearer.assertion.file":               {field: fieldOtherGrant},
	"sasl.oauthbearer.assertion.private.key.file":   {field: fieldOtherGrant},
	"sasl.oauthbearer.assertion.private.key.pem":    {field: fieldOtherGrant},

	"sasl.kerberos.service.name": {field: fieldKerberosService},
	"sasl.kerberos.principal":    {field: fieldPrincipal, dialect: librdkafka},
	"sasl.kerberos.keytab":       {field: fieldKeytab, dialect: librdkafka},
	"java.security.krb5.conf":    {field: fieldKrb5Conf, dialect: java},
}

// jaasKeys are the options of sasl.jaas.config, in lower case. The ssl ones
// there are for the token endpoint, not the broker.
var jaasKeys = map[string]key{
	"username":                    {field: fieldUsername},
	"password":                    {field: fieldPassword},
	"clientid":                    {field: fieldOAuthID},
	"clientsecret":                {field: fieldOAuthSecret},
	"scope":                       {field: fieldOAuthScope},
	"ssl.truststore.location":     {field: fieldTokenCA},
	"ssl.truststore.certificates": {field: fieldTokenCA, inline: true},
	"ssl.truststore.password":     {field: fieldTokenCAPassword},

	// Strimzi's
	"oauth.token.endpoint.uri":          {field: fieldTokenURL},
	"oauth.client.id":                   {field: fieldOAuthID},
	"oauth.client.secret":               {field: fieldOAuthSecret},
	"oauth.scope":                       {field: fieldOAuthScope},
	"oauth.ssl.truststore.location":     {field: fieldTokenCA},
	"oauth.ssl.truststore.certificates": {field: fieldTokenCA, inline: true},
	"oauth.ssl.truststore.password":     {field: fieldTokenCAPassword},

	"oauth.password.grant.username":       {field: fieldOtherGrant},
	"oauth.refresh.token":                 {field: fieldOtherGrant},
	"oauth.refresh.token.location":        {field: fieldOtherGrant},
	"oauth.access.token.location":         {field: fieldOtherGrant},
	"oauth.client.assertion":              {field: fieldOtherGrant},
	"oauth.client.assertion.location":     {field: fieldOtherGrant},
	"oauth.client.credentials.grant.type": {field: fieldOtherGrant},

	"awsprofilename": {field: fieldAWSProfile},
	"awsrolearn":     {field: fieldAWSRole},

	"servicename": {field: fieldKerberosService},
	"principal":   {field: fieldPrincipal},
	"keytab":      {field: fieldKeytab},
	"ticketcache": {field: fieldTicketCache},
}
