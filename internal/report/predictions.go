package report

import (
	"fmt"
	"slices"

	"github.com/drift/drift/internal/finding"
	"github.com/drift/drift/internal/support/phrase"
)

// prediction is what the source says of one change, and the worst that its trials did, on any resource.
type prediction struct {
	Trial
	what string
}

func predictions(trials []Trial) (all []*prediction) {
	byChange := map[string]*prediction{}
	for _, trial := range trials {
		what := fmt.Sprintf("%s %s, in %s", trial.Path, trial.Change, trial.Contract)
		switch known := byChange[what]; {
		case trial.Predicted == nil || trial.Impact == finding.Unknown:
		case known == nil:
			byChange[what] = &prediction{trial, what}
			all = append(all, byChange[what])
		case trial.Impact.Compare(known.Impact) > 0:
			known.Trial = trial
		}
	}
	return all
}

// disagreements lists the crashes that the source calls safe, and then those that it predicts and no trial shows.
// An error that the provider returns by itself is something that the source does not speak of.
func (t textWriter) disagreements(trials []Trial) {
	all := predictions(trials)
	var missed, unshown []string
	unknown := 0
	for _, p := range all {
		said := p.Predicted.Impact
		switch crashes := p.Impact == finding.Panic || p.Impact == finding.DecodeError; {
		case said == finding.Unknown:
			unknown++
		case crashes && !said.Fails(), said == finding.Unread && p.Impact != finding.Unread:
			missed = append(missed, fmt.Sprintf("  %s: the source says %s, the trial %s", p.what, said, p.Impact))
		case said.Fails() && !p.Impact.Fails():
			site := p.Predicted.Sites[0]
			unshown = append(unshown, fmt.Sprintf("  %s: the source says %s at %s:%d, the trial %s", p.what, said, site.File, site.Line, p.Impact))
		}
	}
	if len(all) == 0 {
		return
	}
	t.printf(plain, "Source analysis agrees on %d of %s, cannot tell on %d, and disagrees on %d",
		len(all)-unknown-len(missed)-len(unshown), phrase.Plural(len(all), "change"), unknown, len(missed)+len(unshown))
	for _, line := range slices.Concat(missed, unshown) {
		t.printf(plain, "%s", line)
	}
}
