package report_test

import (
	"crypto/sha256"
	"encoding/base64"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode"
	"unicode/utf8"

	"partiscope/kafka/input"
)

// Each has EVIL in the part that a renderer would act on.
var hostileNames = []string{
	"a|EVIL|b", `a\|EVIL`, "`EVIL", "``` EVIL`", "[EVIL](x)", "![EVIL](x)", "*EVIL*", "_EVIL_", "~EVIL~", "$EVIL$", ":EVIL:", "@EVIL", "#1EVIL", "&EVIL;",
	"<EVIL>", "</title><EVIL>", `"><EVIL a='`, "https://EVIL.example", "www.EVIL.example", "a@EVIL.example", `EVIL\`,
	"a\n\n#EVIL", "\x1b[31mEVIL\r", "\u202eEVIL", "\xffEVIL<", strings.Repeat("<EVIL>", 5000),
}

// A stage puts a name everywhere that a broker, a client or a lesson can, and has
// the parts of a report that show it.
type stage struct {
	act   func(s *script, name string)
	parts []string
}

var stages = map[string]stage{
	"churn": {func(s *script, name string) {
		s.feed(input.Timed{Input: &input.Cue{Kind: input.CueAsk, Title: name, Caption: name}})
		s.feed(input.Timed{Input: &input.Cue{Kind: input.CueSay, Title: name, Caption: name, Answer: name, Guess: name}})
		attempt := &input.Attempt{Goal: name, Moves: []string{name}, Figures: []input.Figure{{Name: name, Par: new(1.0)}}, Won: true}
		s.feed(input.Timed{Input: &input.Cue{Kind: input.CueMove, Title: name, Attempt: attempt}})
		s.join("d"+name, time.Second).run(time.Second).drop("d"+name, 2*time.Second).fail(name, 5*time.Second).run(time.Second)
		s.state = name
		s.run(time.Second)
	}, []string{"Overview", "Answers", "Challenge", "Lesson", "Rebalances", "Blind spots", "subscribed differently", "Subscribes to"}},
	"crash": {func(s *script, name string) {
		s.crash("c" + name).run(10 * time.Second)
	}, []string{"Who", "Where", "Evidence", "What to do", "As it unfolded", "Silences"}},
	"poison": {func(s *script, _ string) { poison(s) }, []string{"at offset", "holding the stuck", "its victim"}},
	"restarts": {func(s *script, name string) {
		s.restart("a" + name).restart("b" + name).restart("c" + name)
	}, []string{"Down", "Other events"}},
	"migration": {func(s *script, name string) { s.migrate("a" + name) }, []string{"Still classic"}},
	"commits":   {func(s *script, _ string) { share(s.reset(0, 0)) }, []string{"went back", "Several holders"}},
}

// eachHostile checks the report of every stage with every name.
func eachHostile(t *testing.T, write func(*script, testing.TB) string, check func(t *testing.T, name, report string)) {
	for title, stage := range stages {
		t.Run(title, func(t *testing.T) {
			t.Parallel()
			for _, name := range hostileNames {
				s := newScript()
				s.topic, s.assignor, s.interval = name, name, time.Second
				s.watch("other", 1, "a").run(time.Second)
				s.feed(input.Timed{Input: &input.Setup{Broker: name, Group: name, Interval: s.interval, OffsetsInterval: time.Second}})
				s.create(name, 6)
				for _, client := range []string{"a" + name, "b" + name, "c" + name} {
					s.admit(client)
					m := s.member(client)
					m.InstanceID, m.Host = client, name
				}
				s.members[0].Pattern = name
				s.assign()
				stage.act(s.run(30*time.Second), name)

				report := write(s, t)
				printable(t, report)
				says(t, report, append([]string{"EVIL"}, stage.parts...)...)
				check(t, name, report)
			}
		})
	}
}

func printable(t *testing.T, text string) {
	t.Helper()
	if !utf8.ValidString(text) || strings.ContainsFunc(text, func(r rune) bool { return r != '\n' && !unicode.IsGraphic(r) }) {
		t.Errorf("unprintable characters in %q", text)
	}
}

// outsideCode drops a line's code spans, as CommonMark finds them.
func outsideCode(line string) (text string) {
	runs := regexp.MustCompile("`+").FindAllStringIndex(line, -1)
	from := 0
	for i, open := range runs {
		closing := slices.IndexFunc(runs[i+1:], func(run []int) bool { return run[1]-run[0] == open[1]-open[0] })
		if open[0] >= from && closing >= 0 {
			text, from = text+line[from:open[0]], runs[i+1+closing][1]
		}
	}
	return text + line[from:]
}

// outsideFences drops the blocks of code, each of which has one command.
func outsideFences(markdown string) string {
	block := regexp.MustCompile("(?m)^(```+)sh\n(.*)\n(```+)$")
	return block.ReplaceAllStringFunc(markdown, func(code string) string {
		if parts := block.FindStringSubmatch(code); parts[1] != parts[3] || strings.Contains(parts[2], parts[1]) {
			return code
		}
		return ""
	})
}

func TestNamesStayTextInMarkdown(t *testing.T) {
	eachHostile(t, (*script).markdown, func(t *testing.T, name, markdown string) {
		cells := 0
		for line := range strings.Lines(outsideFences(markdown)) {
			if text := outsideCode(line); strings.Contains(text, "EVIL") || strings.ContainsAny(text, "`<[\\") || len(line) > 5000 {
				t.Errorf("%.40q is live in: %s", name, line)
			}
			n := strings.Count(strings.NewReplacer(`\\`, "", `\|`, "").Replace(line), "|")
			if !strings.HasPrefix(line, "|") {
				n = 0
			} else if cells > 0 && n != cells {
				t.Errorf("%.40q breaks a table: %s", name, line)
			}
			cells = n
		}
	})
}

func TestNamesStayTextInHTML(t *testing.T) {
	tags := regexp.MustCompile(`<[^>]*>`)
	eachHostile(t, (*script).html, func(t *testing.T, name, page string) {
		for _, tag := range tags.FindAllString(page, -1) {
			if strings.Contains(tag, "EVIL") {
				t.Errorf("%.40q is in a tag: %s", name, tag)
			}
		}
	})
}

func TestPageStandsAlone(t *testing.T) {
	page := incident().html(t)
	if outside := regexp.MustCompile(`<script|<link|href=|src=|style=|@import|url\([^#]|https?:`).FindString(page); outside != "" {
		t.Errorf("the page has %q", outside)
	}
	style := sha256.Sum256([]byte(regexp.MustCompile(`(?s)<style>(.*)</style>`).FindStringSubmatch(page)[1]))
	hash := strings.ReplaceAll(base64.StdEncoding.EncodeToString(style[:]), "+", "&#43;")
	says(t, page, "default-src 'none'; style-src 'sha256-"+hash+"'")
}
