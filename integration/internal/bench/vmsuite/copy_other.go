//go:build !linux

package vmsuite

import "example.com/weft.git/integration/internal/bench"

func copyPeers() []bench.Peer { return nil }
