package config

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	krb "github.com/jcmturner/gokrb5/v8/client"
	"github.com/jcmturner/gokrb5/v8/credentials"
	"github.com/jcmturner/gokrb5/v8/crypto"
	"github.com/jcmturner/gokrb5/v8/iana/nametype"
	"github.com/jcmturner/gokrb5/v8/keytab"
	"github.com/jcmturner/gokrb5/v8/types"

	"partiscope/kafka/connect"
)

// Active Directory does not answer the library's FAST negotiation as it expects.
var withoutFAST = krb.DisablePAFXFAST(true)

// readCredentials is called for each login at the KDC.
type readCredentials = func() (connect.KerberosCredentials, error)

func newKerberosLogin(vs values, module jaas, env environment) (connect.Login, error) {
	conf, err := loadKrb5Conf(vs[fieldKrb5Conf], env)
	if err != nil {
		return nil, err
	}
	keytab, password := vs[fieldKeytab], vs[fieldPassword]
	if strings.EqualFold(module.option("useKeyTab"), "false") && keytab.source == vs[fieldJAAS].source {
		keytab = value{}
	}
	principal := vs[fieldPrincipal]
	if user := vs[fieldUsername]; user.isSet() && (!principal.isSet() || user.source > principal.source) {
		principal = user
	}
	var read readCredentials
	switch {
	case keytab.isSet() && (!password.isSet() || keytab.source >= password.source):
		read, err = conf.withKeytab(keytab, principal.text)
	case password.isSet() && principal.isSet():
		read, err = conf.withPassword(principal.text, password.text)
	default:
		read, err = conf.withTicketCache(vs[fieldTicketCache], principal.text, env)
	}
	return connect.NewKerberosLogin(cmp.Or(vs[fieldKerberosService].text, "kafka"), read), err
}

func (c krb5Conf) splitPrincipal(principal string) (name, realm string, err error) {
	name, realm = principal, c.LibDefaults.DefaultRealm
	if i := strings.LastIndex(principal, "@"); i >= 0 {
		name, realm = principal[:i], principal[i+1:]
	}
	if realm == "" {
		err = fmt.Errorf("the Kerberos principal %s has no realm: add @REALM, or set default_realm in krb5.conf", quote(name))
	}
	return name, realm, err
}

func (c krb5Conf) withPassword(principal, password string) (readCredentials, error) {
	name, realm, err := c.splitPrincipal(principal)
	return func() (connect.KerberosCredentials, error) {
		return connect.KerberosCredentials{Client: krb.NewWithPassword(name, realm, password, c.Config, withoutFAST)}, nil
	}, err
}

// withKeytab reads the file again for each login, so that it can be rotated. While it
// cannot be read, or if it was a pipe, the last good one is used.
func (c krb5Conf) withKeytab(v value, principal string) (readCredentials, error) {
	v.text = strings.TrimPrefix(v.text, "FILE:")
	lastGood, err := readFile(v.path())
	if err == nil {
		_, err = c.parseKeytab(lastGood, principal)
	}
	if err != nil {
		return nil, v.wrapError(err)
	}
	return func() (connect.KerberosCredentials, error) {
		if info, err := os.Stat(v.path()); err == nil && info.Mode().IsRegular() {
			data, _ := readFile(v.path())
			if parsed, err := c.parseKeytab(data, principal); err == nil {
				lastGood = data
				return parsed, nil
			}
		}
		return c.parseKeytab(lastGood, principal)
	}, nil
}

// parseKeytab takes the keytab's first principal if none is named.
func (c krb5Conf) parseKeytab(data []byte, principal string) (none connect.KerberosCredentials, _ error) {
	table := keytab.New()
	// The library's error would quote the keys.
	if recoverAsError(func() error { return table.Unmarshal(data) }) != nil || len(table.Entries) == 0 {
		return none, errors.New("not a keytab, or a damaged one")
	}
	first := table.Entries[0].Principal.String()
	name, realm, err := c.splitPrincipal(cmp.Or(principal, first))
	if err != nil {
		return none, err
	}
	var held []int32
	for _, entry := range table.Entries {
		if _, err := crypto.GetEtype(entry.Key.KeyType); err == nil && entry.Principal.String() == name+"@"+realm {
			held = append(held, entry.Key.KeyType)
		}
	}
	if len(held) == 0 {
		return none, fmt.Errorf("it has no usable key for %.100s@%.100s (its first is for %.200s)", name, realm, first)
	}
	// The KDC takes the first kind of key that it has, and may need another for the session.
	var preferred, others []int32
	for _, id := range c.LibDefaults.DefaultTktEnctypeIDs {
		if slices.Contains(held, id) {
			preferred = append(preferred, id)
		} else {
			others = append(others, id)
		}
	}
	if len(preferred) == 0 {
		preferred = held
	}
	conf := *c.Config
	conf.LibDefaults.DefaultTktEnctypeIDs = slices.Concat(preferred, others)
	return connect.KerberosCredentials{Client: krb.NewWithKeytab(name, realm, table, &conf, withoutFAST), Digest: sha256.Sum256(data)}, nil
}

func (c krb5Conf) withTicketCache(v value, principal string, env environment) (readCredentials, error) {
	if !v.isSet() {
		name := cmp.Or(env.get("KRB5CCNAME"), c.defaultCache, "/tmp/krb5cc_%{uid}")
		v = value{text: strings.ReplaceAll(name, "%{uid}", strconv.Itoa(os.Getuid()))}
	}
	v.text = strings.TrimPrefix(v.text, "FILE:")
	if kind, _, found := strings.Cut(v.text, ":"); found && len(kind) > 1 && kind == strings.ToUpper(kind) {
		return nil, fmt.Errorf("a Kerberos ticket cache of type %s cannot be read: set KRB5CCNAME=FILE:/some/path and run kinit", quote(kind))
	}
	read := func() (connect.KerberosCredentials, error) {
		parsed, err := c.readTicketCache(v.path(), principal)
		if err != nil {
			err = fmt.Errorf("no Kerberos ticket in %.255s: %w; run kinit, or pass --keytab, or --username with %s",
				v.text, err, envName("password"))
		}
		return parsed, err
	}
	_, err := read()
	return read, err
}

func (c krb5Conf) readTicketCache(path, principal string) (none connect.KerberosCredentials, _ error) {
	data, err := readFile(path)
	if err != nil {
		return none, err
	}
	var cache credentials.CCache
	var client *krb.Client
	if recoverAsError(func() (err error) {
		if err = cache.Unmarshal(slices.Clip(data)); err == nil {
			client, err = krb.NewFromCCache(&cache, c.Config, withoutFAST)
		}
		return err
	}) != nil {
		return none, errors.New("it is empty, damaged or not a ticket cache")
	}
	name, realm := cache.GetClientPrincipalName().PrincipalNameString(), cache.GetClientRealm()
	if principal != "" && principal != name && principal != name+"@"+realm {
		return none, fmt.Errorf("it is for %.100s@%.100s, not %.200s", name, realm, principal)
	}
	granting, found := cache.GetEntry(types.NewPrincipalName(nametype.KRB_NT_SRV_INST, "krbtgt/"+realm))
	if found && time.Now().After(granting.EndTime) {
		return none, errors.New("it expired at " + granting.EndTime.Local().Format(time.DateTime))
	}
	return connect.KerberosCredentials{Client: client, Digest: sha256.Sum256(data)}, nil
}
