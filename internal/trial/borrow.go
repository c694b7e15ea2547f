package trial

import (
	"slices"

	"github.com/drift/drift/internal/recording"
	"github.com/drift/drift/internal/schema"
	"github.com/drift/drift/internal/traffic"
)

// answersTo lists the exchanges on which a baseline's call gets trials: its own, and some that it borrows.
//
// A provider may remember an answer. If reads A and B both need /zones, only A has that exchange in the recording,
// and B borrows it when it is replayed on a new provider. An exchange that every read needs, such as a sign-in, is
// not borrowed: it would be tried again for each type, and always fail in the same place.
func answersTo(base *baseline, cold []*baseline, session []*recording.Entry) []*traffic.Exchange {
	exchanges := base.entry.All()
	for _, other := range session {
		if other == base.entry {
			continue
		}
		for _, e := range other.Exchanges {
			if base.cold.Served[e] && !isNeededByAll(e, cold) {
				exchanges = append(exchanges, e)
			}
		}
	}
	return exchanges
}

func isNeededByAll(e *traffic.Exchange, cold []*baseline) bool {
	for _, b := range cold {
		if !b.cold.Served[e] {
			return false
		}
	}
	return true
}

// needingColdReplays picks the baselines that a new provider could ask more for: those whose warm replay did without
// an exchange, such as Configure's, and, if the provider remembers some other answer, the first of each type too.
func needingColdReplays(baselines []*baseline) []*baseline {
	remembers := slices.ContainsFunc(baselines, func(b *baseline) bool { return b.lacks(b.entry.Exchanges) })
	var picked []*baseline
	types := map[schema.ID]bool{}
	for _, b := range baselines {
		isFirstOfType := b.isSound() && !types[b.entry.Call.TypeID()]
		if b.lacks(b.entry.All()) || remembers && isFirstOfType {
			picked = append(picked, b)
		}
		types[b.entry.Call.TypeID()] = types[b.entry.Call.TypeID()] || b.isSound()
	}
	return picked
}
