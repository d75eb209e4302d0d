// Package admin is the operator's command line.
package admin

// Commands are the admin commands of the onsale binary.
type Commands struct{}
