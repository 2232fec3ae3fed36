// Package taskpool runs parallel loops, forks and groups of tasks on a lock-free
// work-stealing pool.
package taskpool
