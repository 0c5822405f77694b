// Each request waits 2 ms, as for another service, or with WORK=hash computes. With CHANGE=lock it holds a mutex meanwhile.
package main

import (
	"crypto/sha512"
	"log"
	"net/http"
	"os"
	"sync"
	"time"
)

func main() {
	var mutex sync.Mutex
	isLocked := os.Getenv("CHANGE") == "lock"
	isHashing, page := os.Getenv("WORK") == "hash", make([]byte, 200_000)
	log.Fatal(http.ListenAndServe(":"+os.Getenv("PORT"), http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if isLocked {
			mutex.Lock()
			defer mutex.Unlock()
		}
		if isHashing {
			sha512.Sum512(page)
		} else {
			time.Sleep(2 * time.Millisecond)
		}
		w.Write([]byte("ok"))
	})))
}
