// Package replay answers a provider's requests from a recording.
//
// It takes the exchanges of one call, perhaps with some of them changed, and gives a Player: a transport that
// keeps its place in them, and says afterwards what was asked. It has no way to the network. A request that was not
// recorded gets a status that no SDK retries, or takes for "not found".
//
// Before a call has its own exchanges, a Reel has them among those of a whole test, and a Take finds them there.
//
// It assumes that a request is told by its method, URL, operation and body. Its headers are signed and dated,
// and so never the same twice.
package replay
