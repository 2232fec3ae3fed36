// Package suite tests Weft where its modules meet. It has nothing to import:
//
//	go test example.com/weft.git/integration/suite [-seed N] [-soak DURATION]
package suite
