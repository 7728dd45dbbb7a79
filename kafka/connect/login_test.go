package connect_test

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

	"partiscope/kafka/connect"
	"partiscope/kafka/connect/config"
	"partiscope/kafka/connect/config/configtest"
	"partiscope/kafka/testwait"
)

func reader(mechanism, password string) setup {
	return setup{Args: "--username reader --sasl-mechanism " + mechanism, Env: texts{"PARTISCOPE_PASSWORD": password}}
}

func TestPasswordMechanisms(t *testing.T) {
	testwait.Parallel(t)
	// SASLprep would change the no-break space, and Kafka does not apply it.
	const password = hush + ";=$,\\ä\u00a0!"
	for _, mechanism := range []string{"PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512"} {
		t.Run(mechanism, func(t *testing.T) {
			testwait.Parallel(t)
			account := kfake.Superuser(mechanism, "reader", password)
			broker := startBroker(t, kfake.EnableSASL(), account)
			user := reader(strings.ToLower(mechanism), password)
			allConnect(t, user.Settings(t, broker))
			wantMessage(t, reader(mechanism, hush).Settings(t, broker).Check(t.Context()), "wrong user name or password")
			wantMessage(t, connect.Plain(broker).Check(t.Context()), "requires SASL", mechanism, "--username")

			secure := trusting(user.Args)
			secure.Env = user.Env
			allConnect(t, secure.Settings(t, startBroker(t, kfake.EnableSASL(), account, kfake.TLS(brokerCert.serverTLS()))))
		})
	}
}

func TestLoginRefusedWithAnErrorCode(t *testing.T) {
	testwait.Parallel(t)
	broker := startBroker(t, behindGate("PLAIN", func(message string) bool { return message == "\x00reader\x00right" }))
	allConnect(t, reader("PLAIN", "right").Settings(t, broker))
	allFail(t, reader("PLAIN", hush).Settings(t, broker), "wrong user name or password")

	allFail(t, setup{Config: "sasl.username=reader\nsasl.password=${env:" + hush + "}"}.Settings(t, broker), "config.providers")

	scram := reader("SCRAM-SHA-256", hush).Settings(t, broker)
	allFail(t, scram, "SCRAM-SHA-256 is not enabled")
	wantMessage(t, scram.Check(t.Context()), "it offers PLAIN")
}

func TestLoginOnAListenerWithoutSASL(t *testing.T) {
	testwait.Parallel(t)
	cluster := startCluster(t)
	cluster.ControlKey(int16(kmsg.SASLHandshake), func(request kmsg.Request) (kmsg.Response, error, bool) {
		cluster.KeepControl()
		return &kmsg.SASLHandshakeResponse{Version: request.GetVersion(), ErrorCode: kerr.IllegalSaslState.Code}, nil, true
	})
	allFail(t, reader("PLAIN", hush).Settings(t, cluster.ListenAddrs()...), "does not use SASL")
}

func TestDelegationTokenIsAnnounced(t *testing.T) {
	testwait.Parallel(t)
	s := setup{Config: "sasl.mechanism=SCRAM-SHA-256\nsasl.jaas.config=ScramLoginModule required username=id password=hmac tokenauth=true;"}.Settings(t, "127.0.0.1")
	first, err := s.Sarama("test", connect.NewDialer(t.Context())).Net.SASL.SCRAMClientGeneratorFunc().Step("")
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
	return setup{Args: args, Files: texts{"ca.pem": rootCA.certPEM()}, Config: `security.protocol=sasl_plaintext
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
	testwait.Parallel(t)
	broker, endpoint := startOAuthBroker(t), startTokenEndpoint(t, brokerCert.serverTLS())
	java := "security.protocol=SASL_PLAINTEXT\nsasl.mechanism=OAUTHBEARER\nsasl.oauthbearer.token.endpoint.url=" + endpoint.URL + "/token\n" +
		`sasl.jaas.config=org.apache.kafka.common.security.oauthbearer.OAuthBearerLoginModule required extension_logicalCluster="lkc-1" ssl.truststore.location="ca.jks" `
	files := texts{"ca.jks": rootCA.trustStoreJKS()}
	for name, user := range map[string]setup{
		"librdkafka":   kcatOAuth(endpoint.URL+"/token", ""),
		"Java in JAAS": {Files: files, Config: java + `clientId="dashboard" clientSecret="` + clientSecret + `" scope="kafka";`},
		"Java in keys": {Files: files, Config: java + ";\nsasl.oauthbearer.scope=kafka\nsasl.oauthbearer.client.credentials.client.id=dashboard\n" +
			"sasl.oauthbearer.client.credentials.client.secret=" + clientSecret},
		"secret as Java sends it": kcatOAuth(endpoint.URL+"/java", ""),
		"secret as the RFC says":  kcatOAuth(endpoint.URL+"/rfc", "-X sasl.oauthbearer.header.urlencode=true"),
		"Strimzi": {Files: files, Config: `security.protocol=SASL_PLAINTEXT
sasl.mechanism=OAUTHBEARER
sasl.login.callback.handler.class=io.strimzi.kafka.oauth.client.JaasClientOauthLoginCallbackHandler
sasl.jaas.config=org.apache.kafka.common.security.oauthbearer.OAuthBearerLoginModule required \
  oauth.token.endpoint.uri="` + endpoint.URL + `/java" oauth.client.id="dashboard" "oauth.client.secret"="` + clientSecret + `" \
  oauth.scope="kafka" oauth.ssl.truststore.location="ca.jks" oauth.sasl.extension.logicalCluster="lkc-1" ;`},
		"as a user": {Files: files, Config: java + "scope=kafka;", Args: "--username dashboard", Env: texts{"PARTISCOPE_PASSWORD": clientSecret}},
	} {
		t.Run(name, func(t *testing.T) {
			endpoint.issued.Store(0)
			s := user.Settings(t, broker)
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
	testwait.Parallel(t)
	endpoint := startTokenEndpoint(t, nil)
	endpoint.lifetime.Store(-1)
	s := kcatOAuth(endpoint.URL+"/token", "").Settings(t, "127.0.0.1")
	tokens := s.Sarama("test", connect.NewDialer(t.Context())).Net.SASL.TokenProvider
	if first, second := must(tokens.Token()).Token, must(tokens.Token()).Token; first == second {
		t.Errorf("the expired token %q was used again", first)
	}
}

func TestOAuthFailures(t *testing.T) {
	testwait.Parallel(t)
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
		allFail(t, user.Settings(t, broker), want)
	}
}

func TestCheckEndsWhileWaitingForAToken(t *testing.T) {
	testwait.Parallel(t)
	ctx, cancel := context.WithCancel(t.Context())
	s := kcatOAuth("http://"+serveSilence(t, cancel), "").Settings(t, startOAuthBroker(t))
	if err := s.Check(ctx); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestPrintingShowsNoSecret(t *testing.T) {
	testwait.Parallel(t)
	o := configtest.ParseFlags(t, "-b", "a", "--username", "u", "-X", "sasl.password="+hush, "-X", "ssl.certificate.pem="+clientCert.chainPEM()+clientCert.keyPEM())
	s := must(config.Load(o, nil))
	withToken := kcatOAuth("https://user:"+hush+"@127.0.0.1/?"+hush, "").Settings(t, "a")
	// fmt calls no method on an unexported field, and follows pointers under a wrong verb.
	nested := struct{ o, s, withToken any }{o, s, withToken}
	for _, verb := range []string{"%v", "%+v", "%#v", "%s", "%q"} {
		for _, v := range []any{o, &o, s, &s, *s.TLS, withToken, s.Login, withToken.Login, nested} {
			if text := fmt.Sprintf(verb, v); strings.Contains(text, hush) || strings.Contains(text, "PRIVATE") || strings.Contains(text, "ecdsa") {
				t.Errorf("%s of %T shows a secret: %s", verb, v, text)
			}
		}
	}
}
