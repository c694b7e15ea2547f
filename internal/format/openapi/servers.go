package openapi

import (
	"slices"
	"strings"

	"github.com/drift/drift/internal/format/jsonschema"
	"github.com/drift/drift/internal/traffic/route"
)

type servers []struct {
	URL       string `json:"url"`
	Variables map[string]struct {
		Default jsonschema.Names `json:"default"`
	} `json:"variables"`
}

// bases spells the servers' paths as schema.Traits keeps them, with each variable at its default.
func (s servers) bases() string {
	var paths []string
	for _, server := range s {
		var defaults []string
		for name, variable := range server.Variables {
			if len(variable.Default) > 0 {
				defaults = append(defaults, "{"+name+"}", variable.Default[0])
			}
		}
		address := strings.NewReplacer(defaults...).Replace(server.URL)
		if strings.HasPrefix(address, "//") {
			address = "https:" + address
		}
		paths = append(paths, route.Key(route.PathOf(address)))
	}
	slices.Sort(paths)
	return strings.Join(slices.Compact(paths), " ")
}

func (d *description) bases() string {
	if d.BasePath != "" {
		return route.Key(route.PathOf(d.BasePath))
	}
	return d.Servers.bases()
}

func (d *description) basePaths() []string {
	paths := []string{route.PathOf(d.BasePath)}
	for _, server := range d.Servers {
		paths = append(paths, route.PathOf(server.URL))
	}
	slices.Sort(paths)
	return slices.DeleteFunc(slices.Compact(paths), func(path string) bool { return path == "/" })
}
