package stack

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/mod/semver"

	"github.com/drift/drift/internal/provider/project"
	"github.com/drift/drift/internal/provider/pulumi"
	"github.com/drift/drift/internal/support/disk"
	"github.com/drift/drift/internal/support/process"
)

// Wanted is a plugin that a provider of the stack asks for. Version and Server may be empty.
type Wanted struct{ Name, Version, Server string }

// wantedBy reads a provider's own resource. One of a parameterized package names its plugin apart.
func wantedBy(r pulumi.Resource) Wanted {
	internal, _ := r.Inputs["__internal"].(map[string]any)
	text := func(key string) string {
		value, _ := cmp.Or(internal[key], r.Inputs[key]).(string)
		return value
	}
	name, _ := internal["name"].(string)
	return Wanted{
		Name:    cmp.Or(name, r.Type[strings.LastIndexByte(r.Type, ':')+1:]),
		Version: text("version"),
		Server:  text("pluginDownloadURL"),
	}
}

// plugins returns those that have something to read, by their address.
// That is a plugin's name, with its version after an @ for any but the latest.
func (e export) plugins() map[string]Wanted {
	isUsed := map[string]bool{}
	for _, r := range e.resources {
		isUsed[r.ProviderURN()] = isUsed[r.ProviderURN()] || r.IsRead()
	}
	var all []Wanted
	for _, r := range e.resources {
		if isUsed[r.URN] {
			all = append(all, wantedBy(r))
		}
	}
	slices.SortStableFunc(all, func(a, b Wanted) int { return semver.Compare("v"+b.Version, "v"+a.Version) })
	byAddress := map[string]Wanted{}
	for _, wanted := range all {
		latest, hasLatest := byAddress[wanted.Name]
		switch {
		case !hasLatest:
			byAddress[wanted.Name] = wanted
		case wanted.Version != "" && wanted.Version != latest.Version:
			byAddress[wanted.Name+"@"+wanted.Version] = wanted
		}
	}
	return byAddress
}

// Providers implements project.Project.
func (s Stack) Providers(ctx context.Context) (map[string]project.Installed, error) {
	stored, err := s.export(ctx)
	if err != nil {
		return nil, err
	}
	installed := map[string]project.Installed{}
	for address, wanted := range stored.plugins() {
		binary := s.findAmbient(wanted.Name)
		if binary != "" {
			installed[address] = project.Installed{Binary: binary}
			continue
		}
		installed[address], err = s.Install(ctx, wanted)
		if err != nil {
			return nil, err
		}
	}
	return installed, nil
}

// findAmbient looks where the CLI does before it looks among the installed plugins. It returns "" for none.
func (s Stack) findAmbient(name string) string {
	file := pulumi.BinaryPrefix + name
	var candidates []string
	for _, own := range pulumi.ReadProject(s.Dir).Plugins.Providers {
		if own.Name == name {
			candidates = append(candidates, filepath.Join(disk.Resolve(s.Dir, own.Path), file))
		}
	}
	if !isTrue(s.Env["PULUMI_IGNORE_AMBIENT_PLUGINS"]) {
		candidates = append(candidates, file)
	}
	cli, _ := s.findCLI() // it has exported the stack
	if installed, err := filepath.EvalSymlinks(cli); err == nil {
		candidates = append(candidates, filepath.Join(filepath.Dir(installed), file))
	}
	for _, candidate := range candidates {
		if found := process.LookPath(candidate, s.Env, s.Dir); found != "" {
			return found
		}
	}
	return ""
}

func isTrue(value string) bool { return value == "1" || strings.EqualFold(value, "true") }

// Install returns an installed plugin. It has the CLI fetch one that is missing, as a refresh would.
func (s Stack) Install(ctx context.Context, wanted Wanted) (project.Installed, error) {
	found := s.findInstalled(wanted)
	if found.Binary == "" && !isTrue(s.Env["PULUMI_DISABLE_AUTOMATIC_PLUGIN_ACQUISITION"]) {
		args := slices.DeleteFunc([]string{"plugin", "install", "resource", wanted.Name, wanted.Version}, isEmpty)
		if wanted.Server != "" {
			args = append(args, "--server="+wanted.Server)
		}
		if _, err := s.run(ctx, nil, args...); err != nil {
			return found, s.explain("install the plugin "+wanted.Name, err)
		}
		found = s.findInstalled(wanted)
	}
	if found.Binary == "" {
		return found, fmt.Errorf("the plugin %s is not installed; run `pulumi install` in %s, or put %s on PATH",
			strings.TrimSpace(wanted.Name+" "+wanted.Version), s.Dir, pulumi.BinaryPrefix+wanted.Name)
	}
	return found, nil
}

func isEmpty(text string) bool { return text == "" }

// findInstalled takes the latest release where none is asked for.
func (s Stack) findInstalled(wanted Wanted) (found project.Installed) {
	home := cmp.Or(s.Env["PULUMI_HOME"], filepath.Join(cmp.Or(s.Env["HOME"], s.Env["USERPROFILE"]), ".pulumi"))
	plugins := filepath.Join(disk.Resolve(s.Dir, home), "plugins")
	folders, _ := os.ReadDir(plugins) // there is none before the first is installed
	for _, folder := range folders {
		release, isOwn := strings.CutPrefix(folder.Name(), "resource-"+wanted.Name+"-v")
		binary := process.LookPath(filepath.Join(plugins, folder.Name(), pulumi.BinaryPrefix+wanted.Name), s.Env, s.Dir)
		isLater := found.Binary == "" || semver.Compare("v"+release, "v"+found.Release) > 0
		if isOwn && binary != "" && (release == wanted.Version || wanted.Version == "" && isLater) {
			found = project.Installed{Binary: binary, Release: release}
		}
	}
	return found
}
