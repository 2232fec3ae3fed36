// Package tasks is the output of the first ispcgen, which every later bridge must
// run. It is never generated again.
package tasks
