package config

import (
	"errors"
	"fmt"
	"strings"

	"github.com/goccy/go-yaml"
	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/lexer"
	"github.com/goccy/go-yaml/parser"
	"github.com/goccy/go-yaml/token"
)

// The parser's time grows with the square of these.
const (
	maxYAMLSize  = 64 << 10
	maxYAMLDepth = 32
)

const curlyQuotes = "“”‘’„"

var (
	springYAML = lazyRegexp(`(?im)^spring(\.kafka[\w.-]*)?:\s*(#.*)?$`)
	// mavenToken is filled in by the build, and is not YAML until then.
	mavenToken = lazyRegexp(`(?m)(: +)(@[\w.-]+@) *$`)
)

// parseYAML flattens each document of an application.yml into dotted keys. It
// keeps scalars as they are written, so that a password of 007 stays one.
func parseYAML(text string) ([][]entry, error) {
	if len(text) > maxYAMLSize {
		return nil, errors.New("it is larger than the limit of 64 KiB for YAML")
	}
	text = lineEnd().ReplaceAllString(text, "\n")
	tokens, depth := lexer.Tokenize(mavenToken().ReplaceAllString(text, `$1"$2"`)), 0
	for _, t := range tokens {
		switch t.Type {
		case token.SequenceStartType, token.MappingStartType:
			depth++
		case token.SequenceEndType, token.MappingEndType:
			depth = max(depth-1, 0)
		}
		if depth > maxYAMLDepth || t.Type == token.SequenceEntryType && t.Position.Column > 8*maxYAMLDepth {
			return nil, fmt.Errorf("line %d is nested too deeply", t.Position.Line)
		}
	}
	file, err := parser.Parse(tokens, 0, parser.AllowDuplicateMapKey())
	if err != nil {
		// The library's message quotes the line, so keep only its number.
		line, hint := 1, "check its quotes, and that it is indented with plain spaces"
		if syntax, ok := errors.AsType[yaml.Error](err); ok && syntax.GetToken() != nil {
			line = syntax.GetToken().Position.Line
		}
		if lines := strings.Split(text, "\n"); line > 0 && line <= len(lines) && strings.ContainsAny(lines[line-1], curlyQuotes) {
			hint = `it has curly quotes, so use straight ones (")`
		}
		return nil, fmt.Errorf("line %d is not YAML: %s", line, hint)
	}
	var documents [][]entry
	for _, document := range file.Docs {
		var f flattener
		if f.add("", document.Body); f.err != nil {
			return nil, f.err
		}
		documents = append(documents, f.entries)
	}
	return documents, nil
}

type flattener struct {
	entries []entry
	err     error
}

func (f *flattener) add(name string, node ast.Node) {
	aboutKafka := strings.HasPrefix(strings.ToLower(name), "spring.kafka")
	switch node := node.(type) {
	case *ast.MappingNode:
		for _, pair := range node.Values {
			f.add(name, pair)
		}
	case *ast.MappingValueNode:
		f.add(strings.TrimPrefix(name+"."+node.Key.GetToken().Value, "."), node.Value)
	case *ast.AnchorNode:
		f.add(name, node.Value)
	case *ast.TagNode:
		f.add(name, node.Value)
	case *ast.AliasNode:
		if aboutKafka {
			f.err = fmt.Errorf("line %d has a YAML alias, which is not followed: write the value out", node.GetToken().Position.Line)
		}
	case *ast.SequenceNode:
		var items flattener
		for _, item := range node.Values {
			items.add(name, item)
		}
		var texts []string
		for _, item := range items.entries {
			texts = append(texts, item.text)
		}
		f.entries, f.err = append(f.entries, entry{name: name, text: strings.Join(texts, ",")}), errors.Join(f.err, items.err)
	case *ast.NullNode:
		f.entries = append(f.entries, entry{name: name})
	case *ast.LiteralNode:
		f.entries = append(f.entries, entry{name: name, text: node.Value.Value})
	case ast.ScalarNode:
		t := node.GetToken()
		if aboutKafka && t.Type == token.StringType && strings.IndexAny(t.Value, curlyQuotes) == 0 {
			f.err = fmt.Errorf(`line %d has curly quotes, which YAML takes as part of the value: use straight ones (")`, t.Position.Line)
		}
		f.entries = append(f.entries, entry{name: name, text: t.Value})
	}
}
