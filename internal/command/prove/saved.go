package prove

import (
	"errors"
	"fmt"
	"slices"

	"github.com/drift/drift/internal/recording"
	"github.com/drift/drift/internal/secret"
	"github.com/drift/drift/internal/support/disk"
)

// LacksKeyOf reports whether a recording is encrypted, and there is no key at all.
func (p Prover) LacksKeyOf(name string) bool {
	_, err := recording.Read(name, p.Observer.FindKey)
	return errors.Is(err, secret.ErrNoKey)
}

func (p *proof) readSaved(dir string) (recording.Saved, error) {
	name := recording.FileName(dir, p.probe.Name)
	if !disk.IsFile(name) {
		return recording.Saved{}, fmt.Errorf("%s: there is no such recording; make it with `drift prove %s --save %s`",
			name, p.probe.Name, dir)
	}
	return recording.Read(name, p.Observer.FindKey)
}

// keyToSave returns nil if nothing is to be encrypted. It refuses a key that does not open the recording
// that is there, since the team's own key would then not open the new one.
func (p *proof) keyToSave() (*secret.Key, error) {
	if p.Save == "" || p.Unencrypted {
		return nil, nil
	}
	_, err := p.readSaved(p.Save)
	if errors.As(err, new(recording.KeyError)) {
		return nil, fmt.Errorf("%w; or delete the recording, to start again with another key", err)
	}
	key, err := p.Observer.FindKey()
	if errors.Is(err, secret.ErrNoKey) {
		return secret.MakeKey(p.Observer.Config.Dir())
	}
	return key, err
}

// save writes the recording, unless that would put a partial one in the place of an earlier.
// key is nil to save it in the clear.
func (p *proof) save(key *secret.Key) error {
	name := recording.FileName(p.Save, p.probe.Name)
	isPartial := len(p.report.Errors) > 0 || slices.ContainsFunc(p.saved.Recording.Entries, (*recording.Entry).Failed)
	if isPartial && disk.IsFile(name) {
		return fmt.Errorf("%s is left as it was, since not everything could be read and tried; "+
			"mend that, or delete the file", name)
	}
	if err := p.saved.Write(name, key); err != nil {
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
	p.report.Notices = append(p.report.Notices, notice)
	return nil
}
