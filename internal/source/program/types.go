package program

import "slices"

// Types lists the resources and data sources that the provider's code was seen to declare, as Owners names them.
func (w *Workspace) Types() (names []string) {
	for _, owned := range w.owners() {
		names = append(names, owned...)
	}
	slices.Sort(names)
	return slices.Compact(names)
}
