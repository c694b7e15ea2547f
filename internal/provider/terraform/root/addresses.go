package root

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/drift/drift/internal/format/state"
	"github.com/drift/drift/internal/provider"
	"github.com/drift/drift/internal/schema"
)

// addressBook finds out which resource each call is about. The plugin protocol has no addresses.
//
// A resource is known by its stored state. Where that is not enough, as for a data source or for the same resource
// under two aliases, the CLI is given a warning with a label, and prints that with the address. It parses the whole
// file for each warning, which is why not every call gets one.
type addressBook struct {
	byState   map[storedKey][]*state.Instance
	byAddress map[string]*state.Instance
	ignored   map[string][][]string

	mutex  sync.Mutex
	labels map[*provider.Call]string
	// read has the addresses of the stored resources that some call is about.
	read map[string]bool
}

type storedKey struct{ typeName, state string }

func keyOf(typeName string, stored jsontext.Value) storedKey {
	stored = stored.Clone()
	_ = stored.Canonicalize() // a flat state has no JSON
	return storedKey{typeName: typeName, state: string(stored)}
}

func (b *addressBook) fill(instances []state.Instance, ignored map[string][][]string) {
	b.byState = map[storedKey][]*state.Instance{}
	b.byAddress = map[string]*state.Instance{}
	b.ignored = ignored
	b.labels = map[*provider.Call]string{}
	b.read = map[string]bool{}
	for i := range instances {
		instance := &instances[i]
		b.byAddress[instance.Address] = instance
		if instance.Sort == schema.ResourceSort {
			key := keyOf(instance.Type, instance.Attributes)
			b.byState[key] = append(b.byState[key], instance)
		}
	}
}

// identify is the Identify of a relay.
func (b *addressBook) identify(call *provider.Call) (label string) {
	candidates := b.byState[keyOf(call.Type, call.Stored.State)]
	if call.Operation != provider.Read {
		candidates = nil
	}
	if len(candidates) == 1 {
		call.Address = candidates[0].Address
		return ""
	}
	call.Address = call.Label()
	b.mutex.Lock()
	defer b.mutex.Unlock()
	b.labels[call] = fmt.Sprintf("drift is recording call %d", len(b.labels))
	return b.labels[call]
}

// complete gives each call its address, and what the state and the configuration say of it.
func (b *addressBook) complete(calls []*provider.Call, printed *output) {
	storedAs := map[string]string{}
	for previous, address := range printed.moved {
		storedAs[address] = previous
	}
	var unnamed []*provider.Call
	for _, call := range calls {
		label, isLabelled := b.labels[call]
		switch address := printed.warnings[label]; {
		case !isLabelled:
			b.describe(call, call.Address, printed)
		case address != "":
			b.describe(call, cmp.Or(storedAs[address], address), printed)
		default:
			unnamed = append(unnamed, call)
		}
	}
	// The CLI prints no address for a resource that has left the configuration. It is one of those that are left over.
	for _, call := range unnamed {
		candidates := b.byState[keyOf(call.Type, call.Stored.State)]
		if i := slices.IndexFunc(candidates, func(c *state.Instance) bool { return !b.read[c.Address] }); i >= 0 {
			b.describe(call, candidates[i].Address, printed)
		}
	}
}

// describe takes the address that the state has, before any moved block.
func (b *addressBook) describe(call *provider.Call, stored string, printed *output) {
	b.read[stored] = true
	if instance := b.byAddress[stored]; instance != nil {
		call.Stored.Secrets = instance.Secrets()
		call.Stored.Dependencies = instance.Dependencies
		if call.Operation == provider.ReadData {
			call.Stored.State = instance.Attributes
		}
	}
	call.Address = cmp.Or(printed.moved[stored], stored)
	call.Ignored = b.ignored[provider.ResourceOf(call.Address)]
}

// unread lists the stored resources that no call was about, but for those that the CLI manages by itself.
func (b *addressBook) unread() []string {
	var addresses []string
	for address, instance := range b.byAddress {
		isBuiltIn := strings.HasPrefix(instance.ProviderSource, "terraform.io/builtin/")
		if instance.Sort == schema.ResourceSort && !isBuiltIn && !b.read[address] {
			addresses = append(addresses, address)
		}
	}
	slices.Sort(addresses)
	return addresses
}
