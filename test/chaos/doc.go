// Package chaos runs onsale as separate processes, breaks them and their servers
// while a crowd buys, and has package audit judge what the crowd was told.
// docs/faults.md describes the faults and the flags.
package chaos
