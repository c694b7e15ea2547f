package observe

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/drift/drift/internal/finding"
	"github.com/drift/drift/internal/recording"
	"github.com/drift/drift/internal/recording/live"
	"github.com/drift/drift/internal/support/collect"
	"github.com/drift/drift/internal/support/edit"
	"github.com/drift/drift/internal/support/phrase"
	"github.com/drift/drift/internal/traffic"
)

// explain takes the values out of an error. entry may be nil.
func (s *liveSession) explain(err error, entry *recording.Entry) error {
	return errors.New(s.Recording.Explain(s.provider.Plugin, err, entry))
}

// uncheckedErrors names the calls that say nothing about the API's shape. Many that share a cause are one error.
func (s *liveSession) uncheckedErrors() []error {
	const many = 3
	var causes []string
	addresses := map[string][]string{}
	for _, entry := range s.Recording.Entries {
		isUnseen := errors.Is(entry.Unchecked, live.ErrUnseen)
		if entry.Unchecked == nil || isUnseen && !s.Reached {
			continue // the latter is an error of the whole probe
		}
		cause := s.explain(entry.Unchecked, entry).Error()
		switch {
		case isUnseen:
			cause += "; " + neverReached
		case s.IsDiscovered(entry.Call):
			cause += "; if it always fails, list it under `skip_data`"
		}
		causes = append(causes, cause)
		addresses[cause] = append(addresses[cause], entry.Call.Address)
	}
	var errs []error
	for _, cause := range collect.Distinct(causes) {
		if all := addresses[cause]; len(all) >= many {
			errs = append(errs, fmt.Errorf("%d resources (%s): %s", len(all), phrase.Few(all, many), cause))
			continue
		}
		for _, address := range addresses[cause] {
			errs = append(errs, finding.About(finding.ResourceSubject, address, fmt.Errorf("%s: %s", address, cause)))
		}
	}
	return errs
}

// silentTypes has a notice of those that were read without a request, and with no sign of one past drift.
func silentTypes(r *recording.Recording) []string {
	asks := map[string]bool{}
	for _, entry := range r.Checked() {
		label := entry.Call.Label()
		asks[label] = asks[label] || len(entry.Exchanges) > 0 || !entry.Outcome.Succeeded()
	}
	maps.DeleteFunc(asks, func(_ string, asked bool) bool { return asked })
	if len(asks) == 0 {
		return nil
	}
	return []string{"no request was seen in the reads of these types, so they are not watched: " +
		phrase.Few(slices.Sorted(maps.Keys(asks)), mostNamed)}
}

// warnings has a notice for each that the provider gave with a read.
func (s *liveSession) warnings() []string {
	var notices []string
	told := map[string]bool{}
	for _, entry := range s.Recording.Entries {
		for _, diagnostic := range entry.Outcome.Diagnostics {
			if diagnostic.IsWarning && !told[diagnostic.Text] {
				told[diagnostic.Text] = true
				notices = append(notices, fmt.Sprintf("%s warns: %v", entry.Call.Label(), s.explain(diagnostic, entry)))
			}
		}
	}
	return collect.Distinct(notices)
}

// uninspected returns an error if most of the reads that succeeded got no answer that drift can look into.
func uninspected(r *recording.Recording) error {
	var blind []string
	answered := 0
	for _, entry := range r.Checked() {
		hasBody := func(e *traffic.Exchange) bool { return len(e.Body) > 0 || e.Unrecorded }
		if !entry.Outcome.Succeeded() || !slices.ContainsFunc(entry.Exchanges, hasBody) {
			continue
		}
		answered++
		if !slices.ContainsFunc(entry.Exchanges, isInspectable) {
			blind = append(blind, entry.Call.Label())
		}
	}
	if 2*len(blind) <= answered {
		return nil
	}
	return fmt.Errorf("%d of %d reads got no answer in JSON or XML, so little was inspected (%s); "+
		"watch types whose answers are, or the API's model", len(blind), answered,
		phrase.Few(collect.SortedUnion(blind), mostNamed))
}

func isInspectable(e *traffic.Exchange) bool {
	body, err := traffic.PlainBody(e.Body)
	return err == nil && edit.Parse(body) != nil
}

// noteUnreadable names the data sources that all_data passes over, and returns their types.
func (s *liveSession) noteUnreadable(seen *Observation, known Known) []string {
	types := slices.Clone(known.unreadable())
	for _, entry := range s.Unreadable {
		types = append(types, entry.Call.Type)
	}
	slices.Sort(types)
	readSome := len(s.Recording.Entries) > 0
	switch {
	case readSome && len(types) > 0:
		seen.Notices = append(seen.Notices, "these data sources need an argument, a permission or a feature, "+
			"and are not watched: "+phrase.Few(types, mostNamed))
	case !readSome && len(s.Unreadable) > 0:
		first := s.Unreadable[0]
		cause := cmp.Or(first.Unchecked, first.Outcome.Err, errors.New("it came back empty"))
		seen.Errors = append(seen.Errors,
			fmt.Errorf("no data source could be read; %s: %w", first.Call.Address, s.explain(cause, first)))
	case !readSome && len(seen.Errors) == 0:
		seen.Errors = append(seen.Errors,
			errors.New("no data source made a call that reached drift; give the probe a state, or "+neverReached))
	}
	return types
}
