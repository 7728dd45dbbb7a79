package config

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"strings"

	"partiscope/kafka/connect"
)

// meansClientCredentials matches the values with which a key of fieldOtherGrant asks for nothing new.
var meansClientCredentials = lazyRegexp(`^(?i:client_credentials|none)$|^org\.apache\.kafka\..*\.(ClientCredentials|Default)JwtRetriever$`)

func newOAuthLogin(vs values, module jaas) (connect.Login, error) {
	extensions, err := oauthExtensions(vs[fieldOAuthExtensions], module)
	if err != nil {
		return nil, err
	}
	// To Strimzi a ready token comes before every grant, and after a token in a file.
	token := module.option("oauth.access.token")
	if token != "" && module.option("oauth.access.token.location") == "" {
		return connect.NewAccessTokenLogin(token, extensions), nil
	}
	if other := vs[fieldOtherGrant]; other.isSet() {
		return nil, fmt.Errorf("%s asks for a way to get a token that is not supported: "+
			"give a client id and secret with -X sasl.oauthbearer.grant.type=client_credentials, or a token as oauth.access.token", other.name)
	}
	client, err := newOAuthClient(vs, module)
	if err != nil {
		return nil, err
	}
	return connect.NewOAuthLogin(client, extensions), nil
}

func newOAuthClient(vs values, module jaas) (client connect.OAuthClient, err error) {
	address := vs[fieldTokenURL]
	if !address.isSet() {
		return client, errors.New("OAUTHBEARER needs sasl.oauthbearer.token.endpoint.url: only client credentials are supported")
	}
	endpoint, err := url.Parse(address.text)
	if err != nil || endpoint.Host == "" || (endpoint.Scheme != "https" && endpoint.Scheme != "http") {
		return client, fmt.Errorf("%s must be an https:// or http:// URL", address.name)
	}
	client = connect.OAuthClient{
		Endpoint: endpoint,
		ID:       cmp.Or(vs[fieldOAuthID].text, vs[fieldUsername].text),
		Secret:   cmp.Or(vs[fieldOAuthSecret].text, vs[fieldPassword].text),
		Scopes:   strings.Fields(vs[fieldOAuthScope].text),
		Audience: module.option("oauth.audience"),
	}
	if client.ID == "" || client.Secret == "" {
		return client, errors.New("OAUTHBEARER needs a client id and secret: " +
			"set sasl.oauthbearer.client.id and sasl.oauthbearer.client.secret, " +
			"or clientId and clientSecret in sasl.jaas.config")
	}
	if client.URLEncode, err = vs[fieldOAuthURLEncode].bool(false); err != nil {
		return client, err
	}
	client.Roots, err = loadRoots(vs[fieldTokenCA], vs[fieldTokenCAPassword].text)
	return client, err
}

// oauthExtensions merges Java's and Strimzi's options with librdkafka's list.
func oauthExtensions(list value, module jaas) (map[string]string, error) {
	extensions := map[string]string{}
	for option, text := range module.options {
		for _, prefix := range []string{"extension_", "oauth.sasl.extension."} {
			if name, found := strings.CutPrefix(option, prefix); found {
				extensions[name] = text
			}
		}
	}
	for item := range strings.FieldsFuncSeq(list.text, func(r rune) bool { return r == ',' }) {
		name, text, found := strings.Cut(item, "=")
		if !found {
			return nil, fmt.Errorf("%s must be a list like name=value,name=value", list.name)
		}
		extensions[strings.TrimSpace(name)] = strings.TrimSpace(text)
	}
	return extensions, nil
}
