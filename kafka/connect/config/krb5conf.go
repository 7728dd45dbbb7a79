package config

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	krbconfig "github.com/jcmturner/gokrb5/v8/config"
)

// maxKrb5Files ends a loop of includes.
const maxKrb5Files = 100

// krb5Defaults are MIT's where the library's differ, except that TCP is tried
// first: behind a firewall that drops UDP, each exchange would wait 5 s.
const krb5Defaults = `dns_lookup_kdc = true
udp_preference_limit = 2
default_tkt_enctypes = ` + aesTypes + `
default_tgs_enctypes = ` + aesTypes

const aesTypes = "aes256-cts-hmac-sha1-96 aes128-cts-hmac-sha1-96 aes256-cts-hmac-sha384-192 aes128-cts-hmac-sha256-128"

// krb5Keys are all that is taken from [libdefaults]. The library refuses a file
// over values that it has no use for, such as Red Hat's dns_canonicalize_hostname.
var krb5Keys = []string{"default_realm", "dns_lookup_kdc", "udp_preference_limit", "clockskew", "canonicalize"}

// krb5Conf is a krb5.conf with the files that it includes.
type krb5Conf struct {
	*krbconfig.Config
	defaultCache string
}

// krb5Reader gathers lines by section, since the library follows no include and
// keeps only the last [realms].
type krb5Reader struct {
	sections map[string][]string
	files    int
}

func loadKrb5Conf(v value, env environment) (krb5Conf, error) {
	paths := []string{v.path()}
	if !v.isSet() {
		v = value{text: cmp.Or(env.get("KRB5_CONFIG"), "/etc/krb5.conf"), name: "KRB5_CONFIG"}
		paths = filepath.SplitList(v.text)
	}
	r := krb5Reader{sections: map[string][]string{}}
	for _, path := range paths {
		if err := r.read(path); err != nil && (len(paths) == 1 || !errors.Is(err, fs.ErrNotExist)) {
			return krb5Conf{}, fmt.Errorf("a Kerberos login needs a krb5.conf, which %s names: %w", v.name, err)
		}
	}
	var conf krb5Conf
	lines := []string{"[libdefaults]", krb5Defaults}
	// MIT takes the first of two values, and the library the last.
	for _, line := range slices.Backward(r.sections["[libdefaults]"]) {
		name, text, _ := strings.Cut(line, "=")
		if name = strings.ToLower(strings.TrimSpace(name)); slices.Contains(krb5Keys, name) {
			lines = append(lines, line)
		} else if name == "default_ccache_name" {
			conf.defaultCache = strings.TrimSpace(text)
		}
	}
	for _, section := range []string{"[domain_realm]", "[realms]"} {
		// The library confuses an empty section with the next.
		lines = slices.Concat(lines, []string{section, ""}, r.sections[section])
	}
	err := recoverAsError(func() (err error) {
		conf.Config, err = krbconfig.NewFromString(strings.Join(lines, "\n"))
		return err
	})
	if conf.Config == nil {
		return conf, v.wrapError(fmt.Errorf("not a valid krb5.conf (%.200w)", err))
	}
	return conf, nil
}

// krb5Included matches the files that includedir takes.
var krb5Included = lazyRegexp(`^([\w-]+|[^.].*\.conf)$`)

func (r *krb5Reader) read(path string) error {
	if r.files++; r.files > maxKrb5Files {
		return fmt.Errorf("%s: more than %d files are included", path, maxKrb5Files)
	}
	data, err := readFile(path)
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	section := ""
	for _, line := range trimmedLines(decodeText(data)) {
		var included []string
		if file, found := strings.CutPrefix(line, "include "); found {
			included = append(included, strings.TrimSpace(file))
		} else if dir, found := strings.CutPrefix(line, "includedir "); found {
			dir = strings.TrimSpace(dir)
			entries, _ := os.ReadDir(dir) // a file copied from a server names folders that are not here
			for _, entry := range entries {
				if krb5Included().MatchString(entry.Name()) && !entry.IsDir() {
					included = append(included, filepath.Join(dir, entry.Name()))
				}
			}
		} else if strings.HasPrefix(line, "[") {
			name, _, _ := strings.Cut(line, "]")
			section = strings.ToLower(name) + "]"
		} else {
			r.sections[section] = append(r.sections[section], line)
		}
		for _, file := range included {
			if err := r.read(file); err != nil {
				return err
			}
		}
	}
	return nil
}

// recoverAsError is for the Kerberos library's parsers, which index past the end of
// a file that is cut short.
func recoverAsError(parse func() error) (err error) {
	defer func() {
		if recover() != nil {
			err = errors.New("it is malformed")
		}
	}()
	return parse()
}
