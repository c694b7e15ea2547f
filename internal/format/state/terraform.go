package state

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	tfjson "github.com/hashicorp/terraform-json"

	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/schema/infer"
	"github.com/drift/drift/internal/support/lazy"
	"github.com/drift/drift/internal/support/stream"
)

const rawVersion = 4

// rawState is terraform.tfstate, which terraform-json does not read.
type rawState struct {
	Version   int           `json:"version"`
	Resources []rawResource `json:"resources"`
}

type rawResource struct {
	Module    string        `json:"module"`
	Mode      string        `json:"mode"`
	Type      string        `json:"type"`
	Name      string        `json:"name"`
	Provider  string        `json:"provider"`
	Instances []rawInstance `json:"instances"`
}

type rawInstance struct {
	IndexKey        jsontext.Value    `json:"index_key"`
	Deposed         string            `json:"deposed"`
	SchemaVersion   int64             `json:"schema_version"`
	Attributes      jsontext.Value    `json:"attributes"`
	Flat            map[string]string `json:"attributes_flat"`
	Dependencies    []string          `json:"dependencies"`
	Private         []byte            `json:"private"`
	Identity        jsontext.Value    `json:"identity"`
	IdentityVersion int64             `json:"identity_schema_version"`
	Sensitive       [][]struct {
		// Value is an attribute's name, or {"value": index}.
		Value any `json:"value"`
	} `json:"sensitive_attributes"`
}

// providerReference matches provider["host/namespace/type"] and the older provider.type. It captures the module
// that configures it, all before the type, the type, and the alias.
var providerReference = lazy.Regexp(`^(.*?)provider(?:\["([^"]*/)|\.)([\w-]+)(?:"\])?\.?(.*)`)

func sortOf(mode string) schema.Sort {
	if mode == string(tfjson.DataResourceMode) {
		return schema.DataSort
	}
	return schema.ResourceSort
}

func withDeposed(address, key string) string {
	if key == "" {
		return address
	}
	return address + " (deposed " + key + ")"
}

func decodeRaw(data []byte) ([]Instance, error) {
	var state rawState
	if err := stream.Unmarshal(data, &state); err != nil {
		return nil, err
	}
	if state.Version != rawVersion {
		return nil, fmt.Errorf("this state has version %d, and drift reads version %d; "+
			"use the output of `terraform show -json`", state.Version, rawVersion)
	}
	var instances []Instance
	for _, resource := range state.Resources {
		for _, raw := range resource.Instances {
			instances = append(instances, resource.instance(raw))
		}
	}
	return instances, nil
}

func (r rawResource) instance(raw rawInstance) Instance {
	instance := Instance{
		Address:       r.address(raw),
		Sort:          sortOf(r.Mode),
		Type:          r.Type,
		SchemaVersion: raw.SchemaVersion,
		Attributes:    raw.Attributes,
		Flat:          raw.Flat,
		Private:       raw.Private,
		Deposed:       raw.Deposed != "",
		Dependencies:  raw.Dependencies,
	}
	instance.plain, instance.unwrapped = unwrap(raw.Attributes)
	instance.values = raw.hideIn(decodeValue(instance.plain))
	if match := providerReference().FindStringSubmatch(r.Provider); match != nil {
		instance.Provider = match[3]
		instance.Alias = strings.TrimSuffix(match[1]+match[4], ".")
		if match[2] != "" {
			instance.ProviderSource = match[2] + match[3]
		}
	}
	if raw.Identity.Kind() == '{' {
		instance.Identity = raw.Identity
		instance.IdentityVersion = raw.IdentityVersion
	}
	return instance
}

func (r rawResource) address(raw rawInstance) string {
	address := r.Type + "." + r.Name
	if sortOf(r.Mode) == schema.DataSort {
		address = "data." + address
	}
	if r.Module != "" {
		address = r.Module + "." + address
	}
	if raw.IndexKey != nil {
		address += "[" + string(raw.IndexKey) + "]"
	}
	return withDeposed(address, raw.Deposed)
}

// decodeValue keeps numbers as their tokens. Its input has been parsed once already.
func decodeValue(raw []byte) (value any) {
	decoder := json.NewDecoder(bytes.NewReader(raw))
	decoder.UseNumber()
	_ = decoder.Decode(&value)
	return value
}

// hideIn hides the values that the instance lists as sensitive.
func (raw rawInstance) hideIn(values any) any {
	for _, steps := range raw.Sensitive {
		// Spell the path as `show -json` would, with an index as a key.
		var marks any = true
		for i := len(steps) - 1; i >= 0; i-- {
			key := steps[i].Value
			if index, isIndex := key.(map[string]any); isIndex {
				key = index["value"]
			}
			marks = map[string]any{fmt.Sprint(key): marks}
		}
		values = hide(values, marks)
	}
	return values
}

// hide replaces each part of value that marks has true for, unless it is null.
func hide(value, marks any) any {
	if marks == true && value != nil {
		return infer.Hidden
	}
	byKey, _ := marks.(map[string]any)
	byIndex, _ := marks.([]any)
	switch v := value.(type) {
	case map[string]any:
		for key, mark := range byKey {
			if member, found := v[key]; found {
				v[key] = hide(member, mark)
			}
		}
	case []any:
		for i := range v {
			if i < len(byIndex) {
				v[i] = hide(v[i], byIndex[i])
			} else if byKey != nil {
				v[i] = hide(v[i], byKey[fmt.Sprint(i)])
			}
		}
	}
	return value
}
