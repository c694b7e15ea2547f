package monitor

import (
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/go-json-experiment/json"

	"github.com/drift/drift/internal/config"
	"github.com/drift/drift/internal/estate"
	"github.com/drift/drift/internal/report"
	"github.com/drift/drift/internal/secret"
	"github.com/drift/drift/internal/support/disk"
	"github.com/drift/drift/internal/trial"
)

func (m *Monitor) findKey() (*secret.Key, error) { return secret.FindKey(m.keyDir()) }

// keyDir is the configuration's folder, or the working one if there is no such file.
func (m *Monitor) keyDir() string {
	if !disk.IsFile(m.Config.File) {
		return "."
	}
	return m.Config.Dir()
}

func (m *Monitor) readSaved(dir string, p *config.Probe) (trial.Saved, error) {
	name := trial.SavedName(dir, p.Name)
	if !disk.IsFile(name) {
		return trial.Saved{}, fmt.Errorf("%s: there is no such recording; make it with `drift prove %s --save %s`",
			name, p.Name, dir)
	}
	return trial.ReadSaved(name, m.findKey)
}

// keyToSave returns nil if nothing is to be encrypted. It refuses a key that does not open the recording
// that is there, since the team's own key would then not open the new one.
func (m *Monitor) keyToSave(p *config.Probe, how Proving) (*secret.Key, error) {
	if how.Save == "" || how.Unencrypted {
		return nil, nil
	}
	_, err := m.readSaved(how.Save, p)
	if errors.As(err, new(trial.KeyError)) {
		return nil, fmt.Errorf("%w; or delete the recording, to start again with another key", err)
	}
	key, err := m.findKey()
	if errors.Is(err, secret.ErrNoKey) {
		return secret.MakeKey(m.keyDir())
	}
	return key, err
}

// save writes a recording, unless that would put a partial one in the place of an earlier.
// r is the report of its probe, and key is nil to save it in the clear.
func (m *Monitor) save(r *report.Report, saved trial.Saved, name string, key *secret.Key) error {
	isPartial := len(r.Errors) > 0 || slices.ContainsFunc(saved.Recording.Reads, (*estate.Read).Failed)
	if isPartial && disk.IsFile(name) {
		return fmt.Errorf("%s is left as it was, since not everything could be read and tried; "+
			"mend that, or delete the file", name)
	}
	if err := saved.Write(name, key); err != nil {
		return err
	}
	notice := "saved " + name
	switch {
	case key == nil:
		notice += " unencrypted: it holds everything in the state and the answers, secrets included"
	case key.Origin == secret.KeyVariable:
		notice += ", encrypted with the key in " + key.Origin
	default:
		notice += fmt.Sprintf(", encrypted with the key in %s; keep that out of git, and give it to CI as the secret %s",
			key.Origin, secret.KeyVariable)
	}
	if isPartial {
		notice += "; it lacks what could not be read"
	}
	r.Notices = append(r.Notices, notice)
	return nil
}

// isWithheldFromFork reports whether a recording is encrypted, and this run has no key because
// GitHub gives a fork's pull request no secrets.
func (m *Monitor) isWithheldFromFork(name string) bool {
	if !isForksPullRequest() {
		return false
	}
	_, err := trial.ReadSaved(name, m.findKey)
	return errors.Is(err, secret.ErrNoKey)
}

func isForksPullRequest() bool {
	type side struct {
		Repo struct {
			FullName string `json:"full_name"`
			Fork     bool   `json:"fork"`
		} `json:"repo"`
	}
	var event struct {
		PullRequest struct {
			Head side `json:"head"`
			Base side `json:"base"`
		} `json:"pull_request"`
	}
	data, err := os.ReadFile(os.Getenv("GITHUB_EVENT_PATH"))
	if err != nil || json.Unmarshal(data, &event) != nil {
		return false
	}
	head := event.PullRequest.Head.Repo
	base := event.PullRequest.Base.Repo
	// A repository that is itself a fork has its secrets for its own branches.
	if base.FullName != "" {
		return head.FullName != base.FullName
	}
	return head.Fork
}
