package gccore_test

import (
	"errors"
	"fmt"
	"log"
	"sync"

	"example.com/weft.git/gccore"
)

// boot runs the slow start-up once, and captures the result.
func boot() (*gccore.Image, error) {
	heap, err := gccore.New(gccore.Options{})
	if err != nil {
		return nil, err
	}
	defer heap.Close()
	v, err := newVM(heap)
	if err != nil {
		return nil, err
	}
	defer v.m.Close()
	v.stack = []gccore.Word{fixnum(1), fixnum(2)}
	if err := errors.Join(v.cons(), v.rename(v.stack[0].Ref(), "booted"), v.enclose()); err != nil {
		return nil, err
	}
	return v.m.Capture(v.stack[0].Ref())
}

// serve runs one request in a clone of its own.
func serve(image *gccore.Image, guest func(*vm) error) (string, error) {
	heap, err := gccore.New(gccore.Options{Limit: 1 << 20})
	if err != nil {
		return "", err
	}
	defer heap.Close()
	v, err := newVM(heap) // the same layouts and hosts, but no objects
	if err != nil {
		return "", err
	}
	defer v.m.Close()
	roots, err := v.m.Restore(image)
	if err != nil {
		return "", err
	}
	v.stack = []gccore.Word{values.Box(roots[0])}
	if err := guest(v); err != nil {
		return "", err
	}
	return string(v.closures.Value(v.stack[0].Ref()).env.Get(0).Bytes()), nil
}

func Example_clones() {
	image, err := boot()
	if err != nil {
		log.Panic(err)
	}
	guests := []func(*vm) error{
		func(v *vm) error { return v.rename(v.closures.Value(v.stack[0].Ref()).env, "changed") },
		func(v *vm) (err error) { // conses for ever
			for v.stack = append(v.stack, fixnum(0)); err == nil; err = v.cons() {
				v.stack = append(v.stack, fixnum(1))
			}
			return err
		},
		func(*vm) error { return nil },
	}
	replies := make([]string, len(guests))
	var requests sync.WaitGroup
	for i, guest := range guests {
		requests.Go(func() {
			reply, err := serve(image, guest)
			if replies[i] = reply; errors.Is(err, gccore.ErrOutOfMemory) {
				replies[i] = "exhausted"
			}
		})
	}
	requests.Wait()
	fmt.Println(replies)
	// Output: [changed exhausted booted]
}
