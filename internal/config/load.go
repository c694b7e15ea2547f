package config

import (
	"bytes"
	"cmp"
	"encoding"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"github.com/spf13/pflag"
	"github.com/spf13/viper"
	"go.yaml.in/yaml/v3"

	"github.com/drift/drift/internal/support/stream"
)

// Limits on the file, and on what its aliases make of it.
const (
	maxFileSize    = 16 * stream.MiB
	maxAliasGrowth = 8 * stream.MiB
	maxDepth       = 100
)

var defaultFiles = []string{"drift.yaml", filepath.Join("configs", "drift.yaml"), "drift.yml"}

var defaults = map[string]string{
	"snapshots":          "snapshots",
	"memory":             filepath.Join(".drift", "{config}.memory.json"),
	"format":             "text",
	"fail_on":            "breaking",
	"concurrency":        "8",
	"timeout":            "30s",
	"retries":            "2",
	"source_timeout":     "10m",
	"max_retry_wait":     "10s",
	"enums":              "true",
	"slack.min_severity": "warning",
	"slack.failed_runs":  "2",
	"watch.interval":     "1h",
}

// pathSettings are relative to the file if set there, and otherwise to the
// working directory.
var pathSettings = []string{"snapshots", "memory", "source"}

// Load reads the configuration. A flag wins over a DRIFT_ variable, which wins
// over the file. With no file, the Config has settings but no probes.
func Load(flags *pflag.FlagSet) (*Config, error) {
	layers := viper.New()
	layers.SetEnvPrefix("drift")
	layers.SetEnvKeyReplacer(strings.NewReplacer(".", "_"))
	layers.AutomaticEnv()
	bindFlag(layers, flags, "config")

	config := &Config{File: cmp.Or(layers.GetString("config"), FindFile())}
	written, err := config.readFile()
	if err != nil {
		return nil, err
	}
	stem := strings.TrimSuffix(filepath.Base(config.File), filepath.Ext(config.File))
	for key, value := range defaults {
		layers.SetDefault(key, config.resolveSetting(key, strings.ReplaceAll(value, "{config}", stem)))
	}
	fromFile := map[string]any{}
	for key, value := range written {
		fromFile[key] = config.resolveSetting(key, value)
	}
	if err := layers.MergeConfigMap(fromFile); err != nil {
		return nil, err
	}
	if err := readSettings(layers, flags, reflect.ValueOf(&config.Settings).Elem(), ""); err != nil {
		return nil, err
	}
	if flags.Changed("interval") {
		config.Watch.Cron = ""
	}
	return config, config.validate()
}

// Defaults is enough of a configuration to read files with.
func Defaults() *Config { return &Config{Settings: Settings{Enums: true}} }

func (c *Config) resolveSetting(key, value string) string {
	if slices.Contains(pathSettings, key) {
		return c.Resolve(value)
	}
	return value
}

// bindFlag ties a key to the flag that is named after its last part, if the
// command has one.
func bindFlag(layers *viper.Viper, flags *pflag.FlagSet, key string) (name string) {
	name = strings.ReplaceAll(key[strings.LastIndexByte(key, '.')+1:], "_", "-")
	if flag := flags.Lookup(name); flag != nil {
		_ = layers.BindPFlag(key, flag) // fails only for a nil flag
	}
	return name
}

func readSettings(layers *viper.Viper, flags *pflag.FlagSet, target reflect.Value, prefix string) error {
	for name, field := range keysOf(target.Type()) {
		key := prefix + name
		value := target.FieldByIndex(field.Index)
		if value.Kind() == reflect.Struct {
			if err := readSettings(layers, flags, value, key+"."); err != nil {
				return err
			}
			continue
		}
		flag := bindFlag(layers, flags, key)
		if err := setText(value, layers.GetString(key)); err != nil {
			// What the file said has been checked already.
			origin := "DRIFT_" + strings.ToUpper(strings.ReplaceAll(key, ".", "_"))
			if flags.Changed(flag) {
				origin = "--" + flag
			}
			return fmt.Errorf("%s: %w", origin, err)
		}
	}
	return nil
}

func setText(target reflect.Value, text string) error {
	if text == "" {
		return nil
	}
	switch value := target.Addr().Interface().(type) {
	case encoding.TextUnmarshaler:
		return value.UnmarshalText([]byte(text))
	case *string:
		*value = text
		return nil
	}
	return parsePlain(text, target)
}

// FindFile returns the default configuration file that exists, or "".
func FindFile() string {
	for _, name := range defaultFiles {
		if _, err := os.Stat(name); err == nil {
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
	return d.settings, errors.Join(append(d.errs[:min(len(d.errs), mostErrors)], d.scope.unset...)...)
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
	switch err := parser.Decode(&file); {
	case errors.Is(err, io.EOF):
		return nil, 0, errors.New("the file is empty; add a list of `probes`")
	case err != nil && bytes.Contains(data, []byte("${")) && strings.Contains(err.Error(), "did not find expected ','"):
		return nil, 0, &stream.LineError{Line: lineOf(err, data), Err: errors.New("this is not valid YAML; inside { } or [ ], put quotes around a value with ${VARIABLE}")}
	case err != nil:
		return nil, 0, stream.ExplainYAML(err, data)
	}
	if err := parser.Decode(&second); err == nil && second.Content[0].ShortTag() != "!!null" {
		return nil, 0, &stream.LineError{Line: second.Line, Err: errors.New("a second YAML document starts here; remove the ---")}
	}
	return file.Content[0], len(data), nil
}

func lineOf(yamlError error, data []byte) int {
	if at, ok := errors.AsType[*stream.LineError](stream.ExplainYAML(yamlError, data)); ok {
		return at.Line
	}
	return 1
}
