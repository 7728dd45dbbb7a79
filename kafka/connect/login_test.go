package connect

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kmsg"
)

func reader(mechanism, password string) setup {
	return setup{args: "--username reader --sasl-mechanism " + mechanism, env: texts{"PARTISCOPE_PASSWORD": password}}
}

func TestPasswordMechanisms(t *testing.T) {
	t.Parallel()
	// SASLprep would change the no-break space, and Kafka does not apply it.
	const password = hush + ";=$,\\ä\u00a0!"
	for _, mechanism := range []string{"PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512"} {
		t.Run(mechanism, func(t *testing.T) {
			t.Parallel()
			account := kfake.Superuser(mechanism, "reader", password)
			broker := startBroker(t, kfake.EnableSASL(), account)
			user := reader(strings.ToLower(mechanism), password)
			allConnect(t, user.settings(t, broker))
			wantMessage(t, reader(mechanism, hush).settings(t, broker).Check(t.Context()), "wrong user name or password")
			wantMessage(t, Plain(broker).Check(t.Context()), "requires SASL", mechanism, "--username")

			secure := trusting(user.args)
			secure.env = user.env
			allConnect(t, secure.settings(t, startBroker(t, kfake.EnableSASL(), account, kfake.TLS(brokerCert.serverTLS()))))
		})
	}
}

func TestLoginRefusedWithAnErrorCode(t *testing.T) {
	t.Parallel()
	broker := startBroker(t, behindGate("PLAIN", func(message string) bool { return message == "\x00reader\x00right" }))
	allConnect(t, reader("PLAIN", "right").settings(t, broker))
	allFail(t, reader("PLAIN", hush).settings(t, broker), "wrong user name or password")

	allFail(t, setup{config: "sasl.username=reader\nsasl.password=${env:" + hush + "}"}.settings(t, broker), "config.providers")

	scram := reader("SCRAM-SHA-256", hush).settings(t, broker)
	allFail(t, scram, "SCRAM-SHA-256 is not enabled")
	wantMessage(t, scram.Check(t.Context()), "it offers PLAIN")
}

func TestLoginOnAListenerWithoutSASL(t *testing.T) {
	t.Parallel()
	cluster := startCluster(t)
	cluster.ControlKey(int16(kmsg.SASLHandshake), func(request kmsg.Request) (kmsg.Response, error, bool) {
		cluster.KeepControl()
		return &kmsg.SASLHandshakeResponse{Version: request.GetVersion(), ErrorCode: kerr.IllegalSaslState.Code}, nil, true
	})
	allFail(t, reader("PLAIN", hush).settings(t, cluster.ListenAddrs()...), "does not use SASL")
}

func TestDelegationTokenIsAnnounced(t *testing.T) {
	t.Parallel()
	s := setup{config: "sasl.mechanism=SCRAM-SHA-256\nsasl.jaas.config=ScramLoginModule required username=id password=hmac tokenauth=true;"}.settings(t, "127.0.0.1")
	first, err := s.Sarama("test", NewDialer(t.Context())).Net.SASL.SCRAMClientGeneratorFunc().Step("")
	if err != nil || !strings.HasSuffix(first, ",tokenauth=true") {
		t.Errorf("first message %q, %v", first, err)
	}
}

const clientSecret = "client+/=" + hush

// tokenEndpoint hands out tokens to one client, and repeats any wrong secret.
type tokenEndpoint struct {
	*httptest.Server
	issued   atomic.Int32
	lifetime atomic.Int32
}

func startTokenEndpoint(t *testing.T, secure *tls.Config) *tokenEndpoint {
	t.Helper()
	e := &tokenEndpoint{}
	e.lifetime.Store(3600)
	e.Server = httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		// One path takes the secret only as Java sends it, and one only as the RFC says.
		id, secret, _ := r.BasicAuth()
		if r.URL.Path == "/java" && secret == clientSecret || r.URL.Path == "/rfc" && secret == url.QueryEscape(clientSecret) {
			_ = r.ParseForm()
			r.URL.Path, r.Form["client_id"], r.Form["client_secret"] = "/token", []string{id}, []string{clientSecret}
		}
		w.Header().Set("Content-Type", "application/json")
		switch {
		case r.URL.Path == "/page":
			_, _ = io.WriteString(w, "<html>"+hush)
		case r.URL.Path == "/moved":
			http.Redirect(w, r, "/token", http.StatusTemporaryRedirect)
		case r.URL.Path != "/token":
			http.NotFound(w, r)
		case r.FormValue("grant_type") != "client_credentials" || r.FormValue("client_id") != "dashboard" || r.FormValue("client_secret") != clientSecret:
			w.WriteHeader(http.StatusUnauthorized)
			_, _ = fmt.Fprintf(w, `{"error":"invalid_client","error_description":%q}`, r.FormValue("client_secret"))
		default:
			_, _ = fmt.Fprintf(w, `{"access_token":"%s.%s.%d","expires_in":%d}`, hush, r.FormValue("scope"), e.issued.Add(1), e.lifetime.Load())
		}
	}))
	e.Config.ErrorLog = log.New(io.Discard, "", 0)
	if e.TLS = secure; secure != nil {
		e.StartTLS()
	} else {
		e.Start()
	}
	t.Cleanup(e.Close)
	return e
}

func startOAuthBroker(t *testing.T) string {
	t.Helper()
	return startBroker(t, behindGate("OAUTHBEARER", func(message string) bool {
		return strings.HasPrefix(message, "n,,\x01auth=Bearer "+hush+".kafka.") && strings.Contains(message, "\x01logicalCluster=lkc-1\x01")
	}))
}

func kcatOAuth(url, args string) setup {
	return setup{args: args, files: texts{"ca.pem": rootCA.certPEM()}, config: `security.protocol=sasl_plaintext
sasl.mechanisms=OAUTHBEARER
sasl.oauthbearer.method=oidc
sasl.oauthbearer.client.id=dashboard
sasl.oauthbearer.client.secret=` + clientSecret + `
sasl.oauthbearer.scope=kafka
sasl.oauthbearer.extensions=logicalCluster=lkc-1, pool=p
https.ca.location=ca.pem
sasl.oauthbearer.token.endpoint.url=` + url}
}

func TestOAuth(t *testing.T) {
	t.Parallel()
	broker, endpoint := startOAuthBroker(t), startTokenEndpoint(t, brokerCert.serverTLS())
	java := "security.protocol=SASL_PLAINTEXT\nsasl.mechanism=OAUTHBEARER\nsasl.oauthbearer.token.endpoint.url=" + endpoint.URL + "/token\n" +
		`sasl.jaas.config=org.apache.kafka.common.security.oauthbearer.OAuthBearerLoginModule required extension_logicalCluster="lkc-1" ssl.truststore.location="ca.jks" `
	files := texts{"ca.jks": rootCA.trustStoreJKS()}
	for name, user := range map[string]setup{
		"librdkafka":   kcatOAuth(endpoint.URL+"/token", ""),
		"Java in JAAS": {files: files, config: java + `clientId="dashboard" clientSecret="` + clientSecret + `" scope="kafka";`},
		"Java in keys": {files: files, config: java + ";\nsasl.oauthbearer.scope=kafka\nsasl.oauthbearer.client.credentials.client.id=dashboard\n" +
			"sasl.oauthbearer.client.credentials.client.secret=" + clientSecret},
		"secret as Java sends it": kcatOAuth(endpoint.URL+"/java", ""),
		"secret as the RFC says":  kcatOAuth(endpoint.URL+"/rfc", "-X sasl.oauthbearer.header.urlencode=true"),
		"Strimzi": {files: files, config: `security.protocol=SASL_PLAINTEXT
sasl.mechanism=OAUTHBEARER
sasl.login.callback.handler.class=io.strimzi.kafka.oauth.client.JaasClientOauthLoginCallbackHandler
sasl.jaas.config=org.apache.kafka.common.security.oauthbearer.OAuthBearerLoginModule required \
  oauth.token.endpoint.uri="` + endpoint.URL + `/java" oauth.client.id="dashboard" "oauth.client.secret"="` + clientSecret + `" \
  oauth.scope="kafka" oauth.ssl.truststore.location="ca.jks" oauth.sasl.extension.logicalCluster="lkc-1" ;`},
		"as a user": {files: files, config: java + "scope=kafka;", args: "--username dashboard", env: texts{"PARTISCOPE_PASSWORD": clientSecret}},
	} {
		t.Run(name, func(t *testing.T) {
			endpoint.issued.Store(0)
			s := user.settings(t, broker)
			if n := endpoint.issued.Load(); n != 0 {
				t.Errorf("Load fetched %d tokens", n)
			}
			allConnect(t, s)
			if n := endpoint.issued.Load(); n != 1 {
				t.Errorf("three clients fetched %d tokens, want one", n)
			}
		})
	}
}

func TestExpiredTokenIsRenewed(t *testing.T) {
	t.Parallel()
	endpoint := startTokenEndpoint(t, nil)
	endpoint.lifetime.Store(-1)
	tokens := kcatOAuth(endpoint.URL+"/token", "").settings(t, "127.0.0.1").login
	if first, second := must(tokens.token(t.Context())), must(tokens.token(t.Context())); first == second {
		t.Errorf("the expired token %q was used again", first)
	}
}

func TestOAuthFailures(t *testing.T) {
	t.Parallel()
	broker, url := startOAuthBroker(t), startTokenEndpoint(t, nil).URL
	for want, user := range map[string]setup{
		"HTTP 401 invalid_client; check the client id": kcatOAuth(url+"/token", "-X sasl.oauthbearer.client.secret=wrong-"+hush),
		"token endpoint " + url + " failed: HTTP 404":  kcatOAuth(url+"/nowhere?key="+hush, ""),
		"failed: HTTP 307":                              kcatOAuth(url+"/moved", ""),
		"did not answer with a token":                   kcatOAuth(url+"/page", ""),
		"failed: connection refused":                    kcatOAuth("http://user:"+hush+"@"+deadAddress(t), ""),
		"failed: its certificate is from an unknown CA": kcatOAuth(startTokenEndpoint(t, issue(otherCA).serverTLS()).URL, ""),
		"rejected the OAuth token":                      kcatOAuth(url+"/token", "-X sasl.oauthbearer.scope=other"),
	} {
		allFail(t, user.settings(t, broker), want)
	}
}

func TestCheckEndsWhileWaitingForAToken(t *testing.T) {
	t.Parallel()
	ctx, cancel := context.WithCancel(t.Context())
	s := kcatOAuth("http://"+serveSilence(t, cancel), "").settings(t, startOAuthBroker(t))
	if err := s.Check(ctx); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}
