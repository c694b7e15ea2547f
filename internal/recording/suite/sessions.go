package suite

import (
	"fmt"
	"sync"
	"sync/atomic"

	"github.com/drift/drift/internal/provider"
	"github.com/drift/drift/internal/proxy"
	"github.com/drift/drift/internal/recording"
	"github.com/drift/drift/internal/recording/credential"
	"github.com/drift/drift/internal/traffic"
)

// sessions has one for each configuration that the tests give the provider. It is safe for concurrent use.
type sessions struct {
	Options
	mutex sync.Mutex
	byKey map[string]*session
}

type session struct {
	*recording.Session
	live     provider.Settings
	withheld credential.Withheld
	// isSeen is set once a replay has sent a request to drift, which shows that it would send a write there too.
	isSeen atomic.Bool

	// mutex guards Settings, which may be amended until isSeen is set, and the count of the tests that have tried that.
	mutex    sync.Mutex
	searches int
}

// of returns the session of a transcript. exchanges are evidence of which of its settings are credentials.
func (all *sessions) of(transcript *provider.Transcript, exchanges []*traffic.Exchange) *session {
	all.mutex.Lock()
	defer all.mutex.Unlock()
	live := transcript.Settings
	key := fmt.Sprintf("%s %q %q", live.Config, live.Dir, live.Inherited.With(live.Env).List())
	if all.byKey[key] == nil {
		s := &session{live: live, withheld: credential.Withhold(all.Plugin, live, all.Written, exchanges)}
		settings := s.withheld.Settings
		// A write that escaped would be a real one. So it gets no file of this machine's, and no address but drift's.
		settings.Inherited = nil
		settings.Endpoints = proxy.AllEndpoints(settings.Env, settings.Config)
		s.Session = &recording.Session{Settings: settings, RecordedWith: all.Plugin}
		all.byKey[key] = s
	}
	return all.byKey[key]
}
