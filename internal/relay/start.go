package relay

import (
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/drift/drift/internal/support/rescue"
)

// StartEach starts a relay for each of some providers, side by side.
// It returns those that did start, in order, beside the error of any other.
func StartEach[P, R any](providers []P, start func(P) (*R, error)) ([]*R, error) {
	relays := make([]*R, len(providers))
	var group errgroup.Group
	for i, each := range providers {
		group.Go(func() error {
			return rescue.Try(func() (err error) {
				relays[i], err = start(each)
				return err
			})
		})
	}
	err := group.Wait()
	return slices.DeleteFunc(relays, func(r *R) bool { return r == nil }), err
}
