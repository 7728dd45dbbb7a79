package connect

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/IBM/sarama"
	"golang.org/x/oauth2"
	"golang.org/x/oauth2/clientcredentials"
)

// tokenSource gets OAuth tokens by client credentials. Every connection made
// from one Settings shares a token.
type tokenSource struct {
	endpoint string // scheme and host only: the rest of a URL can hold secrets
	fetch    func(context.Context) (*oauth2.Token, error)
	// cache holds one entry, and is a lock that can be given up waiting for.
	cache chan cachedToken
}

type cachedToken struct {
	text    string
	renewAt time.Time
}

func newOAuthLogin(vs values, module jaas) (*login, error) {
	l := &login{mechanism: sarama.SASLTypeOAuth, rejection: "it rejected the OAuth token", remedy: "check the scope, audience and extensions"}
	var err error
	if l.extensions, err = oauthExtensions(vs[fieldOAuthExtensions], module); err != nil {
		return nil, err
	}
	if token := module.option("oauth.access.token"); token != "" {
		l.token = func(context.Context) (string, error) { return token, nil }
		return l, nil
	}
	source, err := newTokenSource(vs, module)
	if err != nil {
		return nil, err
	}
	l.token = source.token
	return l, nil
}

func newTokenSource(vs values, module jaas) (*tokenSource, error) {
	address := vs[fieldTokenURL]
	if !address.isSet() {
		return nil, errors.New("OAUTHBEARER needs sasl.oauthbearer.token.endpoint.url: only client credentials are supported")
	}
	endpoint, err := url.Parse(address.text)
	if err != nil || endpoint.Host == "" || (endpoint.Scheme != "https" && endpoint.Scheme != "http") {
		return nil, fmt.Errorf("%s must be an https:// or http:// URL", address.name)
	}
	id := cmp.Or(vs[fieldOAuthID].text, vs[fieldUsername].text)
	clientSecret := cmp.Or(vs[fieldOAuthSecret].text, vs[fieldPassword].text)
	if id == "" || clientSecret == "" {
		return nil, errors.New("OAUTHBEARER needs a client id and secret: " +
			"set sasl.oauthbearer.client.id and sasl.oauthbearer.client.secret, " +
			"or clientId and clientSecret in sasl.jaas.config")
	}
	urlEncode, err := vs[fieldOAuthURLEncode].bool(false)
	if err != nil {
		return nil, err
	}
	roots, err := loadRoots(vs[fieldTokenCA], vs[fieldTokenCAPassword].text)
	if err != nil {
		return nil, err
	}

	client := &http.Client{
		Transport: &http.Transport{
			Proxy: http.ProxyFromEnvironment, TLSClientConfig: &tls.Config{RootCAs: roots}, DisableKeepAlives: true,
		},
		// A redirect would hand the secret to a host that nobody configured.
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
	if !urlEncode {
		client.Transport = unescapedBasicAuth{client.Transport, id, clientSecret}
	}
	config := &clientcredentials.Config{
		ClientID: id, ClientSecret: clientSecret, TokenURL: address.text, Scopes: strings.Fields(vs[fieldOAuthScope].text),
	}
	if audience := module.option("oauth.audience"); audience != "" {
		config.EndpointParams = url.Values{"audience": {audience}}
	}
	source := &tokenSource{
		endpoint: endpoint.Scheme + "://" + endpoint.Host,
		cache:    make(chan cachedToken, 1),
		fetch: func(ctx context.Context) (*oauth2.Token, error) {
			return config.Token(context.WithValue(ctx, oauth2.HTTPClient, client))
		},
	}
	source.cache <- cachedToken{}
	return source, nil
}

// unescapedBasicAuth sends the secret as Java does. The library escapes it as the
// RFC says, which many endpoints do not undo. After a refusal it tries the form.
type unescapedBasicAuth struct {
	next       http.RoundTripper
	id, secret string
}

func (a unescapedBasicAuth) RoundTrip(request *http.Request) (*http.Response, error) {
	if request.Header.Get("Authorization") != "" {
		request = request.Clone(request.Context())
		request.SetBasicAuth(a.id, a.secret)
	}
	return a.next.RoundTrip(request)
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

func (s *tokenSource) token(ctx context.Context) (string, error) {
	var cached cachedToken
	select {
	case cached = <-s.cache:
		defer func() { s.cache <- cached }()
	case <-ctx.Done():
		return "", s.explain(ctx.Err())
	}
	if time.Now().Before(cached.renewAt) {
		return cached.text, nil
	}
	token, err := s.fetch(ctx)
	if err != nil {
		return "", s.explain(err)
	}
	keep := time.Minute
	if !token.Expiry.IsZero() {
		// Clients log in again after 85% of a session, and need a newer token then.
		keep = time.Until(token.Expiry) / 4 * 3
	}
	cached = cachedToken{text: token.AccessToken, renewAt: time.Now().Add(keep)}
	return cached.text, nil
}

var oauthErrorCode = lazyRegexp(`^(invalid|unauthorized|unsupported|access)_[a-z_]{1,20}$`)

// explain drops err, whose text can hold the URL and the endpoint's reply, and
// either can repeat the secret.
func (s *tokenSource) explain(err error) *problem {
	p := &problem{stage: stageLogin, cause: "it did not answer with a token", fix: "check sasl.oauthbearer.token.endpoint.url"}
	if refusal, ok := errors.AsType[*oauth2.RetrieveError](err); ok {
		status := refusal.Response.StatusCode
		p.cause = fmt.Sprintf("HTTP %d", status)
		if oauthErrorCode().MatchString(refusal.ErrorCode) {
			p.cause += " " + refusal.ErrorCode
		}
		if status == http.StatusBadRequest || status == http.StatusUnauthorized || status == http.StatusForbidden {
			p.fix = "check the client id, secret and scope"
		}
	} else if certificate := certificateProblem(err); certificate != nil {
		p.cause, p.fix = certificate.cause, "check the URL, and name its CA in https.ca.location"
	} else if network := networkProblem(err); network != nil {
		p.cause = network.cause
	}
	p.cause = fmt.Sprintf("the token endpoint %s failed: %s", s.endpoint, p.cause)
	return p
}
