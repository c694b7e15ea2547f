package recording

import (
	"maps"
	"slices"

	"github.com/drift/drift/internal/provider"
	"github.com/drift/drift/internal/support/collect"
)

// Session is one provider under one configuration. A root module has one for each alias of each provider.
type Session struct {
	// Provider is its address, such as registry.terraform.io/hashicorp/aws. It is empty where a probe names it.
	Provider string
	// Settings are those for a replay, with a stand-in for each credential.
	Settings provider.Settings
	// RecordedWith is the plugin that made its calls, or nil if it was read from a file.
	RecordedWith provider.Plugin
}

// SettingsFor returns the settings with which a plugin is replayed to. Only the one that has
// already run with them gets this machine's files and profiles, which may lead to credentials.
func (s *Session) SettingsFor(plugin provider.Plugin) provider.Settings {
	settings := s.Settings
	settings.IsReplay = true
	if plugin != s.RecordedWith {
		settings.Inherited = nil
	}
	return settings
}

// values returns all that its settings give a provider.
func (s *Session) values() []string {
	values := slices.AppendSeq(provider.ValuesIn(s.Settings.Config), maps.Values(s.Settings.Env))
	if access := s.Settings.Kubeconfig; access != nil {
		values = slices.AppendSeq(values, maps.Values(access.Servers))
	}
	return values
}

// Of returns the part of the recording that is one session's.
func (r *Recording) Of(session *Session) *Recording {
	part := *r
	part.Sessions = []*Session{session}
	part.Entries = r.Where(func(e *Entry) bool { return e.Session == session })
	return &part
}

// For returns the part of the recording whose sessions have a plugin.
func (r *Recording) For(plugins Plugins) *Recording {
	part := *r
	part.Sessions = slices.DeleteFunc(slices.Clone(r.Sessions), func(s *Session) bool { return plugins[s] == nil })
	part.Entries = r.Where(func(e *Entry) bool { return plugins[e.Session] != nil })
	return &part
}

// Plugins has the binary that each session is replayed to.
type Plugins map[*Session]provider.Plugin

// OwnPlugins returns those that made a live recording.
func (r *Recording) OwnPlugins() Plugins {
	plugins := Plugins{}
	for _, session := range r.Sessions {
		plugins[session] = session.RecordedWith
	}
	return plugins
}

// TypeCount is how many resources and data sources the plugins have. They must have been started.
func (p Plugins) TypeCount() int {
	count := 0
	for _, plugin := range collect.Distinct(slices.Collect(maps.Values(p))) {
		count += len(plugin.Description().Types())
	}
	return count
}
