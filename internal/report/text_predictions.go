package report

import (
	"fmt"
	"slices"

	"github.com/drift/drift/internal/finding"
	"github.com/drift/drift/internal/support/phrase"
)

// predictedChange is one change that source analysis has a verdict on, with its worst trial on any resource.
type predictedChange struct {
	Trial
	name string
}

func predictedChanges(trials []Trial) (all []*predictedChange) {
	byName := map[string]*predictedChange{}
	for _, trial := range trials {
		if trial.Predicted == nil || trial.Impact == finding.Unknown {
			continue
		}
		name := fmt.Sprintf("%s %s, in %s", trial.Path, trial.Change, trial.Contract)
		known := byName[name]
		if known == nil {
			byName[name] = &predictedChange{Trial: trial, name: name}
			all = append(all, byName[name])
		} else if trial.Impact.Compare(known.Impact) > 0 {
			known.Trial = trial
		}
	}
	return all
}

// sourceMissedIt reports whether the trial did harm that the source ruled out. An error that the provider returns
// on purpose does not count, since source analysis does not predict those.
func (c predictedChange) sourceMissedIt() bool {
	crashes := c.Impact == finding.Panic || c.Impact == finding.DecodeError
	missedCrash := crashes && !c.Predicted.Impact.Fails()
	missedRead := c.Predicted.Impact == finding.Unread && c.Impact != finding.Unread
	return missedCrash || missedRead
}

// disagreements lists the crashes that the source calls safe, and then some that it predicts and no trial shows.
func (t textWriter) disagreements(trials []Trial) {
	all := predictedChanges(trials)
	if len(all) == 0 {
		return
	}
	var missed, unconfirmed []string
	unknown := 0
	for _, c := range all {
		said := c.Predicted.Impact
		switch {
		case said == finding.Unknown:
			unknown++
		case c.sourceMissedIt():
			missed = append(missed, fmt.Sprintf("%s: the source says %s, the trial %s", c.name, said, c.Impact))
		case said.Fails() && !c.Impact.Fails():
			site := c.Predicted.Sites[0]
			unconfirmed = append(unconfirmed, fmt.Sprintf("%s: the source says %s at %s:%d, the trial %s",
				c.name, said, site.File, site.Line, c.Impact))
		}
	}
	lines := slices.Concat(missed, unconfirmed)
	t.printf(plain, "Source analysis agrees on %d of %s, cannot tell on %d, and disagrees on %d",
		len(all)-unknown-len(lines), phrase.Plural(len(all), "change"), unknown, len(lines))
	if !t.All {
		const few = 3
		lines = slices.Concat(missed, phrase.FewLines(unconfirmed, few, "unconfirmed prediction"))
	}
	for _, line := range lines {
		t.printf(plain, "  %s", line)
	}
}
