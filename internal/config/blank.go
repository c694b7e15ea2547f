package config

import (
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/drift/drift/internal/support/stream"
)

// YAML reads a key with no value as null, and the decoder takes null for a key that is not there. Mostly that is
// harmless. For the keys here it would quietly make drift check less, ignore more or store more than the user meant,
// so they are refused. Both tables go by a key's own name, wherever in the file it stands.

// withoutValue says what each key would do if it were left with no value.
var withoutValue = map[string]string{
	"rule":      "match every rule",
	"probe":     "match every probe",
	"contract":  "match every contract",
	"path":      "match every path",
	"until":     "never expire",
	"source":    "name no source",
	"enums":     "let the values of enums into snapshots",
	"maps":      "leave the keys of maps in snapshots",
	"on_demand": "run the probe every time",
	"enabled":   "run the probe",
	"needs":     "need nothing",
	"for_each":  "make only one probe",
	"branch":    "read the default branch",
	"version":   "take the newest release",
	"auth":      "send no credentials",
	"bearer":    "send no credentials",
	"samples":   "take only one sample",
	"paginate":  "read only the first page",
	"items":     "take any list for the items",
	"then":      "make no further request",
	"each":      "take the whole answer for an item",
	"state":     "read no state",
	"import":    "import nothing",
	"data":      "read no data source",
	"all_data":  "read no further data source",
	"only":      "record the calls to every host",
	"hosts":     "send every call to the real host",
}

// blankItem says what an item with no text, such as a variable that is empty, would do in each list.
var blankItem = map[string]string{
	"files": "name the whole folder",
	"only":  "match every host",
	"needs": "name no variable",
}

func isNull(node *yaml.Node) bool { return stream.Target(node).ShortTag() == "!!null" }

// refuseNoValue fails a key that was left unfinished, which YAML reads as null.
func (d *decoder) refuseNoValue(member stream.Member, at position) {
	effect, matters := withoutValue[member.Name]
	if matters && isNull(member.Value) {
		d.fail(member.Key, at, "%s is blank, which would %s; fill it in or delete the line", member.Name, effect)
	}
}

// refuseBlankItem fails the text of a list's item, once its variables are filled in.
func (d *decoder) refuseBlankItem(node *yaml.Node, at position, text string) {
	effect, matters := blankItem[at.name]
	if matters && at.isItem && strings.TrimSpace(text) == "" {
		d.fail(node, at, "%s has a blank item, which would %s; fill it in or delete it", at.name, effect)
	}
}
