// Package configtest loads connection settings as a user would provide them.
package configtest

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unicode"

	"github.com/spf13/pflag"

	"partiscope/kafka/connect"
	"partiscope/kafka/connect/config"
)

// Secret is in every password and key of a test, so that one search finds any leak.
const Secret = "hush"

// User is what a user provides. Files go in a new folder, for which {dir} stands in
// Args and Env. Config, if set, is saved there as client.properties and given to -F.
type User struct {
	Config string
	Files  map[string]string
	Env    map[string]string
	Args   string
}

// ParseFlags parses connection flags.
func ParseFlags(t testing.TB, args ...string) config.Options {
	t.Helper()
	var o config.Options
	flags := pflag.NewFlagSet("test", pflag.ContinueOnError)
	o.AddFlags(flags)
	if err := flags.Parse(args); err != nil {
		t.Fatal(err)
	}
	return o
}

// Load writes the user's files and loads the settings, with args before the user's own.
func (u User) Load(t testing.TB, args ...string) (connect.Settings, error) {
	t.Helper()
	dir := t.TempDir()
	write := func(name, text string) {
		path := filepath.Join(dir, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(text), 0o600)); err != nil {
			t.Fatal(err)
		}
	}
	for name, text := range u.Files {
		write(name, text)
	}
	if u.Config != "" {
		write("client.properties", u.Config)
		args = append(args, "-F", filepath.Join(dir, "client.properties"))
	}
	for _, arg := range strings.Fields(u.Args) {
		args = append(args, strings.ReplaceAll(arg, "{dir}", dir))
	}
	// The machine's own Kerberos settings are never used.
	env := map[string]string{"KRB5_CONFIG": "{dir}/krb5.conf", "KRB5CCNAME": "{dir}/tickets"}
	maps.Copy(env, u.Env)
	var environ []string
	for name, text := range env {
		environ = append(environ, name+"="+strings.ReplaceAll(text, "{dir}", dir))
	}
	return config.Load(ParseFlags(t, args...), environ)
}

// Settings is Load with -b for each of brokers. It fails the test on an error.
func (u User) Settings(t testing.TB, brokers ...string) connect.Settings {
	t.Helper()
	var args []string
	for _, broker := range brokers {
		args = append(args, "-b", broker)
	}
	s, err := u.Load(t, args...)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

// Summary is the settings in a line, with the password.
func Summary(s connect.Settings) string {
	text := strings.Join(s.Brokers, ",")
	if s.TLS != nil {
		text += " TLS"
	}
	if s.Login != nil {
		text += " " + s.Login.Name()
	}
	if login, ok := s.Login.(connect.PasswordLogin); ok {
		text += fmt.Sprintf(" %s:%s", login.Username, login.Password())
	}
	return text + " as " + s.ClientID()
}

// WantMessage checks that err is one harmless line with each of the words.
func WantMessage(t testing.TB, err error, words ...string) {
	t.Helper()
	if err == nil {
		t.Errorf("no error, want one with %q", words)
		return
	}
	message := err.Error()
	for _, word := range words {
		if !strings.Contains(message, word) {
			t.Errorf("%q lacks %q", message, word)
		}
	}
	if strings.Contains(message, Secret) || strings.ContainsFunc(message, unicode.IsControl) {
		t.Errorf("%q has a secret or a control character", message)
	}
}

// WhyUnreadable is this system's wording of why path cannot be read.
func WhyUnreadable(path string) string {
	_, err := os.ReadFile(path)
	return errors.Unwrap(err).Error()
}
