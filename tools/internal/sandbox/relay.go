package sandbox

import (
	"bufio"
	"cmp"
	"encoding/base64"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httputil"
	"net/url"
	"os"
	"slices"
	"strings"
	"time"
)

const relaySocket = "relay"

// relay is an HTTP proxy that knows only the provider's addresses, each as HOST:PORT.
type relay []string

func serveRelay(dir string, hosts []string) (io.Closer, error) {
	folder, err := os.Open(dir)
	if err != nil {
		return nil, err
	}
	defer folder.Close()
	// A socket's path may have only about a hundred bytes.
	listener, err := net.ListenUnix("unix", &net.UnixAddr{Name: fmt.Sprintf("/proc/self/fd/%d/%s", folder.Fd(), relaySocket)})
	if err != nil {
		return nil, err
	}
	listener.SetUnlinkOnClose(false)
	server := &http.Server{Handler: relay(hosts), ReadHeaderTimeout: time.Minute}
	go func() { _ = server.Serve(listener) }() // until it is closed
	return server, nil
}

// addressOf gives a URL's HOST:PORT.
func addressOf(u *url.URL) string {
	return net.JoinHostPort(strings.ToLower(u.Hostname()), cmp.Or(u.Port(), map[string]string{"http": "80"}[u.Scheme], "443"))
}

func (r relay) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	address := addressOf(request.URL)
	if !slices.Contains(r, address) {
		http.Error(w, "nightshift: a sandbox reaches only its model's provider, and not "+address, http.StatusForbidden)
		return
	}
	if request.Method != http.MethodConnect {
		(&httputil.ReverseProxy{Rewrite: func(*httputil.ProxyRequest) {}, FlushInterval: -1}).ServeHTTP(w, request)
		return
	}
	server, err := dial(address)
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadGateway)
		return
	}
	defer server.Close()
	client, early, err := http.NewResponseController(w).Hijack()
	if err != nil {
		return
	}
	defer client.Close()
	fmt.Fprint(client, "HTTP/1.1 200 OK\r\n\r\n")
	join(buffered{early, client}, server)
}

// dial goes through the machine's own proxy, if it has one.
func dial(address string) (io.ReadWriteCloser, error) {
	const patience = 30 * time.Second
	proxy, err := http.ProxyFromEnvironment(&http.Request{URL: &url.URL{Scheme: "https", Host: address}})
	if err != nil {
		return nil, err
	} else if proxy == nil {
		return net.DialTimeout("tcp", address, patience)
	}
	conn, err := net.DialTimeout("tcp", addressOf(proxy), patience)
	if err != nil {
		return nil, err
	}
	return connect(conn, address, proxy.User)
}

// connect asks a proxy for a tunnel, and closes the connection if there is none.
func connect(proxy net.Conn, address string, user *url.Userinfo) (io.ReadWriteCloser, error) {
	request := &http.Request{Method: http.MethodConnect, URL: &url.URL{Opaque: address}, Host: address, Header: http.Header{}}
	if user != nil {
		password, _ := user.Password()
		request.Header.Set("Proxy-Authorization", "Basic "+base64.StdEncoding.EncodeToString([]byte(user.Username()+":"+password)))
	}
	in, err := bufio.NewReader(proxy), request.Write(proxy)
	if err == nil {
		var response *http.Response
		if response, err = http.ReadResponse(in, request); err == nil && response.StatusCode != http.StatusOK { //nolint:bodyclose // the body is the tunnel
			err = fmt.Errorf("the proxy refuses %s: %s", address, response.Status)
		}
	}
	if err != nil {
		proxy.Close()
		return nil, err
	}
	return buffered{in, proxy}, nil
}

// buffered is a connection from which a little has been read ahead.
type buffered struct {
	io.Reader
	io.WriteCloser
}

// join copies both ways until either side ends.
func join(a, b io.ReadWriter) {
	done := make(chan struct{}, 2)
	for _, pair := range [][2]io.ReadWriter{{a, b}, {b, a}} {
		go func() {
			_, _ = io.Copy(pair[0], pair[1]) // a broken connection ends like any other
			done <- struct{}{}
		}()
	}
	<-done
}
