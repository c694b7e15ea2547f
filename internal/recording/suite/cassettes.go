package suite

import (
	"cmp"
	"context"
	"maps"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"unicode"

	"github.com/agnivade/levenshtein"
	"golang.org/x/sync/errgroup"

	"github.com/drift/drift/internal/provider"
	"github.com/drift/drift/internal/replay"
	"github.com/drift/drift/internal/support/collect"
	"github.com/drift/drift/internal/support/rescue"
	"github.com/drift/drift/internal/traffic"
)

// Cassettes are the recordings that tests answer from.
type Cassettes struct {
	Files []string
	// Read returns nil, and no error, for a file that is no recording.
	Read func(file string) ([]*traffic.Exchange, error)
}

// mostTried is how many cassettes a test is replayed from before it is given up.
const mostTried = 3

// reelsFor ranks the cassettes for each test by the words that they share with its states. A word that few cassettes
// have, such as an id, says the most. The replay then shows whether the requests fit.
func (c Cassettes) reelsFor(ctx context.Context, tests []*Test) (map[*Test][]reel, error) {
	wordsByTest := map[*Test][]string{}
	holders := map[string][]int{}
	for _, test := range tests {
		wordsByTest[test] = test.words()
		for _, word := range wordsByTest[test] {
			holders[word] = nil
		}
	}
	held, err := c.wordsHeld(ctx, holders)
	if err != nil {
		return nil, err
	}
	for file, words := range held {
		for _, word := range words {
			holders[word] = append(holders[word], file)
		}
	}

	reels := map[*Test][]reel{}
	for _, test := range tests {
		scores := map[int]float64{}
		for _, word := range wordsByTest[test] {
			for _, file := range holders[word] {
				scores[file] += 1 / float64(len(holders[word]))
			}
		}
		// Tests that create the same things in one account differ only in their names.
		ranked := slices.SortedFunc(maps.Keys(scores), func(a, b int) int {
			return cmp.Or(cmp.Compare(scores[b], scores[a]),
				distance(test.Name, c.Files[a])-distance(test.Name, c.Files[b]), a-b)
		})
		for _, file := range ranked[:min(len(ranked), mostTried)] {
			reels[test] = append(reels[test], c.reelOf(c.Files[file]))
		}
	}
	return reels, nil
}

// wordsHeld returns which of some words each file has. It keeps no cassette, since all may not fit in memory.
func (c Cassettes) wordsHeld(ctx context.Context, sought map[string][]int) ([][]string, error) {
	held := make([][]string, len(c.Files))
	group, stopped := errgroup.WithContext(ctx)
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i := 0; i < len(c.Files) && stopped.Err() == nil; i++ {
		group.Go(func() error {
			return rescue.Try(func() error {
				exchanges, err := c.Read(c.Files[i])
				held[i] = wordsAmong(exchanges, sought)
				return err
			})
		})
	}
	return held, group.Wait()
}

func wordsAmong(exchanges []*traffic.Exchange, sought map[string][]int) []string {
	found := map[string]bool{}
	for _, e := range exchanges {
		for word := range strings.FieldsFuncSeq(e.URL+" "+e.RequestBody+" "+string(e.Body), separatesWords) {
			if _, isSought := sought[word]; isSought && !found[word] {
				found[strings.Clone(word)] = true
			}
		}
	}
	return slices.Collect(maps.Keys(found))
}

func separatesWords(c rune) bool { return !unicode.IsLetter(c) && !unicode.IsDigit(c) }

// words returns those of all that a test has configured, and got back.
func (t *Test) words() []string {
	var words []string
	for _, call := range t.Calls {
		for _, value := range slices.Concat(call.Call.Values(), provider.ValuesIn(call.Outcome.State.JSON())) {
			words = append(words, strings.FieldsFunc(value, separatesWords)...)
		}
	}
	return collect.SortedUnion(words)
}

// distance is how unlike a test's name a file's is.
func distance(test, file string) int {
	letters := func(name string) string {
		return strings.ToLower(strings.Join(strings.FieldsFunc(name, separatesWords), ""))
	}
	return levenshtein.ComputeDistance(letters(test), letters(filepath.Base(file)))
}

func (c Cassettes) reelOf(file string) reel {
	open := func() (*replay.Reel, error) {
		exchanges, err := c.Read(file)
		return replay.NewReel(exchanges), err
	}
	return reel{file: file, open: open}
}
