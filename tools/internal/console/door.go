package console

import (
	"crypto/subtle"
	"net"
	"net/http"
	"slices"
	"strings"
)

const policy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
	"form-action 'self'; base-uri 'none'; frame-ancestors 'none'"

// guarded turns away requests that another site has made or named, before anything else sees them.
func guarded(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		header := w.Header()
		header.Set("Content-Security-Policy", policy)
		header.Set("X-Content-Type-Options", "nosniff")
		header.Set("Referrer-Policy", "no-referrer")
		header.Set("Cross-Origin-Opener-Policy", "same-origin")
		header.Set("Cross-Origin-Resource-Policy", "same-origin")
		header.Set("Cache-Control", "no-store")
		switch origin := r.Header.Get("Origin"); {
		case !isLoopback(r.Host):
			http.Error(w, "The Console answers only to 127.0.0.1 and localhost.", http.StatusForbidden)
		case origin != "" && origin != "http://"+r.Host:
			http.Error(w, "The Console takes no request from another site.", http.StatusForbidden)
		default:
			next.ServeHTTP(w, r)
		}
	})
}

// isLoopback allows any port, because an SSH tunnel may arrive from another.
func isLoopback(host string) bool {
	if name, _, err := net.SplitHostPort(host); err == nil {
		host = name
	}
	return slices.Contains([]string{"127.0.0.1", "localhost", "::1"}, strings.ToLower(host))
}

// signedIn looks for the key in a header, or in the printed link. There is no cookie: a browser
// would hand it to whoever listens on any other port of this host.
func (s *Server) signedIn(r *http.Request) bool {
	key, ok := strings.CutPrefix(r.Header.Get("Authorization"), "Bearer ")
	if !ok && r.Method == http.MethodGet {
		key = r.URL.Query().Get("key")
	}
	return subtle.ConstantTimeCompare([]byte(key), []byte(s.key)) == 1
}
