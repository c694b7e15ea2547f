package config

import (
	"cmp"
	"encoding"
	"fmt"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"github.com/spf13/pflag"
	"github.com/spf13/viper"
)

// defaults are spelled as the file would spell them. {config} is the file's name without its extension.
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
	bindFlag(layers, flags, "config", "config")

	config := &Config{File: cmp.Or(layers.GetString("config"), FindFile())}
	written, err := config.readFile()
	if err != nil {
		return nil, err
	}
	stem := strings.TrimSuffix(filepath.Base(config.File), filepath.Ext(config.File))
	for key, value := range defaults {
		value = strings.ReplaceAll(value, "{config}", stem)
		layers.SetDefault(key, config.resolveSetting(key, value))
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
		config.Watch.Cron = "" // which would win over the flag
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

// bindFlag lets a flag set a key, if the command has a flag of that name.
func bindFlag(layers *viper.Viper, flags *pflag.FlagSet, key, name string) {
	if flag := flags.Lookup(name); flag != nil {
		_ = layers.BindPFlag(key, flag) // fails only for a nil flag
	}
}

// readSettings fills the fields of target from the layers. prefix is the path of its keys, such as "slack.".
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
		flag := strings.ReplaceAll(name, "_", "-")
		bindFlag(layers, flags, key, flag)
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
