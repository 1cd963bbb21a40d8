package main

import (
	"fmt"
	"io"
	"maps"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"nightshift/tools/internal/footprint/ballast"
	"nightshift/tools/internal/modeltest"
	"nightshift/tools/internal/scripttest"
)

func TestMain(m *testing.M) {
	ballast.Main()
	os.Exit(m.Run())
}

func TestScripts(t *testing.T) {
	commands := scripttest.Commands{"serve": serve, "ballast": func(ts *testscript.TestScript, _ bool, _ []string) {
		self, err := os.Executable()
		ts.Check(err)
		ts.Setenv("BALLAST", self)
	}}
	maps.Copy(commands, modeltest.Commands)
	scripttest.Run(t, "sandbox", commands)
}

// serve NAME [SOCKET] starts a server, on loopback or a Unix socket, that answers with its name and
// logs each request to NAME.log. $NAME is its URL. As a proxy, it is itself the far end of each tunnel.
func serve(ts *testscript.TestScript, _ bool, args []string) {
	log, err := os.Create(ts.MkAbs(args[0] + ".log"))
	ts.Check(err)
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprintln(log, r.Method, r.RequestURI)
		if r.Method != http.MethodConnect {
			fmt.Fprintln(w, "this is", args[0])
		} else if conn, in, err := http.NewResponseController(w).Hijack(); err == nil {
			defer conn.Close()
			_, _ = io.WriteString(conn, "HTTP/1.1 200 OK\r\n\r\n")
			_, _ = in.Read(make([]byte, 1<<16))
			_, _ = io.WriteString(conn, "HTTP/1.0 200 OK\r\n\r\nthrough the tunnel\n")
		}
	}))
	if len(args) > 1 {
		server.Listener.Close()
		server.Listener, err = net.Listen("unix", ts.MkAbs(args[1]))
		ts.Check(err)
	}
	server.Start()
	ts.Setenv(args[0], server.URL)
	ts.Defer(func() { server.Close(); log.Close() })
}
