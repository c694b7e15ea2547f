// Package recording is the one value that everything which runs a provider works on: calls, and their exchanges.
//
// Package live makes a Recording from a provider and its real API. This package takes one, and gives its contracts,
// without the user's data, and its file. Package trial replays it.
//
// It assumes that a recording is full of secrets. It stays in memory unless it is saved, and is then encrypted.
package recording
