package tfconfig

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/hashicorp/hcl/v2/json"

	"github.com/drift/drift/internal/support/stream"
)

// Limits on one file. The parser recurses, and would run out of stack.
const (
	maxFileSize = 32 * stream.MiB
	maxNesting  = 5000
)

// readModule reads the files of one folder, in the order in which Terraform merges them. The errors name those
// that were left out.
func readModule(dir string) (m *module, errs []error) {
	m = newModule()
	entries, err := os.ReadDir(dir)
	if err != nil {
		return m, []error{stream.Locate(dir, err)}
	}
	for _, name := range configurationFiles(entries) {
		m.files++
		m.needsTofu = m.needsTofu || splitName(name).isTofu
		body, err := ParseFile(filepath.Join(dir, name))
		if err == nil {
			err = m.add(file{Body: body, overrides: isOverride(name)})
		}
		if err != nil {
			errs = append(errs, err)
		}
	}
	return m, errs
}

// file is one parsed file of a module.
type file struct {
	hcl.Body
	// overrides is set for a file such as override.tf, whose blocks change those of the same name.
	overrides bool
}

// fileName is what the name of a configuration's file says of it.
type fileName struct {
	// stem is the name without its extensions, in lower case. It is empty for any other file.
	stem           string
	isTofu, isJSON bool
}

func splitName(name string) fileName {
	name, isJSON := strings.CutSuffix(strings.ToLower(name), ".json")
	extension := filepath.Ext(name)
	isHidden := strings.HasPrefix(name, ".")
	if isHidden || extension != ".tf" && extension != ".tofu" {
		return fileName{}
	}
	return fileName{stem: strings.TrimSuffix(name, extension), isTofu: extension == ".tofu", isJSON: isJSON}
}

// IsFile reports whether a file is named as one of a configuration.
func IsFile(name string) bool { return splitName(filepath.Base(name)).stem != "" }

func isOverride(name string) bool {
	stem := splitName(name).stem
	return stem == "override" || strings.HasSuffix(stem, "_override")
}

// configurationFiles lists overrides last, and leaves out a .tf file that a .tofu file stands in for.
func configurationFiles(entries []fs.DirEntry) []string {
	present := map[fileName]bool{}
	for _, entry := range entries {
		present[splitName(entry.Name())] = true
	}
	var plain, overrides []string
	for _, entry := range entries {
		name := splitName(entry.Name())
		isReplaced := !name.isTofu && present[fileName{stem: name.stem, isTofu: true, isJSON: name.isJSON}]
		switch {
		case name.stem == "" || entry.IsDir() || isReplaced:
		case isOverride(entry.Name()):
			overrides = append(overrides, entry.Name())
		default:
			plain = append(plain, entry.Name())
		}
	}
	return slices.Concat(plain, overrides)
}

// ParseFile parses HCL, or its JSON form if the name ends in .json.
func ParseFile(name string) (hcl.Body, error) {
	if info, err := os.Stat(name); err == nil && !info.Mode().IsRegular() {
		return nil, stream.Locate(name, errors.New("it is no regular file, so it was not read"))
	}
	text, err := stream.ReadFile(name, maxFileSize)
	if err != nil {
		return nil, stream.Locate(name, err)
	}
	return parseText(text, name)
}

func parseText(text []byte, name string) (hcl.Body, error) {
	if nesting(text) > maxNesting {
		return nil, fmt.Errorf("%s: its brackets are more than %d deep, so it was not read", name, maxNesting)
	}
	var parsed *hcl.File
	var diagnostics hcl.Diagnostics
	if strings.EqualFold(filepath.Ext(name), ".json") {
		parsed, diagnostics = json.Parse(text, name)
	} else {
		parsed, diagnostics = hclsyntax.ParseConfig(text, name, hcl.InitialPos)
	}
	if err := firstError(diagnostics, name); err != nil {
		return nil, err
	}
	return parsed.Body, nil
}

// nesting is how deep the brackets of a text go, those in its strings and comments included.
func nesting(text []byte) (deepest int) {
	depth := 0
	for _, c := range text {
		switch c {
		case '(', '[', '{':
			depth++
		case ')', ']', '}':
			depth = max(0, depth-1)
		}
		deepest = max(deepest, depth)
	}
	return deepest
}

// firstError gives only a diagnostic's summary, since its detail may quote a value.
func firstError(diagnostics hcl.Diagnostics, name string) error {
	for _, d := range diagnostics {
		if d.Severity != hcl.DiagError {
			continue
		}
		if d.Subject != nil {
			name = fmt.Sprintf("%s:%d", name, d.Subject.Start.Line)
		}
		return fmt.Errorf("%s: it does not parse (%s), so its lines were not checked; "+
			"`terraform validate` says more", name, d.Summary)
	}
	return nil
}
