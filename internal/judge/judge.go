package judge

import (
	"time"

	"github.com/drift/drift/internal/config"
)

// Judge judges the comparisons of one run. It remembers which ignores and which names of the focus were
// of any use, and is safe for concurrent use.
type Judge struct {
	config   *config.Config
	progress func(status string)
	now      time.Time
	Focus    *Focus
	Ignores  *Ignores
}

// New returns the Judge for one run.
func New(c *config.Config, focus *Focus, progress func(status string)) *Judge {
	return &Judge{config: c, progress: progress, now: time.Now(), Focus: focus, Ignores: NewIgnores(c.Ignore)}
}

// WithIgnores returns a Judge that has other ignores than the configuration's.
func (j *Judge) WithIgnores(entries []config.Ignore) *Judge {
	other := *j
	other.Ignores = NewIgnores(entries)
	return &other
}
