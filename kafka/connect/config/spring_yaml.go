package config

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/goccy/go-yaml"
	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/lexer"
	"github.com/goccy/go-yaml/parser"
	"github.com/goccy/go-yaml/token"
)

const (
	// The parser's time grows with the square of these.
	maxYAMLSize  = 64 << 10
	maxYAMLDepth = 32
	// maxYAMLNodes bounds what aliases can expand to.
	maxYAMLNodes = 100_000
)

const curlyQuotes = "“”‘’„"

// mavenToken is filled in by the build, and is not YAML until then.
var mavenToken = lazyRegexp(`(?m)([:-] +)(@[\w.-]+@[^\s"]*)( +#.*)?$`)

// parseYAML flattens each document of an application.yml into dotted keys. It
// keeps scalars as they are written, so that a password of 007 stays one.
func parseYAML(text string) ([][]entry, error) {
	if len(text) > maxYAMLSize {
		return nil, errors.New("it is larger than the limit of 64 KiB for YAML")
	}
	tokens := lexer.Tokenize(mavenToken().ReplaceAllString(text, `$1"$2"`))
	if err := checkYAMLTokens(tokens); err != nil {
		return nil, err
	}
	var documents [][]entry
	// Each document is parsed by itself, since the parser drops all that follows an empty one.
	for len(tokens) > 0 {
		end := 1 + slices.IndexFunc(tokens[1:], func(t *token.Token) bool { return t.Type == token.DocumentHeaderType })
		if end == 0 {
			end = len(tokens)
		}
		file, err := parser.Parse(tokens[:end], 0, parser.AllowDuplicateMapKey())
		if err != nil {
			return nil, yamlSyntaxError(err, text)
		}
		for _, document := range file.Docs {
			entries, err := flatten(yamlAnchors{}.tree(document.Body))
			if err != nil {
				return nil, err
			}
			documents = append(documents, entries)
		}
		tokens = tokens[end:]
	}
	return documents, nil
}

func checkYAMLTokens(tokens token.Tokens) error {
	depth := 0
	for _, t := range tokens {
		switch t.Type {
		case token.SequenceStartType, token.MappingStartType:
			depth++
		case token.SequenceEndType, token.MappingEndType:
			depth = max(depth-1, 0)
		case token.TagType:
			if !strings.HasPrefix(t.Value, "!!") { // Spring does not start with such a file
				return fmt.Errorf("line %d has a value that starts with !, which YAML takes for a tag: put it in quotes", t.Position.Line)
			}
		}
		if depth > maxYAMLDepth || t.Type == token.SequenceEntryType && t.Position.Column > 8*maxYAMLDepth {
			return fmt.Errorf("line %d is nested too deeply", t.Position.Line)
		}
	}
	return nil
}

// yamlSyntaxError keeps only the line's number, since the library's message quotes the line.
func yamlSyntaxError(err error, text string) error {
	line, hint := 1, "check its quotes, and that it is indented with plain spaces"
	if syntax, ok := errors.AsType[yaml.Error](err); ok && syntax.GetToken() != nil {
		line = syntax.GetToken().Position.Line
	}
	if lines := strings.Split(text, "\n"); line > 0 && line <= len(lines) && strings.ContainsAny(lines[line-1], curlyQuotes) {
		hint = `it has curly quotes, so use straight ones (")`
	}
	return fmt.Errorf("line %d is not YAML: %s", line, hint)
}

// yamlMapping keeps a key that is there twice, which a map would not.
type yamlMapping []yamlPair

type yamlPair struct {
	key   string
	value any
}

// yamlAnchors has the tree of each &anchor so far.
type yamlAnchors map[string]any

// tree returns a yamlMapping, a []any, a string, or an error in place of a doubtful value.
func (anchors yamlAnchors) tree(node ast.Node) any {
	switch node := node.(type) {
	case *ast.MappingNode:
		return anchors.mapping(node.Values)
	case *ast.MappingValueNode:
		return anchors.mapping([]*ast.MappingValueNode{node})
	case *ast.SequenceNode:
		items := []any{}
		for _, item := range node.Values {
			items = append(items, anchors.tree(item))
		}
		return items
	case *ast.AnchorNode:
		tree := anchors.tree(node.Value)
		anchors[node.Name.GetToken().Value] = tree
		return tree
	case *ast.AliasNode:
		if tree, found := anchors[node.Value.GetToken().Value]; found {
			return tree
		}
		return fmt.Errorf("line %d has a YAML alias with no anchor before it: put a value that starts with * in quotes", node.GetToken().Position.Line)
	case *ast.TagNode:
		return anchors.tree(node.Value)
	case *ast.NullNode:
		return ""
	case *ast.LiteralNode:
		return node.Value.Value
	case ast.ScalarNode:
		t := node.GetToken()
		if t.Type == token.StringType && strings.IndexAny(t.Value, curlyQuotes) == 0 {
			return fmt.Errorf(`line %d has curly quotes, which YAML takes as part of the value: use straight ones (")`, t.Position.Line)
		}
		return t.Value
	}
	return nil
}

// mapping also takes in the mappings after a merge key (<<), for the keys that it lacks.
func (anchors yamlAnchors) mapping(nodes []*ast.MappingValueNode) yamlMapping {
	var own yamlMapping
	var merged []any
	has := map[string]bool{}
	for _, node := range nodes {
		pair := yamlPair{node.Key.GetToken().Value, anchors.tree(node.Value)}
		switch several, isList := pair.value.([]any); {
		case !node.Key.IsMergeKey():
			own, has[pair.key] = append(own, pair), true
		case isList:
			merged = append(merged, several...)
		default:
			merged = append(merged, pair.value)
		}
	}
	for _, tree := range merged {
		pairs, _ := tree.(yamlMapping)
		for _, pair := range pairs {
			if !has[pair.key] {
				own, has[pair.key] = append(own, pair), true
			}
		}
	}
	return own
}

// flatten spells a tree from YAML or JSON as Spring does, as in a.b[0].c.
func flatten(tree any) ([]entry, error) {
	var entries []entry
	nodes := 0
	var add func(name string, tree any)
	add = func(name string, tree any) {
		if nodes++; nodes > maxYAMLNodes {
			return
		}
		child := func(key string) string { return strings.TrimPrefix(name+"."+key, ".") }
		switch tree := tree.(type) {
		case nil:
		case yamlMapping:
			for _, pair := range tree {
				add(child(pair.key), pair.value)
			}
		case map[string]any:
			for _, key := range slices.Sorted(maps.Keys(tree)) {
				add(child(key), tree[key])
			}
		case []any:
			if len(tree) == 0 {
				add(name, "")
			}
			for i, item := range tree {
				add(name+"["+strconv.Itoa(i)+"]", item)
			}
		case error:
			entries = append(entries, entry{name: name, err: tree})
		default:
			entries = append(entries, entry{name: name, text: fmt.Sprint(tree)})
		}
	}
	if add("", tree); nodes > maxYAMLNodes {
		return nil, fmt.Errorf("it expands to more than %d values", maxYAMLNodes)
	}
	return entries, nil
}
