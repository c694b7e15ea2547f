package pulumi

import (
	"maps"
	"slices"
	"sync"

	"github.com/go-json-experiment/json"

	"github.com/drift/drift/internal/provider"
	"github.com/drift/drift/internal/schema"
)

// description is what a plugin's calls have shown of it. A plugin need not have a schema, and a dynamic one has none.
type description struct {
	name string

	mutex  sync.Mutex
	config provider.Attributes
	// types has those of its schema, if it was asked, and those of its calls.
	types map[schema.ID]provider.Attributes
	// hasUnmarkedSecrets is set once the engine has given it values with no word on which are secret.
	hasUnmarkedSecrets bool
}

// Name implements provider.Description.
func (d *description) Name() string { return d.name }

// Config implements provider.Description.
func (d *description) Config() provider.Attributes {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	return maps.Clone(d.config)
}

// Types implements provider.Description.
func (d *description) Types() []schema.ID {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	return schema.SortedIDs(slices.Collect(maps.Keys(d.types)))
}

// Type implements provider.Description. The plugin itself says so if it has no such type.
func (d *description) Type(id schema.ID) *provider.Type {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	return &provider.Type{
		Attributes: maps.Clone(d.types[id]), NeedsArgument: true,
		HasUnmarkedSecrets: d.hasUnmarkedSecrets, IgnoresRawConfig: true,
	}
}

func (d *description) learnConfig(marked properties) {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	for name, value := range marked {
		isSecret := len(secretsIn(reveal(value), value)) > 0
		d.config[name] = provider.Attribute{Sensitive: isSecret || d.config[name].Sensitive}
	}
}

func (d *description) learnUnmarkedSecrets() {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	d.hasUnmarkedSecrets = true
}

// learnType takes a property that is only ever an output for computed.
func (d *description) learnType(id schema.ID, seen instance) {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	if d.types[id] == nil {
		d.types[id] = provider.Attributes{}
	}
	for name, value := range with(seen.inputs, seen.outputs) {
		known, isKnown := d.types[id][name]
		_, isInput := seen.inputs[name]
		d.types[id][name] = provider.Attribute{
			Computed: !isInput && (known.Computed || !isKnown),
			FreeForm: known.FreeForm || holdsObject(value),
		}
	}
}

func holdsObject(value any) bool {
	elements, _ := value.([]any)
	_, isObject := value.(properties)
	return isObject || slices.ContainsFunc(elements, holdsObject)
}

// learnSchema notes only which types there are.
func (d *description) learnSchema(text string) {
	var declared struct {
		Resources map[string]struct {
			IsComponent bool `json:"isComponent"`
		} `json:"resources"`
		Functions map[string]struct{} `json:"functions"`
	}
	_ = json.Unmarshal([]byte(text), &declared) // the engine does without a schema too
	for token, resource := range declared.Resources {
		if !resource.IsComponent {
			d.learnType(schema.ResourceSort.Of(token), instance{})
		}
	}
	for token := range declared.Functions {
		d.learnType(schema.DataSort.Of(token), instance{})
	}
}
