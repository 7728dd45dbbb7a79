package config

import (
	"maps"
	"regexp"
	"strings"
	"testing"
	"unicode/utf8"
)

var goodJAAS = map[string]map[string]string{
	`a.b.PlainLoginModule required username="u" password="p";`:     {"username": "u", "password": "p"},
	"M   REQUIRED\n\tusername = 'u'  password='not;a=real$one' ; ": {"username": "u", "password": "not;a=real$one"},
	`M required a="it's" b='say "hi"' c="";`:                       {"a": "it's", "b": `say "hi"`, "c": ""},
	`M required a="\"\\\t\101\q" b="//x /* y */";`:                 {"a": "\"\\\tAq", "b": "//x /* y */"},
	"M required /* a=1 */ useKeyTab=true // b=2\n id=a-1.b;":       {"useKeyTab": "true", "id": "a-1.b"},
	`M required a="no semicolon"`:                                  {"a": "no semicolon"},
	`M required "oauth.client.id"="a" 'b'=c;`:                      {"oauth.client.id": "a", "b": "c"},
	`Client { Z required a=z; }; KafkaClient { M required a=b; };`: {"a": "b"},
	"M\u00a0required\u00a0a=\"b\u00a0\";":                          {"a": "b\u00a0"},
	`M optional;`:                                                  {},
}

var badJAAS = map[string]string{
	``:                                 "must start with a login module",
	`M password="hush";`:               "must start with a login module",
	`M required password="hush`:        "quote is not closed",
	`M required password="hush\";`:     "quote is not closed",
	`M required password=“hush”;`:      "straight quotes",
	`M required password="a"hush"b";`:  "option 2 is not",
	`M required password=;`:            "option 1 is not",
	`M required a=b; hush required;`:   "one login module",
	`KafkaServer { M required a=b; };`: "no whole KafkaClient section",
}

func TestParseJAAS(t *testing.T) {
	t.Parallel()
	for text, want := range goodJAAS {
		if got, err := parseJAAS(text); err != nil || !maps.Equal(got.options, want) {
			t.Errorf("%s: got %q, %v", text, got.options, err)
		}
	}
	for text, want := range badJAAS {
		if _, err := parseJAAS(text); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hush") {
			t.Errorf("%s: got %v, want %q and no secret", text, err, want)
		}
	}
	if _, err := parseJAAS(strings.Repeat("a", maxJAASSize+1)); err == nil || !strings.Contains(err.Error(), "64 KiB") {
		t.Errorf("a long line gives %v", err)
	}
}

// FuzzParseJAAS checks that an error never depends on the words of the input,
// and that any password survives being quoted.
func FuzzParseJAAS(f *testing.F) {
	for text := range goodJAAS {
		f.Add(text)
	}
	for text := range badJAAS {
		f.Add(text)
	}
	fixedMessage := regexp.MustCompile(`^(option \d+ is not name="value"|a quote is not closed|it (must start|goes on|has no|has a stray|is longer) [\w ,:="]+)$`)
	escape := strings.NewReplacer(`\`, `\\`, `"`, `\"`)
	f.Fuzz(func(t *testing.T, text string) {
		parsed, err := parseJAAS(text)
		if err != nil && !fixedMessage.MatchString(err.Error()) {
			t.Errorf("unexpected message %q", err)
		}
		if err == nil && parsed.module == "" {
			t.Error("accepted with no module")
		}
		if !utf8.ValidString(text) || len(text) > maxJAASSize/4 {
			return
		}
		parsed, err = parseJAAS(`M required password="` + escape.Replace(text) + `";`)
		if err != nil || parsed.options["password"] != text {
			t.Errorf("the password %q came back as %q, %v", text, parsed.options["password"], err)
		}
	})
}
