package wire

import (
	"cmp"
	"go/types"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/source/program"
	"github.com/drift/drift/internal/support/lazy"
)

// smithyCodec is AWS's SDKs. Version 1 has a key in a tag where it is not the
// field's name; version 2 has it only in the switch of a generated deserializer.
type smithyCodec struct {
	program *program.Program
	// keys holds, for the folder of each service, the key of each Type.Field.
	keys map[string]map[string]string
}

func (*smithyCodec) Traits() Traits { return Traits{JSON: true, XML: true} }

func (c *smithyCodec) Field(owner types.Type, i int) (Field, bool) {
	field := structOf(owner).Field(i)
	key := tagOf(owner, i, "locationName")[0]
	if named, ok := Deref(owner).(*types.Named); ok && key == "" {
		key = c.keysOf(named.Obj().Pkg())[named.Obj().Name()+"."+field.Name()]
	}
	return Field{Var: field, Key: cmp.Or(key, field.Name())}, field.Exported()
}

// Packaging takes the element that a Query service puts around its output.
func (*smithyCodec) Packaging(t types.Type, key string) (schema.Path, bool) {
	named, ok := Deref(t).(*types.Named)
	return nil, ok && key == strings.TrimSuffix(named.Obj().Name(), "Output")+"Result"
}

var (
	deserializer = lazy.Regexp(`^func \w+_deserialize(?:Op)?Document(\w+)\(`)
	keyCase      = lazy.Regexp(`^\t+case (?:strings\.EqualFold\()?"([^"]+)"`)
	filledField  = lazy.Regexp(`\bsv\.(\w+)`)
)

func (c *smithyCodec) keysOf(pkg *types.Package) map[string]string {
	files := c.program.Files(pkg)
	if len(files) == 0 {
		return nil
	}
	dir := strings.TrimSuffix(filepath.Dir(files[0]), string(filepath.Separator)+"types")
	if c.keys[dir] != nil {
		return c.keys[dir]
	}
	c.keys[dir] = map[string]string{}
	text, _ := os.ReadFile(filepath.Join(dir, "deserializers.go")) // version 1 has none
	var owner, key string
	for line := range strings.Lines(string(text)) {
		switch {
		case strings.HasPrefix(line, "func "):
			owner = submatch(deserializer(), line)
			key = ""
		case strings.Contains(line, "case "):
			key = cmp.Or(submatch(keyCase(), line), key)
		case key != "" && strings.Contains(line, "sv."):
			c.keys[dir][owner+"."+submatch(filledField(), line)] = key
			key = ""
		}
	}
	return c.keys[dir]
}

func submatch(pattern *regexp.Regexp, line string) string {
	if match := pattern.FindStringSubmatch(line); match != nil {
		return match[1]
	}
	return ""
}
