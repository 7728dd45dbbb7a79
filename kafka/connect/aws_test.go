package connect_test

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kfake"

	"partiscope/kafka/connect"
	"partiscope/kafka/connect/config/configtest"
	"partiscope/kafka/testwait"
)

// confineAWS leaves AWS's credential chain nothing but dummy keys. Left alone, it
// would find the developer's own, or ask the instance metadata service.
func confineAWS() {
	for _, variable := range os.Environ() {
		if name, _, _ := strings.Cut(variable, "="); strings.HasPrefix(name, "AWS_") {
			mustDo(os.Unsetenv(name)) // among them the container's and the web identity's
		}
	}
	for name, text := range (texts{
		"AWS_EC2_METADATA_DISABLED": "true",
		"AWS_ACCESS_KEY_ID":         "FROMENV", "AWS_SECRET_ACCESS_KEY": secretOf("FROMENV"),
		"AWS_CONFIG_FILE": os.DevNull, "AWS_SHARED_CREDENTIALS_FILE": os.DevNull,
		"AWS_ENDPOINT_URL": "http://127.0.0.1:0", // no port at all, until a test starts its STS
		"AWS_MAX_ATTEMPTS": "1",
	}) {
		mustDo(os.Setenv(name, text))
	}
}

func secretOf(keyID string) string { return hush + "/+" + keyID }

// signedBy checks a token as AWS's Signature Version 4 says, without AWS's
// library, and returns the key id or nothing.
func signedBy(message, region string) string {
	token, _, _ := strings.Cut(strings.TrimPrefix(message, "n,,\x01auth=Bearer "), "\x01")
	text, _ := base64.RawURLEncoding.DecodeString(token)
	signed, err := url.Parse(string(text))
	if err != nil {
		return ""
	}
	query := signed.Query()
	signature, stamp := query.Get("X-Amz-Signature"), query.Get("X-Amz-Date")
	query.Del("X-Amz-Signature")
	query.Del("User-Agent")
	at, err := time.Parse("20060102T150405Z", stamp)
	keyID, _, _ := strings.Cut(query.Get("X-Amz-Credential"), "/")
	if err != nil || time.Since(at).Abs() > 15*time.Minute || query.Get("Action") != "kafka-cluster:Connect" ||
		(keyID == "FROMROLE") != (query.Get("X-Amz-Security-Token") == "session-"+hush) {
		return ""
	}
	scope := []string{stamp[:8], region, "kafka-cluster", "aws4_request"}
	request := fmt.Sprintf("GET\n/\n%s\nhost:kafka.%s.amazonaws.com\n\nhost\n%x",
		strings.ReplaceAll(query.Encode(), "+", "%20"), region, sha256.Sum256(nil))
	toSign := fmt.Sprintf("AWS4-HMAC-SHA256\n%s\n%s\n%x", stamp, strings.Join(scope, "/"), sha256.Sum256([]byte(request)))
	key := []byte("AWS4" + secretOf(keyID))
	for _, part := range append(scope, toSign) {
		mac := hmac.New(sha256.New, key)
		mac.Write([]byte(part))
		key = mac.Sum(nil)
	}
	if fmt.Sprintf("%x", key) != signature {
		return ""
	}
	return keyID
}

const mskName = "b-1.demo.invalid.kafka.eu-west-1.amazonaws.com"

// onMSK starts a broker that lets one key in, and returns user's settings for it.
// Its name is mapped to it, and so never looked up.
func onMSK(t *testing.T, keyID string, user setup) connect.Settings {
	t.Helper()
	broker := named(t, mskName, kfake.ListenFn(listenBehindGate(issue(rootCA, forHost(mskName)).serverTLS(), "OAUTHBEARER",
		func(message string) bool { return signedBy(message, "eu-west-1") == keyID })))
	secure := trusting(user.Args + " --map-address " + mskName + "=" + broker)
	secure.Config = user.Config
	maps.Copy(secure.Files, user.Files)
	return secure.Settings(t, mskName+":9092")
}

func useAWSProfiles(t *testing.T) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "config")
	mustDo(os.WriteFile(path, []byte(`[profile reader]
aws_access_key_id = FROMPROFILE
aws_secret_access_key = `+secretOf("FROMPROFILE")+`
[profile mistyped]
aws_access_key_id = FROMPROFILE
aws_secret_access_key = wrong-`+hush+`
[profile empty]
region = us-east-1
[profile chatty]
credential_process = echo `+hush+`
`), 0o600))
	t.Setenv("AWS_CONFIG_FILE", path)
}

// startSTS lets the role "reader" be assumed with the external id "x", and counts how often.
func startSTS(t *testing.T) *atomic.Int32 {
	t.Helper()
	var assumed atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if !strings.HasSuffix(r.FormValue("RoleArn"), "/reader") || r.FormValue("ExternalId") != "x" {
			w.WriteHeader(http.StatusForbidden)
			fmt.Fprintf(w, "<ErrorResponse><Error><Code>AccessDenied</Code><Message>%s</Message></Error></ErrorResponse>", hush)
			return
		}
		assumed.Add(1)
		fmt.Fprintf(w, `<AssumeRoleResponse><AssumeRoleResult><Credentials><AccessKeyId>FROMROLE</AccessKeyId>
<SecretAccessKey>%s</SecretAccessKey><SessionToken>session-%s</SessionToken><Expiration>%s</Expiration>
</Credentials></AssumeRoleResult></AssumeRoleResponse>`, secretOf("FROMROLE"), hush, time.Now().Add(time.Hour).UTC().Format(time.RFC3339))
	}))
	t.Cleanup(server.Close)
	t.Setenv("AWS_ENDPOINT_URL", server.URL)
	return &assumed
}

func iamFile(options string) setup {
	return setup{Config: `security.protocol=SASL_SSL
sasl.mechanism=AWS_MSK_IAM
sasl.client.callback.handler.class=software.amazon.msk.auth.iam.IAMClientCallbackHandler
sasl.jaas.config=software.amazon.msk.auth.iam.IAMLoginModule required ` + options + ";"}
}

const roleARN = "arn:aws:iam::000000000000:role/"

func TestAWSLogins(t *testing.T) {
	useAWSProfiles(t)
	assumed, read := startSTS(t), startDebugLog(t)
	t.Setenv("AWS_REGION", "us-east-1") // the broker's name says better
	for _, c := range []struct {
		keyID string
		user  setup
	}{
		{"FROMENV", setup{Args: "--sasl-mechanism aws_msk_iam"}},
		{"FROMENV", iamFile("")},
		{"FROMENV", setup{Config: "security.protocol=SASL_SSL\nsasl.mechanism=OAUTHBEARER\n" +
			"sasl.jaas.config=org.apache.kafka.common.security.oauthbearer.OAuthBearerLoginModule required;\n" +
			"sasl.login.callback.handler.class=software.amazon.msk.auth.iam.IAMOAuthBearerLoginCallbackHandler"}},
		{"FROMPROFILE", setup{Args: "--aws-profile reader"}},
		{"FROMPROFILE", iamFile(`awsProfileName="reader"`)},
		{"FROMROLE", iamFile(`awsRoleArn="` + roleARN + `reader" awsRoleExternalId="x" awsStsRegion="eu-west-1"`)},
	} {
		allConnect(t, onMSK(t, c.keyID, c.user))
	}
	if n := assumed.Load(); n != 1 {
		t.Errorf("three clients assumed the role %d times, want once", n)
	}
	if log := read(); strings.Contains(log, hush) || strings.Contains(log, base64.RawURLEncoding.EncodeToString([]byte("https://kafka"))[:16]) {
		t.Errorf("the log has a secret:\n%s", log)
	}
}

func TestAWSFailures(t *testing.T) {
	useAWSProfiles(t)
	startSTS(t)
	for args, want := range map[string]string{
		"--aws-profile mistyped":                      "rejected the AWS credentials",
		"--aws-profile reader --aws-region us-east-2": "that the region is us-east-2",
		"--aws-profile empty":                         "no AWS credentials were found",
		"--aws-profile chatty":                        "credential_process failed",
		"--aws-role-arn " + roleARN + "admin":         "AWS STS refused AssumeRole (AccessDenied)",
	} {
		allFail(t, onMSK(t, "FROMPROFILE", setup{Args: args}), want)
	}
	t.Setenv("AWS_ENDPOINT_URL", "http://"+deadAddress(t))
	allFail(t, onMSK(t, "FROMROLE", setup{Args: "--aws-role-arn " + roleARN + "reader"}), "AWS STS is out of reach: connection refused")

	for args, want := range map[string]string{
		"--sasl-mechanism AWS_MSK_IAM":           "needs a region",
		"--aws-profile nobody":                   `no AWS profile "nobody"`,
		"--aws-profile reader --aws-region a/b.": "a region such as",
	} {
		_, err := setup{Args: "-b 127.0.0.1 " + args}.Load(t)
		wantMessage(t, err, want)
	}
}

func TestIAMTurnsTLSOn(t *testing.T) {
	testwait.Parallel(t)
	for args, want := range map[string]bool{"": true, "-X security.protocol=PLAINTEXT": true, "-X security.protocol=SASL_PLAINTEXT": false} {
		if s := (setup{Args: "--sasl-mechanism AWS_MSK_IAM --aws-region eu-west-1 " + args}).Settings(t, "127.0.0.1"); (s.TLS != nil) != want {
			t.Errorf("%q gives %s", args, configtest.Summary(s))
		}
	}
}
