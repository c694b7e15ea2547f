package config

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/drift/drift/internal/support/disk"
	"github.com/drift/drift/internal/support/stream"
)

// Limits on the file, and on what its aliases make of it.
const (
	maxFileSize    = 16 * stream.MiB
	maxAliasGrowth = 8 * stream.MiB
	maxDepth       = 100
)

var defaultFiles = []string{"drift.yaml", filepath.Join("configs", "drift.yaml"), "drift.yml"}

// FindFile returns the default configuration file that exists, or "".
func FindFile() string {
	for _, name := range defaultFiles {
		if disk.Exists(name) {
			return name
		}
	}
	return ""
}

// readFile fills c from its file, and returns the settings as written there.
func (c *Config) readFile() (map[string]string, error) {
	d := &decoder{file: c.File, scope: newScope(), settings: map[string]string{}}
	if c.File == "" {
		return d.settings, nil
	}
	root, length, err := parseFile(c.File)
	d.expansion = stream.NewExpansion(length, maxAliasGrowth, maxDepth)
	if err == nil {
		err = d.expansion.Admit(root)
	}
	if err != nil {
		return nil, stream.Locate(c.File, err)
	}
	d.decode(root, reflect.ValueOf(c).Elem(), position{})
	c.SlackUnset = errors.Join(d.scope.slackUnset...)
	c.slackVariables = d.scope.slackVariables
	c.probeVariables = variablesOf(c.Probes)
	const mostErrors = 20
	errs := slices.Concat(d.errs[:min(len(d.errs), mostErrors)], d.scope.unset)
	return d.settings, errors.Join(errs...)
}

func parseFile(name string) (root *yaml.Node, length int, err error) {
	data, err := stream.ReadFile(name, maxFileSize)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, 0, errors.New("there is no such configuration file; check --config")
	}
	if err != nil {
		return nil, 0, err
	}
	var file, second yaml.Node
	parser := yaml.NewDecoder(bytes.NewReader(data))
	if err := parser.Decode(&file); err != nil {
		return nil, 0, explainSyntax(err, data)
	}
	err = parser.Decode(&second)
	if err == nil && !isNull(second.Content[0]) {
		return nil, 0, &stream.LineError{Line: second.Line, Err: errSecondDocument}
	}
	return file.Content[0], len(data), nil
}

var (
	errSecondDocument = errors.New("a second YAML document starts here; remove the ---")
	errUnquoted       = errors.New("this is not valid YAML; inside { } or [ ], put quotes around a value with ${VARIABLE}")
)

func explainSyntax(err error, data []byte) error {
	if errors.Is(err, io.EOF) {
		return errors.New("the file is empty; add a list of `probes`")
	}
	explained := stream.ExplainYAML(err, data)
	// In {token: ${TOKEN}} the parser stops at the second brace. It says so only in its message.
	isUnquoted := bytes.Contains(data, []byte("${")) && strings.Contains(err.Error(), "did not find expected ','")
	if !isUnquoted {
		return explained
	}
	line := 1
	if at, ok := errors.AsType[*stream.LineError](explained); ok {
		line = at.Line
	}
	return &stream.LineError{Line: line, Err: errUnquoted}
}
