// Package live has a provider read from its real API, and makes a recording of that.
//
// It takes a plugin, its settings and the calls to make, and gives a recording.Recording in which each call has its
// own exchanges, passing faults have been tried again, and credentials have stand-ins.
//
//	recorder     the steps in order: start, read, and tidy up
//	sidebyside   many reads at once, where the API is slow
//	adopt        the reads that a real engine has made
//	sorter       which of the exchanges of such reads are whose
//	discover     the data sources that need no argument
//	calllog      what passes between provider and API during one call
//	faults       whether that shows the API as it is, or a passing fault
//	finish       the rest of a read that a change cut short
//
// It assumes that while calls take turns, each exchange belongs to the call that is going on.
// This is the only package that lets a provider reach its API. It never applies, and never writes state.
package live
