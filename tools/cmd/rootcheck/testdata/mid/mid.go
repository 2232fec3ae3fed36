// Package mid does not import gccore itself.
package mid

import "other.test/fork/lib"

func Build(vm *lib.VM) lib.Value    { return vm.Cons(lib.False) }
func Peek(vm *lib.VM) lib.Value     { return vm.Acc }
func Must[T any](v T, _ error) T    { return v }
func Hold[T any](vm *lib.VM, v T) T { vm.New(); return v }
func Last[T any](s []T) T           { return s[len(s)-1] }
